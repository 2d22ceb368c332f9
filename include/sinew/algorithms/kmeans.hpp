// k-means by Lloyd's iteration, from k-means++ starts. docs/kmeans.md has the equations.
#pragma once

#include <cmath>
#include <cstdint>
#include <utility>

#include "sinew/algorithms/clustering.hpp"
#include "sinew/algorithms/kmeans/blocks.hpp"
#include "sinew/algorithms/kmeans/nearest.hpp"
#include "sinew/algorithms/kmeans/starts.hpp"
#include "sinew/algorithms/value_checks.hpp"
#include "sinew/row_blocks.hpp"
#include "sinew/running.hpp"
#include "sinew/sinew.hpp"

namespace sinew {

struct kmeans_options {
  std::int64_t clusters = 8;
  std::int64_t restarts = 10;
  std::int64_t most_iterations = 300;
  std::uint64_t seed = 0;
};

struct kmeans_fit {
  matrix<float> centers;  ///< A cluster a row.
  double inertia = 0;     ///< The sum of each point's squared distance to its nearest center.
  convergence run;
};

struct kmeans_result : kmeans_fit {
  vector<std::int64_t> labels;  ///< Each point's nearest center.
};

/// One iteration: moves each center to the mean of the points nearest it, if there are any. Gives
/// the number that moved. If the points are `whole`, it waits for nothing.
inline scalar<std::int64_t> kmeans_iteration(const row_blocks& points, matrix<float>& centers) {
  scalar<std::int64_t> moved;
  points.fuse([&] {
    const auto nearest = [&](const matrix<float>& x) { return nearest_centers(x, centers); };
    const auto [sums, sizes] = detail::totals_by_label(points, centers.rows(), nearest);
    const matrix<float> means = where(sizes.as_column() > 0, sums / sizes.as_column(), centers);
    moved = count(any<1>(abs(means - centers) > 0));
    centers = means;
  });
  return moved;
}

/// One run from these centers.
inline kmeans_fit kmeans_from(const row_blocks& points, matrix<float> centers,
                              std::int64_t most_iterations = kmeans_options().most_iterations,
                              const iteration_observer& observe = {}) {
  detail::check_count("kmeans", "points", points.rows());
  detail::check_count("kmeans", "clusters", centers.rows());
  detail::check_count("kmeans", "iterations", most_iterations);
  // Ranks on different devices may round differently, and must still stop together.
  const convergence run = detail::until_still(most_iterations, observe, [&] {
    return points.ranks().broadcast(kmeans_iteration(points, centers));
  });
  const double inertia = detail::total_of(points, [&](const matrix<float>& x) {
    return sum(square(x - centers[nearest_centers(x, centers)]));
  });
  if (!std::isfinite(inertia))
    throw error("kmeans: a point is not finite, or the squared distances are past float's range.");
  if (detail::underflows(inertia / static_cast<double>(points.rows())))
    detail::check_spread("kmeans", points);
  return {std::move(centers), inertia, run};
}

/// The run of least inertia, among those from `restarts` k-means++ starts.
inline kmeans_fit kmeans(const row_blocks& points, const kmeans_options& options,
                         const start_observer& observe = {},
                         const iteration_observer& observe_iteration = {}) {
  detail::check_count("kmeans", "restarts", options.restarts);
  return detail::best_start(options.restarts, &kmeans_fit::inertia, observe, [&](auto start) {
    return kmeans_from(points,
                       kmeans_plus_plus(points, options.clusters, seed_of(options.seed, start)),
                       options.most_iterations, observe_iteration);
  });
}

/// The same for this rank's points on the device, with their labels.
template <matrix_like Points>
kmeans_result kmeans(const Points& points, const kmeans_options& options,
                     const start_observer& observe = {}, const communicator& ranks = {}) {
  const matrix<float>& own = points;
  const kmeans_fit best = kmeans(row_blocks(own, ranks), options, observe);
  return {best, nearest_centers(own, best.centers)};
}

}  // namespace sinew
