#include <cmath>

#include "host_loops.hpp"
#include "pair_workloads.hpp"

namespace {

/// `host_data` with a column after the other, so that the loop over samples vectorises.
std::vector<float> by_columns(std::size_t rows, std::size_t cols, std::uint32_t salt) {
  const std::vector<float> given = bench::host_data(static_cast<std::int64_t>(rows * cols), salt);
  std::vector<float> turned(given.size());
  for (std::size_t i = 0; i < given.size(); ++i) turned[i % cols * rows + i / cols] = given[i];
  return turned;
}

/// The compiler knows the features and the outputs. Nothing guards against underflow.
template <std::size_t Outputs>
void plain_grnn(const bench::grnn_case& task) {
  constexpr std::size_t features = bench::grnn_case::features;
  const auto n = static_cast<std::size_t>(task.samples);
  const std::vector<float> queries = bench::host_data(task.queries * task.features, 1);
  const std::vector<float> x = by_columns(n, features, 2), targets = by_columns(n, Outputs, 3);
  const auto sharpness = static_cast<float>(1 / (2 * task.sigma * task.sigma));
  std::vector<float> y(task.queries * Outputs);
  const double taken = bench::seconds([&] {
#pragma omp parallel for
    for (std::size_t q = 0; q < task.queries; ++q) {
      float total = 0;
      std::array<float, Outputs> sums{};
      for (std::size_t i = 0; i < n; ++i) {
        float squared = 0;
        for (std::size_t j = 0; j < features; ++j) {
          const float gap = queries[q * features + j] - x[j * n + i];
          squared += gap * gap;
        }
        // The library's vector exp takes a slow path for results this small.
        const float weight = std::exp(std::max(-sharpness * squared, -80.0F));
        total += weight;
        for (std::size_t j = 0; j < Outputs; ++j) sums[j] += weight * targets[j * n + i];
      }
      for (std::size_t j = 0; j < Outputs; ++j) y[q * Outputs + j] = sums[j] / total;
    }
  });
  y.resize(bench::checked_rows * Outputs);
  bench::reporter{"OpenMP", "host"}(task.name(), taken, bench::digest(y));
}

}  // namespace

void bench::host_pairs(std::int64_t size) {
  const auto [one, four] = grnn_cases(size);
  plain_grnn<1>(one);
  plain_grnn<4>(four);
}
