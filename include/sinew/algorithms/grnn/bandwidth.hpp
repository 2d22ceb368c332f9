// How a GRNN weighs a sample: by one sigma, or by one for each feature.
#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <vector>

#include "sinew/sinew.hpp"

namespace sinew::detail {

/// The logarithm of a weight is -sum_j (q_j - x_j)^2 / (2 sigma_j^2). It is taken as a squared
/// distance over the narrowest 2 sigma^2, so a narrow feature cannot make a distance overflow.
struct grnn_bandwidth {
  double sigma = 1;
  /// (sigma / sigma_j)^2 for each feature, unless all of them are 1.
  std::optional<vector<float>> factors{};

  static grnn_bandwidth of(std::span<const double> sigmas) {
    const auto [narrowest, widest] = std::ranges::minmax(sigmas);
    if (narrowest == widest) return {narrowest};
    std::vector<float> found;
    found.reserve(sigmas.size());
    for (const double each : sigmas)
      found.push_back(static_cast<float>((narrowest / each) * (narrowest / each)));
    return {narrowest, vector<float>(found)};
  }

  /// Sums `terms` along their last axis, each times its feature's factor.
  template <int Rank>
  [[nodiscard]] expr<float, Rank - 1> over_features(const expr<float, Rank>& terms) const {
    if (factors) return sum<-1>(terms * *factors);
    return sum<-1>(terms);
  }

  /// The squared distance of each query from each row of `x`.
  [[nodiscard]] expr<float, 2> squared(const matrix<float>& queries, const matrix<float>& x) const {
    return over_features<3>(square(expand_dims<1>(queries) - x));
  }

  [[nodiscard]] expr<float, 2> log_weight(const expr<float, 2>& distances) const {
    // 0 or infinity would give NaN, with a sample that is left out or that is the query itself.
    const double spread = std::clamp(2 * sigma * sigma, 1e-37, 1e37);
    return with_math({.fast = true}, [&] { return -distances / spread; });
  }
};

}  // namespace sinew::detail
