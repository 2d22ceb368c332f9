// Queries so far from a GRNN's samples that their squared distances overflow or round together.
#pragma once

#include <cmath>

#include "sinew/algorithms/grnn/samples.hpp"

namespace sinew::detail {

/// Takes |q - x|^2 - |q - c|^2 about a near sample c, in a form that squares nothing large.
inline matrix<float> far_estimates(const grnn_samples& samples, const matrix<float>& queries,
                                   const omissions& omitted, const grnn_bandwidth& width) {
  const std::int64_t n = queries.rows();
  const auto squared = [&](const matrix<float>& x) { return width.squared(queries, x); };
  const matrix<float> near = samples.inputs()[samples.nearest(n, omitted, squared).indices];
  const auto excess = [&](const matrix<float>& x) {
    const auto apart = x - expand_dims<1>(near);
    return width.over_features<3>(apart * (apart - 2 * expand_dims<1>(queries - near)));
  };
  const vector<float> lowest = samples.nearest(n, omitted, excess).values;
  return samples.mean_of_targets(
      n, omitted, [&](const matrix<float>& x) { return excess(x) - lowest.as_column(); }, width);
}

/// Computes again those of the `estimates` whose queries are far, or that are NaN.
inline void mend_far_queries(matrix<float>& estimates, const grnn_samples& samples,
                             const matrix<float>& queries, const omissions& omitted,
                             const grnn_bandwidth& width) {
  // Past this many times the samples' reach, rounding starts to hide which of them is nearest.
  constexpr double far = 16;
  // Ranks on different devices may round differently, and must still decide alike.
  const vector<bool> doubtful = samples.ranks().broadcast(
      samples.squared_reach_of(queries, width) > std::pow(far * samples.reach(width), 2) ||
      any<1>(isnan(estimates)));
  if (!any(doubtful).value()) return;
  const vector<std::int64_t> rows = nonzero(doubtful);
  estimates[rows] =
      far_estimates(samples, queries[rows], omitted ? omissions((*omitted)[rows]) : omitted, width);
}

}  // namespace sinew::detail
