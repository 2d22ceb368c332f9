// MRDCA-RWL (de Carvalho, Lechevallier and de Melo, 2012): clusters objects around medoids, and
// learns how much each view matters to each cluster. docs/mrdca.md has the equations.
#pragma once

#include <fmt/core.h>

#include <cmath>
#include <cstdint>
#include <set>
#include <utility>

#include "sinew/algorithms/clustering.hpp"
#include "sinew/algorithms/dissimilarities.hpp"
#include "sinew/sinew.hpp"

namespace sinew {

struct mrdca_options {
  std::int64_t clusters = 2;
  std::int64_t medoids = 1;  ///< For each cluster.
  std::int64_t restarts = 100;
  std::int64_t most_iterations = 300;
  std::uint64_t seed = 0;
};

struct mrdca_state {
  matrix<std::int64_t> medoids;  ///< G: a cluster a row.
  matrix<float> weights;         ///< L: a cluster a row and a view a column.
  vector<std::int64_t> labels;   ///< The cluster of each of this rank's objects.
  vector<float> costs;           ///< Their terms of the criterion.
};

struct mrdca_result : mrdca_state {
  double criterion = 0;
  convergence run;
};

namespace detail {

/// Lazy: `[k][i][j]` is D_j(i, G_k) over the view's scale.
inline expr<float, 3> to_medoids(const dissimilarities& d, const matrix<std::int64_t>& medoids) {
  const auto each = d.to(reshape(medoids, medoids.size()));
  return sum<1>(reshape(each, medoids.rows(), medoids.cols(), d.own_objects(), d.views()));
}

/// Step 1, the only one over all pairs of objects.
inline void choose_medoids(const dissimilarities& d, mrdca_state& s) {
  const matrix<float> member = s.labels.as_column() == iota(s.medoids.rows());
  const matrix<float> weight = s.weights[s.labels] * d.scales();
  const matrix<float> cost = d.summed_over_objects(
      [&](const expr<float, 3>& to_h) { return matmul(sum<2>(weight * to_h), member); });
  const auto best = d.ranks().all_reduce<0>(cost, across::smallest{s.medoids.cols()}).indices;
  const auto filled = d.ranks().all_reduce(sum<0>(member)) > 0;
  s.medoids = where(filled.as_column(), transpose(best), s.medoids);
}

/// Step 2.
inline void weigh_views(const dissimilarities& d, mrdca_state& s) {
  const auto member = expand_dims<2>(iota(s.medoids.rows()).as_column() == s.labels);
  const matrix<float> spread =
      d.ranks().all_reduce(sum<1>(where(member, to_medoids(d, s.medoids), 0))) * d.scales();
  const auto free = spread > 0;
  // The logarithm of L_kj S_kj: the same in every free view, and such that the product is 1.
  const auto level = sum<1>(where(free, log(spread), -log(s.weights))) / count<1>(free);
  s.weights = where(free, exp(level.as_column() - log(spread)), s.weights);
}

/// Step 3.
inline void assign_objects(const dissimilarities& d, mrdca_state& s) {
  const auto cost = sum<2>(expand_dims<1>(s.weights * d.scales()) * to_medoids(d, s.medoids));
  s.labels = argmin<0>(cost);
  s.costs = min<0>(cost);
}

}  // namespace detail

/// Step 3 alone: puts each object in the cluster of least cost. The `medoids` are distinct objects.
/// They and the `weights` have a cluster a row.
inline mrdca_state mrdca_assign(const dissimilarities& d, const matrix<std::int64_t>& medoids,
                                const matrix<float>& weights) {
  if (medoids.empty()) throw shape_error("mrdca: there must be a cluster with a medoid.");
  if (weights.rows() != medoids.rows() || weights.cols() != d.views()) {
    throw shape_error(fmt::format("mrdca: expected {} x {} weights, and got {} x {}.",
                                  medoids.rows(), d.views(), weights.rows(), weights.cols()));
  }
  std::set<std::int64_t> seen;
  for (const std::int64_t medoid : to_vector(medoids)) {
    if (medoid < 0 || medoid >= d.objects() || !seen.insert(medoid).second) {
      throw error(fmt::format("mrdca: medoid {} is repeated, or is not one of the objects 0 to {}.",
                              medoid, d.objects() - 1));
    }
  }
  mrdca_state state{medoids, weights, {}, {}};
  d.ranks().fuse([&] { detail::assign_objects(d, state); });
  return state;
}

/// The same with weights of 1, which is how a run starts.
inline mrdca_state mrdca_start(const dissimilarities& d, const matrix<std::int64_t>& medoids) {
  return mrdca_assign(d, medoids, full<float>(1, medoids.rows(), d.views()));
}

/// One iteration of the three steps. Gives the number of objects that moved. Alone, it waits for
/// nothing.
inline scalar<std::int64_t> mrdca_iteration(const dissimilarities& d, mrdca_state& state) {
  scalar<std::int64_t> moved;
  d.ranks().fuse([&] {
    const vector<std::int64_t> before = state.labels;
    detail::choose_medoids(d, state);
    detail::weigh_views(d, state);
    detail::assign_objects(d, state);
    moved = d.ranks().all_reduce(count(state.labels != before));
  });
  return moved;
}

/// One run from these medoids.
inline mrdca_result mrdca_from(const dissimilarities& d, const matrix<std::int64_t>& medoids,
                               std::int64_t most_iterations = mrdca_options().most_iterations,
                               const iteration_observer& observe = {}) {
  detail::check_count("mrdca", "iterations", most_iterations);
  mrdca_state state = mrdca_start(d, medoids);
  const convergence run =
      detail::until_still(most_iterations, observe, [&] { return mrdca_iteration(d, state); });
  const double criterion = d.ranks().all_reduce(sum(state.costs)).value();
  if (!std::isfinite(criterion)) throw error("mrdca: the criterion is past float's range.");
  return {std::move(state), criterion, run};
}

/// The run of least criterion, among those from `restarts` random starts.
inline mrdca_result mrdca(const dissimilarities& d, const mrdca_options& options,
                          const start_observer& observe = {},
                          const iteration_observer& observe_iteration = {}) {
  const std::int64_t n = d.objects(), k = options.clusters, q = options.medoids;
  detail::check_count("mrdca", "restarts", options.restarts);
  detail::check_count("mrdca", "clusters (no more than the objects)", k, n);
  detail::check_count("mrdca", "medoids a cluster (no more in all than the objects)", q, n / k);
  return detail::best_start(options.restarts, &mrdca_result::criterion, observe, [&](auto start) {
    const auto lots = integers(seed_of(options.seed, start), 0, INT64_MAX, n);
    return mrdca_from(d, reshape(smallest(lots, k * q).indices, k, q), options.most_iterations,
                      observe_iteration);
  });
}

}  // namespace sinew
