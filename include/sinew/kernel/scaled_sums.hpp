// Sums that may overflow or underflow although the final result does not. Each is also accumulated
// at another scale, a power of two, which is used only when the plain sum is out of range.
#pragma once

#include <cmath>

#include "sinew/kernel/algebra.hpp"

namespace sinew::detail {

inline term power_of_two_like(term like, int exponent) {
  return constant_like(like, std::ldexp(1.0, exponent));
}

/// Every reduction has fewer than 2^count_bits elements, so a sum scaled down by that cannot
/// overflow.
inline constexpr int count_bits = 57;

inline term shrunk(term x) { return x * power_of_two_like(x, -count_bits); }

/// Returns `total / count`. `shrunk_total` is the sum of the `shrunk` terms.
inline term average(term total, term shrunk_total, term count) {
  const term plain = apply(operation::isfinite, {total});
  return choose(plain, total, shrunk_total) / count *
         choose(plain, constant_like(total, 1), power_of_two_like(total, count_bits));
}

/// Returns the exponent of the ratio between the three scales of a norm. Their ranges overlap
/// widely.
inline int norm_exponent(term like) { return like->type == element_type::f32 ? 100 : 800; }

/// Returns the square of `x` unscaled, scaled down and scaled up. This is Blue's method without
/// branches.
inline terms squares_at_three_scales(term x) {
  // Small elements are negligible beside huge ones, and scaling them down makes slow subnormals on
  // a CPU.
  const term large = apply(operation::fmax, {apply(operation::fabs, {x}), constant_like(x, 1)});
  terms squares{x, large * power_of_two_like(x, -norm_exponent(x)),
                x * power_of_two_like(x, norm_exponent(x))};
  for (term& each : squares) each = apply(operation::square, {each});
  return squares;
}

inline term is_tiny_sum(term squares) {
  return is_less(squares, power_of_two_like(squares, -norm_exponent(squares) * 4 / 5));
}

/// Whether the plain sum of `squares` cannot give the norm.
inline term needs_rescaling(term squares) {
  return apply(operation::isinf, {squares}) | is_tiny_sum(squares);
}

/// Returns the norm, given the sums of `squares_at_three_scales`.
inline term root_of_squares(const terms& sums) {
  const int exponent = norm_exponent(sums[0]);
  const term huge = apply(operation::isinf, {sums[0]});
  const term tiny = is_tiny_sum(sums[0]);
  const auto by_scale = [&](term if_huge, term if_tiny, term otherwise) {
    return choose(huge, if_huge, choose(tiny, if_tiny, otherwise));
  };
  return apply(operation::sqrt, {by_scale(sums[1], sums[2], sums[0])}) *
         by_scale(power_of_two_like(sums[0], exponent), power_of_two_like(sums[0], -exponent),
                  constant_like(sums[0], 1));
}

}  // namespace sinew::detail
