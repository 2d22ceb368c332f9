// The right answers of the pair workloads, in double.
#include <cmath>
#include <numeric>

#include "pair_workloads.hpp"
#include "reference.hpp"

namespace bench {
namespace {

using doubles = std::vector<double>;

/// `host_data` as rows.
struct table {
  std::size_t rows, cols;
  std::vector<float> values;

  table(std::int64_t row_count, std::int64_t col_count, std::uint32_t salt)
      : rows(static_cast<std::size_t>(row_count)),
        cols(static_cast<std::size_t>(col_count)),
        values(host_data(row_count * col_count, salt)) {}

  [[nodiscard]] double at(std::size_t i, std::size_t j) const { return values[i * cols + j]; }

  [[nodiscard]] double squared_distance(std::size_t i, const table& other, std::size_t k) const {
    double total = 0;
#pragma omp simd reduction(+ : total)
    for (std::size_t j = 0; j < cols; ++j)
      total += (at(i, j) - other.at(k, j)) * (at(i, j) - other.at(k, j));
    return total;
  }
};

template <class Values>
std::size_t place_of_least(const Values& values) {
  return static_cast<std::size_t>(std::ranges::min_element(values) - values.begin());
}

double answer(const grnn_case& task) {
  const table queries(checked_rows, task.features, 1), samples(task.samples, task.features, 2),
      targets(task.samples, task.outputs, 3);
  doubles y(queries.rows * targets.cols);
#pragma omp parallel for
  for (std::size_t q = 0; q < queries.rows; ++q) {
    doubles sums(targets.cols);
    double total = 0;
    for (std::size_t i = 0; i < samples.rows; ++i) {
      const double weight =
          std::exp(-queries.squared_distance(q, samples, i) / (2 * task.sigma * task.sigma));
      total += weight;
      for (std::size_t j = 0; j < targets.cols; ++j) sums[j] += weight * targets.at(i, j);
    }
    for (std::size_t j = 0; j < targets.cols; ++j) y[q * targets.cols + j] = sums[j] / total;
  }
  return digest(y);
}

double answer(const nearest_case& task) {
  const table queries(checked_rows, task.features, 1), points(task.points, task.features, 2);
  doubles found, all(points.rows);
  for (std::size_t q = 0; q < queries.rows; ++q) {
    for (std::size_t i = 0; i < points.rows; ++i) all[i] = queries.squared_distance(q, points, i);
    std::ranges::partial_sort(all, all.begin() + task.k);
    found.insert(found.end(), all.begin(), all.begin() + task.k);
  }
  return digest(found);
}

double answer(const kmeans_case& task) {
  const table points(task.points, task.features, 1);
  std::vector<std::size_t> labels(points.rows);
#pragma omp parallel for
  for (std::size_t i = 0; i < points.rows; ++i) {
    std::array<double, kmeans_case::clusters> gaps{};
    for (std::size_t k = 0; k < gaps.size(); ++k) gaps[k] = points.squared_distance(i, points, k);
    labels[i] = place_of_least(gaps);
  }
  doubles centers(task.clusters * points.cols), sizes(task.clusters);
  for (const std::size_t k : labels) ++sizes[k];
  for (std::size_t i = 0; i < points.values.size(); ++i) {
    const std::size_t k = labels[i / points.cols];
    centers[k * points.cols + i % points.cols] += points.values[i] / sizes[k];
  }
  return digest(centers);
}

/// For each row h, the sum of |x_ij - x_hj| over the rows i that are `wanted`. In sorted order
/// that is a running sum, so no pair is visited.
template <class Wanted>
doubles gap_sums(const table& x, std::size_t j, Wanted wanted) {
  std::vector<std::size_t> order(x.rows);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::size_t i) { return x.at(i, j); });
  double above = 0, balance = 0;
  for (const std::size_t i : order) {
    if (wanted(i)) above += x.at(i, j), --balance;
  }
  doubles sums(x.rows);
  for (const std::size_t h : order) {
    sums[h] = above + balance * x.at(h, j);
    if (wanted(h)) above -= 2 * x.at(h, j), balance += 2;
  }
  return sums;
}

double answer(const mrdca_case& task) {
  const table x(task.objects, task.views, 1);
  doubles scales(x.cols);
  for (std::size_t j = 0; j < x.cols; ++j)
    scales[j] = 1 / std::ranges::min(gap_sums(x, j, [](std::size_t) { return true; }));
  std::vector<std::size_t> medoids(task.clusters), labels(x.rows);
  std::iota(medoids.begin(), medoids.end(), 0);
  std::vector<doubles> weights(task.clusters, scales);
  const auto assign = [&] {
    double criterion = 0;
    for (std::size_t i = 0; i < x.rows; ++i) {
      std::array<double, mrdca_case::clusters> costs{};
      for (std::size_t k = 0; k < costs.size(); ++k) {
        for (std::size_t j = 0; j < x.cols; ++j)
          costs[k] += weights[k][j] * std::abs(x.at(i, j) - x.at(medoids[k], j));
      }
      labels[i] = place_of_least(costs);
      criterion += costs[labels[i]];
    }
    return criterion;
  };

  assign();
#pragma omp parallel for
  for (std::size_t k = 0; k < medoids.size(); ++k) {
    std::vector<doubles> by_view;
    doubles costs(x.rows);
    for (std::size_t j = 0; j < x.cols; ++j) {
      by_view.push_back(gap_sums(x, j, [&](std::size_t i) { return labels[i] == k; }));
      for (std::size_t h = 0; h < x.rows; ++h) costs[h] += scales[j] * by_view[j][h];
    }
    medoids[k] = place_of_least(costs);
    double mean = 1;
    for (std::size_t j = 0; j < x.cols; ++j)
      mean *= std::pow(scales[j] * by_view[j][medoids[k]], 1.0 / task.views);
    for (std::size_t j = 0; j < x.cols; ++j) weights[k][j] = mean / by_view[j][medoids[k]];
  }
  return assign();
}

}  // namespace

void reference_pairs(std::int64_t size) {
  const auto report = [](const auto& task) {
    reporter{"reference", "host"}(task.name(), 0, answer(task));
  };
  std::ranges::for_each(grnn_cases(size), report);
  report(nearest_case(size));
  std::ranges::for_each(kmeans_cases(size), report);
  std::ranges::for_each(mrdca_cases(size), report);
}

}  // namespace bench
