// k-means by Lloyd's iteration, from k-means++ starts. docs/kmeans.md has the equations.
#pragma once

#include <cmath>
#include <cstdint>
#include <limits>
#include <utility>

#include "sinew/algorithms/clustering.hpp"
#include "sinew/sinew.hpp"

namespace sinew {

struct kmeans_options {
  std::int64_t clusters = 8;
  std::int64_t restarts = 10;
  std::int64_t most_iterations = 300;
  std::uint64_t seed = 0;
};

struct kmeans_result {
  matrix<float> centers;        ///< A cluster a row.
  vector<std::int64_t> labels;  ///< Each point's nearest center.
  double inertia = 0;           ///< The sum of the squared distances to those.
  convergence run;
};

/// Draws `clusters` of the points: the first uniformly, and each next in proportion to its squared
/// distance from the nearest so far (Arthur and Vassilvitskii, 2007).
inline matrix<float> kmeans_plus_plus(const matrix<float>& points, std::int64_t clusters,
                                      const expr<std::uint64_t, 0>& seed) {
  const std::int64_t n = points.rows();
  detail::check_count("kmeans", "clusters (no more than the points)", clusters, n);
  matrix<float> centers(clusters, points.cols());
  vector<float> nearest = full<float>(std::numeric_limits<float>::infinity(), n);
  scalar<std::int64_t> drawn = integers(seed, 0, n);
  loop(clusters, [&](auto k) {
    centers[k] = points[drawn];
    nearest = minimum(nearest, sum<1>(square(points - points[drawn])));
    // Of exponential waits at these rates, each is the shortest in proportion to its rate. That
    // wait is near 1 / n, where the 24 bits of `uniform` would be too coarse.
    const auto chance = integers(seed_of(seed, k), 1, std::int64_t{1} << 62, n) * 0x1p-62;
    drawn = argmin(-log1p(-chance) / nearest);
  });
  return centers;
}

/// The center nearest each point.
inline vector<std::int64_t> nearest_centers(const matrix<float>& points,
                                            const matrix<float>& centers) {
  // Below this many features, reading the points costs about as much as their distances.
  constexpr std::int64_t many_features = 32;
  if (points.cols() < many_features) return argmin<1>(sqdist(points, centers));

  // About the centers' mean, |c|^2 - 2 x.c orders them as the distances do, in half the operations.
  // Its rounding grows with |c|^2, so it serves only while no two centers are much closer than
  // that.
  constexpr double closest = 1.0 / 32;
  const vector<float> middle = mean<0>(centers);
  const matrix<float> c = centers - middle;
  const vector<float> half_square = sum<1>(square(c)) / 2;
  const auto k = iota(centers.rows());
  const scalar<bool> apart =
      all(k.as_column() == k || sqdist(c, c) > closest * 2 * max(half_square));
  vector<std::int64_t> nearest(points.rows());
  when(apart,
       [&] { nearest = argmin<1>(half_square - dot<2>(expand_dims<1>(points - middle), c)); });
  when(!apart, [&] { nearest = argmin<1>(sqdist(points, centers)); });
  return nearest;
}

/// One iteration: labels each point with its nearest center, and moves each center that has points
/// to their mean. Gives the number of labels that changed, and waits for nothing.
inline scalar<std::int64_t> kmeans_iteration(const matrix<float>& points, matrix<float>& centers,
                                             vector<std::int64_t>& labels) {
  scalar<std::int64_t> moved;
  fuse([&] {
    const vector<std::int64_t> nearest = nearest_centers(points, centers);
    matrix<float> sums(centers.rows(), centers.cols());
    vector<std::int32_t> sizes(centers.rows());
    scatter_add(sums, nearest, points);
    scatter_add(sizes, nearest, 1);
    moved = count(nearest != labels);

    labels = nearest;
    centers = where(sizes.as_column() > 0, sums / sizes.as_column(), centers);
  });
  return moved;
}

/// One run from these centers.
inline kmeans_result kmeans_from(const matrix<float>& points, matrix<float> centers,
                                 std::int64_t most_iterations = kmeans_options().most_iterations) {
  detail::check_count("kmeans", "points", points.rows());
  detail::check_count("kmeans", "clusters", centers.rows());
  detail::check_count("kmeans", "iterations", most_iterations);
  vector<std::int64_t> labels = full<std::int64_t>(-1, points.rows());
  const convergence run = detail::until_still(
      most_iterations, [&] { return kmeans_iteration(points, centers, labels); });
  if (!run.converged) labels = nearest_centers(points, centers);
  const double inertia = sum(square(points - centers[labels])).value();
  if (!std::isfinite(inertia))
    throw error("kmeans: a point is not finite, or the squared distances are past float's range.");
  return {std::move(centers), std::move(labels), inertia, run};
}

/// The run of least inertia, among those from `restarts` k-means++ starts.
inline kmeans_result kmeans(const matrix<float>& points, const kmeans_options& options,
                            const start_observer& observe = {}) {
  detail::check_count("kmeans", "restarts", options.restarts);
  return detail::best_start(options.restarts, &kmeans_result::inertia, observe, [&](auto start) {
    return kmeans_from(points,
                       kmeans_plus_plus(points, options.clusters, seed_of(options.seed, start)),
                       options.most_iterations);
  });
}

}  // namespace sinew
