// The reference for derivatives: central differences of the host's evaluator.
#pragma once

#include "property/program.hpp"

namespace sinew::test {

/// Small enough to cross few kinks, and large enough that rounding leaves eight digits of a slope.
inline constexpr real difference_step = 0x1p-22L;
/// The truncation that one-sided differences do not show, relative to a slope.
inline constexpr real slope_tolerance = 1e-7L;
/// A slope that is less sure than this, relative to its size, is not compared.
inline constexpr real max_slope_slack = 1e-4L;
/// The rounding that a derivative on the device may gather, relative to its size.
inline constexpr real derivative_tolerance = 1e-11L;

/// The slope through three values a step apart. The one-sided slopes disagree across a kink or a
/// jump, and where the curve is too sharp for the step. The slope is then unknown.
inline cell slope_through(cell below, cell at, cell above) {
  const real left = (at.value - below.value) / difference_step;
  const real right = (above.value - at.value) / difference_step;
  const real slope = (left + right) / 2;
  const real size = 1 + std::abs(slope);
  const real rounding = (below.slack + at.slack + above.slack) / difference_step;
  const real slack = std::abs(right - left) + rounding + slope_tolerance * size;
  return std::isfinite(slack) && slack < max_slope_slack * size ? cell{slope, slack}
                                                                : cell::unknown();
}

/// The slope of each element of the result of `f`, along `tangent`.
inline cells slopes_on_host(const vector_function& f, const doubles& tangent) {
  const auto result_at = [&](real distance) {
    program moved = f.source;
    cell* x = moved.variables[f.argument].initial.begin();
    for (const double each : tangent) (x++)->value += distance * each;
    return cells(run_on_host(moved)[f.result]);
  };
  const cells below = result_at(-difference_step);
  const cells above = result_at(difference_step);
  cells slopes = result_at(0);
  for (int i = 0; i < slopes.count(); ++i) slopes[i] = slope_through(below[i], slopes[i], above[i]);
  return slopes;
}

inline bool is_nonzero(cell x) { return std::abs(x.value) > x.slack; }

/// The dot product of `weights` and the known ones of `slopes`.
inline cell weighted_sum(const cells& slopes, const doubles& weights) {
  cell total{0, derivative_tolerance};
  const double* weight = weights.data();
  for (const cell& each : slopes) {
    const real w = *weight++;
    if (!each.known()) continue;
    total.value += w * each.value;
    total.slack += std::abs(w) * (each.slack + derivative_tolerance * std::abs(each.value));
  }
  return total;
}

}  // namespace sinew::test
