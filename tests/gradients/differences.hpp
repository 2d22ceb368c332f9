// Checks both modes against central differences of the function's own values.
#pragma once

#include <cmath>
#include <vector>

#include "support/device.hpp"

namespace sinew::test {

/// Numbers in [low, high) that are all different, and the same on every run.
inline std::vector<double> scattered(std::int64_t count, double low = -1, double high = 1) {
  std::vector<double> all;
  for (std::int64_t i = 1; i <= count; ++i) {
    const auto at = static_cast<double>(i);
    all.push_back(low + (high - low) * std::fmod(at * at * 0.754877666 + at * 0.569840291, 1.0));
  }
  return all;
}

template <class... N>
auto sample(N... extents) {
  return ndarray<double, sizeof...(N)>(extents..., scattered((std::int64_t{1} * ... * extents)));
}

inline void check_close(const std::vector<double>& got, const std::vector<double>& wanted,
                        double tolerance = 1e-6) {
  REQUIRE(got.size() == wanted.size());
  for (std::size_t i = 0; i < got.size(); ++i) {
    CAPTURE(i);
    REQUIRE(got[i] == Approx(wanted[i]).epsilon(tolerance).margin(tolerance));
  }
}

template <expression E>
std::vector<double> doubles_of(const E& e) {
  const auto all = to_vector(e);
  return {all.begin(), all.end()};
}

/// One row for each element of `x`: the slopes of `f` in it.
template <class F, class X>
std::vector<std::vector<double>> differences(const F& f, const X& x) {
  constexpr double step = 1e-6;
  const auto moved = [&](std::size_t i, double by) {
    std::vector<double> all = to_vector(x);
    all[i] += by;
    X near = x;
    return to_vector(f(near.assign(all)));
  };
  std::vector<std::vector<double>> rows;
  for (std::size_t i = 0; std::cmp_less(i, x.size()); ++i) {
    rows.push_back(moved(i, step));
    const std::vector<double> below = moved(i, -step);
    for (std::size_t j = 0; j < below.size(); ++j)
      rows[i][j] = (rows[i][j] - below[j]) / (2 * step);
  }
  return rows;
}

template <class F, class X>
void check_slopes(const char* name, const F& f, const X& x) {
  INFO(name);
  needs_double();
  const auto rows = differences(f, x);
  ndarray<double, decltype(f(x))::rank> cotangent = f(x);
  X tangent = x;
  const std::vector<double> u = scattered(cotangent.size(), 0.5, 2), v = scattered(x.size(), 1, 3);
  std::vector<double> backward(v.size()), forward(u.size());
  for (std::size_t i = 0; i < v.size(); ++i) {
    for (std::size_t j = 0; j < u.size(); ++j) {
      backward[i] += rows[i][j] * u[j];
      forward[j] += rows[i][j] * v[i];
    }
  }
  REQUIRE(backward != std::vector<double>(v.size()));
  {
    INFO("reverse mode");
    check_close(to_vector(vjp(f, x, cotangent.assign(u))), backward);
  }
  INFO("forward mode");
  check_close(to_vector(jvp(f, x, tangent.assign(v))), forward);
}

/// Checks the slopes of a formula in `x`, at `at`.
#define CHECK_SLOPES(at, ...) \
  check_slopes(               \
      #__VA_ARGS__, [&](const auto& x) { return __VA_ARGS__; }, at)

}  // namespace sinew::test
