#include "common/maps/ubisom_model.hpp"

#include <fmt/core.h>

#include "common/input_error.hpp"
#include "common/maps/settings.hpp"
#include "common/model_file.hpp"
#include "common/model_state.hpp"
#include "common/text.hpp"

namespace app {
namespace {

template <class Options, class F>
void visit_options(Options& options, F f) {
  f("options.rows", options.rows);
  f("options.cols", options.cols);
  f("options.initial_rate", options.initial_rate);
  f("options.final_rate", options.final_rate);
  f("options.initial_radius", options.initial_radius);
  f("options.final_radius", options.final_radius);
  f("options.window", options.window);
  f("options.beta", options.beta);
  f("options.omega", options.omega);
  f("options.seed", options.seed);
  f("options.track_topographic_error", options.track_topographic_error);
}

}  // namespace

sinew::ubisom make_ubisom(std::int64_t features, const sinew::ubisom_options& options) {
  check_map_size({options.rows, options.cols}, features);
  if (options.window > max_window) {
    throw input_error(fmt::format("the window is past the limit of {}.", with_commas(max_window)));
  }
  try {
    return sinew::ubisom(features, options);
  } catch (const sinew::device_error&) {
    throw;
  } catch (const sinew::out_of_memory&) {
    throw;
  } catch (const sinew::error& bad_option) {
    throw input_error(bad_option.what());
  }
}

ubisom_model ubisom_model::from(const model_file& file) {
  sinew::ubisom_options options;
  visit_options(options,
                [&]<class T>(const char* name, T& value) { value = file.number<T>(name); });
  const std::vector<std::string>& names = file.texts("features");
  ubisom_model model{make_ubisom(std::ssize(names), options), scaling::load(file, names.size()),
                     names};
  sinew::ubisom_state state = model.som.state();
  load_state(file, state);
  model.som.restore(state);
  return model;
}

model_file ubisom_model::as_file() const {
  model_file file(ubisom_kind);
  visit_options(som.options(), [&](const char* name, auto value) { file.put_number(name, value); });
  file.put_texts("features", feature_names);
  scale.store(file);
  put_state(file, som.state());
  return file;
}

}  // namespace app
