// Random points, and the plain loops in double that tiles are checked against.
#pragma once

#include <cmath>
#include <sinew/sinew.hpp>

namespace sinew::test {

/// Random numbers on the device, and the same on the host.
struct points {
  matrix<float> on_device;
  std::vector<float> host = to_vector(on_device);
  std::int64_t width = on_device.cols();

  points(int seed, std::int64_t rows, std::int64_t cols, float origin = 0)
      : on_device(reshape(vector<float>(origin + uniform<float>(seed, rows * cols)), rows, cols)) {}

  double operator()(std::int64_t row, std::int64_t col) const {
    return host[static_cast<std::size_t>(row * width + col)];
  }
};

template <class Term>
double total_of(std::int64_t n, const Term& term) {
  double total = 0;
  for (std::int64_t i = 0; i < n; ++i) total += term(i);
  return total;
}

inline double squared_gap(const points& a, std::int64_t i, const points& b, std::int64_t j) {
  const std::int64_t features = a.width;
  const float* x = a.host.data() + i * features;
  const float* y = b.host.data() + j * features;
  double total = 0;
  for (std::int64_t d = 0; d < features; ++d)
    total += (double{x[d]} - y[d]) * (double{x[d]} - y[d]);
  return total;
}

/// The largest relative error of `e`, if `expected` gives the element at each row-major position.
template <class E, class Expected>
double worst_error(const E& e, const Expected& expected) {
  const std::vector<float> found = to_vector(e);
  double worst = 0;
  for (std::size_t i = 0; i < found.size(); ++i) {
    const double wanted = expected(static_cast<std::int64_t>(i));
    const double error = std::abs(found[i] - wanted) / std::abs(wanted);
    if (!(error <= worst)) worst = std::isnan(worst) ? worst : error;
  }
  return worst;
}

}  // namespace sinew::test
