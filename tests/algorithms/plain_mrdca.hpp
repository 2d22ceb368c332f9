// MRDCA-RWL in plain C++ and double precision, on stored matrices.
#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>
#include <vector>

#include "algorithms/plain_map.hpp"

namespace sinew::test {

struct plain_mrdca {
  using numbers = std::vector<double>;
  using index = std::size_t;

  index n = 0;
  std::vector<numbers> views;  // Each n x n.
  std::vector<std::vector<index>> medoids;
  std::vector<numbers> weights;
  std::vector<index> labels;
  double criterion = 0;

  void add_view(const plain_rows& table, const std::vector<std::int64_t>& columns) {
    n = table.size();
    numbers d(n * n), totals(n);
    for (index e = 0; e < n * n; ++e) {
      for (const std::int64_t c : columns)
        d[e] = std::hypot(d[e], table[e / n][c] - table[e % n][c]);
      totals[e % n] += d[e];
    }
    const double dispersion = std::ranges::min(totals);
    for (double& entry : d) entry /= dispersion;
    views.push_back(d);
  }

  void start(const std::vector<std::int64_t>& objects, index clusters) {
    medoids.assign(clusters, {});
    for (index g = 0; g < objects.size(); ++g)
      medoids[g * clusters / objects.size()].push_back(static_cast<index>(objects[g]));
    weights.assign(clusters, numbers(views.size(), 1));
    labels.assign(n, 0);
    assign();
  }

  /// Gives the number of objects that moved.
  std::int64_t iterate() {
    for (index k = 0; k < medoids.size(); ++k) {
      if (std::ranges::count(labels, k) == 0) continue;
      choose(k);
      weigh(k);
    }
    return assign();
  }

 private:
  double to_cluster(index j, index i, index k) const {
    double total = 0;
    for (const index g : medoids[k]) total += views[j][i * n + g];
    return total;
  }

  void choose(index k) {
    numbers cost(n);
    for (index i = 0; i < n; ++i) {
      for (index j = 0; j < views.size() && labels[i] == k; ++j) {
        for (index h = 0; h < n; ++h) cost[h] += weights[k][j] * views[j][i * n + h];
      }
    }
    std::vector<index> order(n);
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](index h) { return cost[h]; });
    std::copy_n(order.begin(), medoids[k].size(), medoids[k].begin());
  }

  void weigh(index k) {
    std::vector<index> free;
    for (index j = 0; j < views.size(); ++j) {
      double spread = 0;
      for (index i = 0; i < n; ++i) spread += labels[i] == k ? to_cluster(j, i, k) : 0;
      if (spread == 0) continue;
      weights[k][j] = 1 / spread;
      free.push_back(j);
    }
    const double product =
        std::reduce(weights[k].begin(), weights[k].end(), 1.0, std::multiplies());
    for (const index j : free)
      weights[k][j] /= std::pow(product, 1 / static_cast<double>(free.size()));
  }

  std::int64_t assign() {
    std::int64_t moved = 0;
    criterion = 0;
    for (index i = 0; i < n; ++i) {
      numbers cost(medoids.size());
      for (index k = 0; k < cost.size(); ++k) {
        for (index j = 0; j < views.size(); ++j) cost[k] += weights[k][j] * to_cluster(j, i, k);
      }
      const auto best = static_cast<index>(std::ranges::min_element(cost) - cost.begin());
      moved += std::exchange(labels[i], best) != best ? 1 : 0;
      criterion += cost[best];
    }
    return moved;
  }
};

}  // namespace sinew::test
