// Inputs that are made on the host, where they cost no kernel, and comparison with doubles.
#pragma once

#include <cmath>
#include <random>
#include <vector>

#include "algorithms/plain_map.hpp"
#include "support/catch.hpp"

namespace sinew::test {

/// Uniform in [offset, offset + 1).
inline matrix<float> drawn_rows(unsigned seed, std::int64_t rows, std::int64_t cols,
                                double offset = 0) {
  std::mt19937 words(seed);
  return matrix<float>(rows, cols).fill([&](auto, auto) {
    return offset + std::ldexp(static_cast<double>(words()), -32);
  });
}

inline double squared_gap(const double* a, const double* b, std::size_t width) {
  double total = 0;
  for (std::size_t j = 0; j < width; ++j) total += (a[j] - b[j]) * (a[j] - b[j]);
  return total;
}

/// The greatest difference, or NaN if there is one.
inline double worst_gap(const std::vector<float>& found, const std::vector<double>& expected) {
  REQUIRE(found.size() == expected.size());
  double worst = 0;
  for (std::size_t i = 0; i < found.size() && !std::isnan(worst); ++i)
    worst = std::max(std::abs(found[i] - expected[i]), worst);
  return worst;
}

}  // namespace sinew::test
