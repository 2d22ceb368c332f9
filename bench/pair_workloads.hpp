// The workloads over pairs of rows. They shrink with the arrays' size, from those given at 2^28.
// peers/pairs.py repeats these definitions.
#pragma once

#include "workloads.hpp"

namespace bench {

/// Of a result with a row for each query, this many rows are checked.
inline constexpr std::int64_t checked_rows = 64;

/// The queries have salt 1, the samples 2 and their targets 3.
struct grnn_case {
  static constexpr std::int64_t queries = 8192, features = 4;
  static constexpr double sigma = 0.05;
  std::int64_t samples, outputs;

  [[nodiscard]] std::string name() const {
    return fmt::format("grnn {} x {} x {} -> {}", queries, samples, features, outputs);
  }
};

inline std::array<grnn_case, 2> grnn_cases(std::int64_t size) {
  return {{{size >> 8, 1}, {size >> 8, 4}}};
}

/// The queries have salt 1 and the points 2. The result is the squared distances.
struct nearest_case {
  static constexpr std::int64_t features = 4, k = 10;
  std::int64_t points;

  explicit nearest_case(std::int64_t size) : points(size >> 11) {}
  [[nodiscard]] std::string name() const { return fmt::format("nearest {} of {}", k, points); }
};

/// One iteration on points of salt 1, from the first of them. The result is the centers.
struct kmeans_case {
  static constexpr std::int64_t clusters = 256;
  std::int64_t points, features;

  [[nodiscard]] std::string name() const { return fmt::format("kmeans {} x {}", points, features); }
};

inline std::array<kmeans_case, 2> kmeans_cases(std::int64_t size) {
  const std::int64_t points = 1'000'000 * size >> 28;
  return {{{points, 16}, {points, 128}}};
}

/// One iteration on a table of salt 1, from its first rows as medoids. The result is the criterion.
struct mrdca_case {
  static constexpr std::int64_t views = 10, clusters = 12;
  std::int64_t objects;

  [[nodiscard]] std::string name() const { return fmt::format("mrdca {}", objects); }
};

inline std::array<mrdca_case, 2> mrdca_cases(std::int64_t size) {
  return {{{20'867}, {size >> 10}}};
}

}  // namespace bench
