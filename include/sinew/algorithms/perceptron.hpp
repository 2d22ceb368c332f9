// The single-layer perceptron (Rosenblatt, 1958), with a neuron for each class. docs/perceptron.md
// has the equations.
#pragma once

#include <fmt/core.h>

#include <cmath>
#include <cstdint>

#include "sinew/algorithms/value_checks.hpp"
#include "sinew/sinew.hpp"

namespace sinew {

struct perceptron_options {
  double rate = 0.001;
  std::uint64_t seed = 0;
};

/// What a call to `train` has done.
struct perceptron_trace {
  /// Whether every neuron now answers every pattern rightly.
  bool converged = false;
  /// For each round, the patterns that some neuron still answered wrongly after it.
  vector<std::int64_t> mistakes;
};

/// All that training carries from round to round.
struct perceptron_state {
  /// The weights over the rate. From zero, the rate only scales them; without it, inputs of -1 and
  /// +1 give whole numbers, so a sum of 0 is exactly 0 on every device.
  matrix<float> corrections;
  std::int64_t rounds = 0;
};

namespace detail {

/// `patterns`, each followed by the bias input of 1.
inline matrix<float> with_bias(const matrix<float>& patterns) {
  return concatenate<1>(patterns, full<float>(1, patterns.rows(), 1));
}

/// Each neuron's sum for each row of `inputs`.
inline auto neuron_sums(const matrix<float>& weights, const matrix<float>& inputs) {
  return sum<2>(expand_dims<1>(inputs) * weights);
}

}  // namespace detail

class perceptron {
 public:
  /// A round shows this many random patterns for each one that there is.
  static constexpr std::int64_t showings = 10;
  static constexpr std::int64_t most_rounds = std::int64_t{1} << 24;

  /// Zero weights.
  perceptron(std::int64_t inputs, std::int64_t classes, const perceptron_options& options = {})
      : options_(checked(inputs, classes, options)), state_{matrix<float>(classes, inputs + 1)} {}

  /// Trains until every pattern is right, or for `rounds` rounds. `labels` are the patterns'
  /// classes; one that names no class teaches every neuron to say no. A later call goes on where
  /// this one ends, so any split of the rounds gives the same weights.
  perceptron_trace train(const matrix<float>& patterns, const vector<std::int32_t>& labels,
                         std::int64_t rounds = 1000) {
    check(patterns, labels, rounds);
    const std::int64_t n = patterns.rows();
    const matrix<float> inputs = detail::with_bias(patterns);
    const auto neuron = iota<std::int32_t>(classes());
    const auto sign = [](const auto& yes) { return where(yes, 1.0F, -1.0F); };
    matrix<float>& w = state_.corrections;

    vector<std::int64_t> mistakes(rounds);
    const std::int64_t taken = loop(rounds, [&](auto round) {
      const vector<std::int32_t> picks =
          integers(seed_of(options_.seed, state_.rounds + round), 0, n, showings * n);
      loop(picks.size(), [&](auto t) {
        const auto input = inputs[picks[t]];
        const auto target = sign(neuron == labels[picks[t]]);
        const auto output = sign(sum<1>(w * input) >= 0);
        w = fma((target - output).as_column(), input, w);
      });
      const auto fires = detail::neuron_sums(w, inputs) >= 0;
      const scalar<std::int64_t> wrong = count(any<1>(fires != (labels.as_column() == neuron)));
      mistakes[round] = wrong;
      return wrong > 0;
    });
    state_.rounds += taken;
    return {.converged = mistakes[taken - 1].value() == 0, .mistakes = slice(mistakes, 0, taken)};
  }

  /// A neuron a row, with its bias last.
  [[nodiscard]] matrix<float> weights() const { return options_.rate * state_.corrections; }

  [[nodiscard]] const perceptron_state& state() const { return state_; }

  /// Goes on from the state of a perceptron with the same sizes.
  void restore(const perceptron_state& state) {
    const matrix<float>& given = state.corrections;
    if (given.shape() != state_.corrections.shape()) {
      throw shape_error(fmt::format("perceptron: expected {} x {} corrections, and got {} x {}.",
                                    classes(), inputs() + 1, given.rows(), given.cols()));
    }
    state_ = state;
  }

  [[nodiscard]] std::int64_t inputs() const { return state_.corrections.cols() - 1; }
  [[nodiscard]] std::int64_t classes() const { return state_.corrections.rows(); }
  [[nodiscard]] std::int64_t rounds() const { return state_.rounds; }

 private:
  static const perceptron_options& checked(std::int64_t inputs, std::int64_t classes,
                                           const perceptron_options& options) {
    if (inputs < 1 || classes < 1) {
      throw error(fmt::format("perceptron: there must be an input and a class, not {} and {}.",
                              inputs, classes));
    }
    if (options.rate <= 0 || !std::isfinite(options.rate))
      throw error(fmt::format("perceptron: the rate must be above 0, not {}.", options.rate));
    return options;
  }

  void check(const matrix<float>& patterns, const vector<std::int32_t>& labels,
             std::int64_t rounds) const {
    if (patterns.rows() == 0 || patterns.cols() != inputs() || labels.size() != patterns.rows()) {
      throw shape_error(fmt::format(
          "perceptron::train: expected patterns of {} inputs with a label each, and got {} of {} "
          "with {} labels.",
          inputs(), patterns.rows(), patterns.cols(), labels.size()));
    }
    if (rounds < 1 || rounds > most_rounds)
      throw error(fmt::format("perceptron::train: a call takes 1 to 2^24 rounds, not {}.", rounds));
    detail::check_finite("perceptron::train", patterns, patterns.rows());
  }

  perceptron_options options_;
  perceptron_state state_;
};

/// For each pattern, the class whose neuron has the greatest sum under a perceptron's `weights`.
inline vector<std::int64_t> classify(const matrix<float>& weights, const matrix<float>& patterns) {
  if (patterns.cols() + 1 != weights.cols()) {
    throw shape_error(
        fmt::format("classify: the weights are for {} inputs, and the patterns have {}.",
                    weights.cols() - 1, patterns.cols()));
  }
  return argmax<1>(detail::neuron_sums(weights, detail::with_bias(patterns)));
}

}  // namespace sinew
