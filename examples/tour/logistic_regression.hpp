// Logistic regression by stochastic gradient descent: random numbers inside a loop.
#pragma once

#include "sinew/sinew.hpp"

namespace tour {

using namespace sinew;

/// The weights w for which 1 / (1 + exp(-w . x)) is the chance that a row x has the label 1.
inline vector<float> logistic_regression(const matrix<float>& rows, const vector<float>& labels,
                                         std::int64_t steps, std::uint64_t seed) {
  vector<float> weights(rows.cols());
  loop(steps, [&](auto t) {
    const auto pick = integers(seed_of(seed, t), 0, rows.rows());
    const auto chance = 1 / (1 + exp(-dot(weights, rows[pick])));
    const auto rate = 0.5 / sqrt(t + 1);
    weights += rate * (labels[pick] - chance) * rows[pick];
  });
  return weights;
}

inline std::string show_logistic_regression() {
  const vector<float> truth{2, -1, 0, 0.5F};
  const matrix<float> rows = normal(1, 5000, 4);
  const vector<float> labels = uniform(2, 5000) < 1 / (1 + exp(-dot<1>(rows, truth)));
  return fmt::format("The weights {} are learnt from 5,000 coin flips as {:.2f}.", truth,
                     logistic_regression(rows, labels, 100'000, 3));
}

}  // namespace tour
