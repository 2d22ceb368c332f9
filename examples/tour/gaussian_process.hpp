// A Gaussian process, whose length scale is fitted by the gradient through a factorisation.
#pragma once

#include "sinew/linalg.hpp"

namespace tour {

using namespace sinew;

/// Values `y` at the places `x`, with noise of that variance.
struct gaussian_process {
  vector<float> x, y;
  float noise;
  scalar<float> log_length = 0;

  [[nodiscard]] auto similarity(const vector<float>& at, const scalar<float>& log_scale) const {
    return exp(-square((at.as_column() - x) / exp(log_scale)) / 2);
  }
  [[nodiscard]] auto covariance(const scalar<float>& log_scale) const {
    return similarity(x, log_scale) + noise * eye(x.size());
  }

  /// Descends the negative logarithm of the likelihood.
  void fit(std::int64_t steps) {
    const auto surprise = [&](const auto& log_scale) {
      const matrix<float> l = linalg::cholesky(covariance(log_scale));
      return mean(square(linalg::solve_triangular(l, y)) / 2 + log(diagonal(l)));
    };
    loop(steps, [&] { log_length -= 0.2 * clamp(grad(surprise, log_length), -1, 1); });
  }

  [[nodiscard]] vector<float> predict(const vector<float>& at) const {
    return matmul(similarity(at, log_length), linalg::solve(covariance(log_length), y));
  }
};

inline std::string show_gaussian_process() {
  const vector<float> x = 6 * uniform<float>(1, 60), at = linspace(0.5, 5.5, 200);
  gaussian_process process{x, sin(3 * x) + 0.1 * normal(2, 60), 0.01F};
  process.fit(100);
  return fmt::format(
      "From 60 noisy points of a wave, the length scale is {:.2f}. The mean error "
      "is {:.2f}.",
      exp(process.log_length), mean(abs(process.predict(at) - sin(3 * at))));
}

}  // namespace tour
