// The Neocognitron.
#include "sinew/algorithms/neocognitron.hpp"

#include "common.hpp"

namespace sinew::estimators {
namespace {

neocognitron_options preset_named(const std::string& name) {
  if (name == "digits") return neocognitron_options::digits();
  if (name == "faces") return neocognitron_options::faces();
  if (name == "faces_paper") return neocognitron_options::faces_paper();
  throw error(fmt::format("neocognitron: there is no preset \"{}\".", name));
}

void visit_weights(auto& weights, const auto& f) {
  for (std::size_t l = 0; l < weights.s.size(); ++l) {
    f(fmt::format("s{}.a", l + 1), weights.s[l].a);
    f(fmt::format("s{}.b", l + 1), weights.s[l].b);
  }
  f("labels", weights.labels);
}

ndarray<float, 3> stretched(const input& images, const neocognitron_options& options) {
  return area_average(to_device<ndarray<float, 3>>(images), options.side);
}

neocognitron train_network(const input& images, const input& labels, const std::string& preset) {
  const neocognitron_options options = preset_named(preset);
  return neocognitron::train(stretched(images, options), to_device<vector<std::int32_t>>(labels),
                             options, [](std::int64_t /*images*/) { check_signals(); });
}

neocognitron restore_network(const named_inputs& saved, const std::string& preset) {
  neocognitron_weights weights;
  load_state(saved, [&](auto f) { visit_weights(weights, f); });
  return {std::move(weights), preset_named(preset)};
}

named_outputs save_network(const neocognitron& net) {
  return save_state([&](auto f) { visit_weights(net.weights(), f); });
}

auto recognise_images(const neocognitron& net, const input& images) {
  const recognition found = net.recognise(stretched(images, net.options()));
  return std::tuple(to_numpy(found.labels), to_numpy(found.scores));
}

auto plane_counts(const neocognitron& net) {
  const auto& [first, second, last] = net.weights().s;
  return std::tuple(first.planes(), second.planes(), last.planes());
}

}  // namespace

void bind_neocognitron(nb::module_& module) {
  nb::class_<neocognitron>(module, "Neocognitron")
      .def_static("train", unlocked(train_network))
      .def_static("restore", unlocked(restore_network))
      .def("state", unlocked(save_network))
      .def("recognise", unlocked(recognise_images))
      .def("planes", plane_counts);
}

}  // namespace sinew::estimators
