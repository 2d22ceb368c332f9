#include "neocognitron/model.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "common/model_state.hpp"
#include "common/text.hpp"
#include "neocognitron/commands.hpp"

namespace app {
namespace {

constexpr const char* model_kind = "neocognitron";

// More than training allows, and few enough that no size overflows.
constexpr std::int64_t most_stored_planes = 1 << 20;

std::string array_name(std::size_t layer, char weight) {
  return fmt::format("s{}.{}", layer + 1, weight);
}

std::vector<std::int64_t> plane_counts(const sinew::neocognitron& net) {
  const auto& [first, second, last] = net.weights().s;
  return {first.planes(), second.planes(), last.planes()};
}

}  // namespace

sinew::neocognitron_options preset_named(const std::string& name) {
  using sinew::neocognitron_options;
  if (name == "digits") return neocognitron_options::digits();
  return name == "faces" ? neocognitron_options::faces() : neocognitron_options::faces_paper();
}

neocognitron_model neocognitron_model::load(const std::filesystem::path& path) {
  const model_file file = model_file::load(path, model_kind);
  const std::vector<std::string>& stored_preset = file.texts("preset");
  if (stored_preset.size() != 1 || std::ranges::count(preset_names, stored_preset[0]) == 0) {
    file.reject("this program does not know its preset");
  }
  const sinew::neocognitron_options options = preset_named(stored_preset[0]);

  sinew::neocognitron_weights weights;
  std::int64_t inputs = options.input_planes();
  for (std::size_t l = 0; const std::int64_t planes : file.array<std::int64_t>("planes", {3})) {
    if (planes < 1 || planes > most_stored_planes) file.reject("a count of planes is wrong");
    const std::int64_t area = options.s[l].window.area;
    weights.s[l].a = sinew::ndarray<float, 4>(
        area, area, inputs, planes,
        file.array<float>(array_name(l, 'a'), {area, area, inputs, planes}));
    weights.s[l].b = sinew::vector<float>(file.array<float>(array_name(l, 'b'), {planes}));
    inputs = planes;
    ++l;
  }
  const std::vector<std::string>& names = file.texts("classes");
  const auto labels = file.array<std::int32_t>("labels", {inputs});
  if (const auto [least, most] = std::ranges::minmax(labels);
      least < 0 || most >= std::ssize(names)) {
    file.reject("a plane's label names no class");
  }
  weights.labels = sinew::vector<std::int32_t>(labels);
  return {stored_preset[0], names, {std::move(weights), options}};
}

void neocognitron_model::save(const std::filesystem::path& path) const {
  model_file file(model_kind);
  const auto put = [&](const std::string& name, const auto& container) {
    file.put_array(name, extents_of(container), to_vector(container));
  };
  file.put_texts("preset", {preset});
  file.put_texts("classes", classes);
  file.put_array("planes", {3}, plane_counts(net));
  for (std::size_t l = 0; l < net.weights().s.size(); ++l) {
    put(array_name(l, 'a'), net.weights().s[l].a);
    put(array_name(l, 'b'), net.weights().s[l].b);
  }
  put("labels", net.weights().labels);
  file.save(path);
}

std::string neocognitron_model::name_of(std::int32_t label) const {
  return label == sinew::recognition::unknown ? "unknown"
                                              : classes[static_cast<std::size_t>(label)];
}

void neocognitron_model::summarize(summary& results) const {
  results.add("preset", "Preset", preset);
  results.set("classes", classes);
  results.say("Classes", with_commas(std::ssize(classes)));
  const std::vector<std::int64_t> planes = plane_counts(net);
  results.set("planes", planes);
  results.say("Planes", fmt::format("{} in S1, {} in S2, {} in S3", with_commas(planes[0]),
                                    with_commas(planes[1]), with_commas(planes[2])));
}

}  // namespace app
