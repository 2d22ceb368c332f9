#include "ubisom-server/start.hpp"

#include <fmt/core.h>

#include "common/input_error.hpp"
#include "common/text.hpp"
#include "ubisom-server/limits.hpp"

namespace app {
namespace {

struct columns {
  std::vector<std::string> names;
  scaling scale;
};

// `usual`, with what the flags say of the scaling.
columns stated_columns(const map_settings& given, columns usual, summary& results) {
  const std::size_t features = usual.names.size();
  if (given.range)
    usual.scale = scaling::of_range(given.range->first, given.range->second, features);
  if (given.scale == scale_kind::none) usual.scale = scaling::none(features);
  if (given.range_from.empty()) {
    if (given.scale.value_or(usual.scale.kind()) == usual.scale.kind()) return usual;
    throw input_error("--scale must be known before the data are. Add --range or --range-from.");
  }
  auto [names, scale] = reference_scaling(given, given.scale.value_or(scale_kind::minmax),
                                          given.table, usual.names, results);
  return {std::move(names), std::move(scale)};
}

void check_served_size(const sinew::ubisom_options& options, std::int64_t features) {
  if (options.rows * options.cols * features <= most_served_values) return;
  throw input_error(fmt::format("a map of {} x {} units with {} is past the limit of {} values.",
                                options.rows, options.cols, counted(features, "feature"),
                                with_commas(most_served_values)));
}

served_state new_state(const map_settings& given, summary& results) {
  if (!given.features) throw input_error("--features is needed, since there is no checkpoint.");
  sinew::ubisom_options options{.seed = given.seed.value_or(0)};
  options.rows = given.rows.value_or(options.rows);
  options.cols = given.cols.value_or(options.cols);
  options.window = given.window.value_or(options.window);
  check_served_size(options, *given.features);
  const auto features = static_cast<std::size_t>(*given.features);
  const auto [names, scale] =
      stated_columns(given, {std::vector<std::string>(features), scaling::none(features)}, results);
  ubisom_model model{make_ubisom(*given.features, options), scale, names};
  model.som.set_map(starting_units(model.frozen(), {}, results));
  return {model, recent_past(model.som)};
}

}  // namespace

model_file served_state::as_file() const {
  model_file file = model.as_file();
  past.store(file);
  return file;
}

served_state starting_state(const map_settings& given, const std::filesystem::path& checkpoint,
                            summary& results) {
  check_scaling(given);
  if (!exists(checkpoint)) return new_state(given, results);

  const model_file file = model_file::load(checkpoint, ubisom_kind);
  const ubisom_model model = ubisom_model::from(file);
  const auto contradict = [&](const std::string& flags, const auto& stored) {
    throw input_error(
        fmt::format("{} contradicts {}, which has {}. Leave that out, or give "
                    "another --state.",
                    flags, checkpoint.string(), stored));
  };
  const auto compare = [&](const char* flag, const auto& value, auto stored) {
    if (value && *value != stored) contradict(fmt::format("{} {}", flag, *value), stored);
  };
  const sinew::ubisom_options& options = model.som.options();
  compare("--features", given.features, model.som.features());
  compare("--rows", given.rows, options.rows);
  compare("--cols", given.cols, options.cols);
  compare("--window", given.window, options.window);
  compare("--seed", given.seed, options.seed);
  if (stated_columns(given, {model.feature_names, model.scale}, results).scale != model.scale)
    contradict("--scale, --range or --range-from", "its own scaling (" + model.scale.name() + ")");
  check_served_size(options, model.som.features());
  return {model, recent_past(model.som, file)};
}

}  // namespace app
