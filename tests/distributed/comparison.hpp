// Data of one shape for every test here, so that they share their kernels.
#pragma once

#include "algorithms/plain_data.hpp"

namespace sinew::test {

inline constexpr std::int64_t table_rows = 100;

inline matrix<float> table_of(unsigned seed) { return drawn_rows(seed, table_rows, 3); }

/// Queries, of which the first is so far off that floats hide which sample is nearest.
inline matrix<float> near_and_far() {
  std::vector<float> values = to_vector(table_of(3));
  values[0] = 1e9F;
  return matrix<float>(table_rows, 3, values);
}

inline double gap(const matrix<float>& a, const matrix<float>& b) {
  return worst_gap(to_vector(a), plain_rows(b).values);
}

}  // namespace sinew::test
