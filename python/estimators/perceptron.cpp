// The perceptron.
#include "sinew/algorithms/perceptron.hpp"

#include "common.hpp"

namespace sinew::estimators {
namespace {

/// Goes on from a state. Gives the new one, and the mistakes after each round.
auto train_perceptron(const input& corrections, std::int64_t rounds_so_far, const input& patterns,
                      const input& labels, std::int64_t rounds, std::uint64_t seed) {
  const perceptron_state state{to_device(corrections), rounds_so_far};
  perceptron learner(state.corrections.cols() - 1, state.corrections.rows(), {.seed = seed});
  learner.restore(state);
  const perceptron_trace trace =
      learner.train(to_device(patterns), to_device<vector<std::int32_t>>(labels), rounds);
  return std::tuple(to_numpy(learner.state().corrections), to_numpy(trace.mistakes));
}

output sums_of_neurons(const input& weights, const input& patterns) {
  return to_numpy(matrix<float>(
      detail::neuron_sums(to_device(weights), detail::with_bias(to_device(patterns)))));
}

}  // namespace

void bind_perceptron(nb::module_& module) {
  module.attr("perceptron_showings") = perceptron::showings;
  module.def("train_perceptron", unlocked(train_perceptron));
  module.def("neuron_sums", unlocked(sums_of_neurons));
}

}  // namespace sinew::estimators
