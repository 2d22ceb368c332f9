// The elementwise functions of complex numbers, as formulas of their two parts.
#pragma once

#include <numbers>

#include "sinew/graph/real_decoder.hpp"

namespace sinew::detail::complex_math {

/// A real array. One that is null is known to be 0.
using part = moving_value;

inline part of(operation function, const moving_values& x) {
  dims shape;
  for (const part& each : x) shape = broadcast(shape, each.recorded_shape());
  return decoded_real(op::map{function}, {x.back().all.type(), shape}, x);
}

inline part number(const part& like, double real) { return {real_like(like.all, real)}; }

inline part operator-(const part& a) { return a.all ? of(operation::negate, {a}) : a; }
inline part operator+(const part& a, const part& b) {
  return !a.all ? b : !b.all ? a : of(operation::add, {a, b});
}
inline part operator-(const part& a, const part& b) {
  return !a.all ? -b : !b.all ? a : of(operation::subtract, {a, b});
}
inline part operator*(const part& a, const part& b) {
  return a.all && b.all ? of(operation::multiply, {a, b}) : part();
}
inline part operator/(const part& a, const part& b) {
  return a.all ? of(operation::divide, {a, b}) : a;
}
inline part operator*(const part& a, double b) { return a * number(a, b); }
inline part is_zero(const part& a) { return of(operation::equal, {a, number(a, 0)}); }
inline part is_infinite(const part& a) { return of(operation::isinf, {a}); }
inline part is_nan(const part& a) { return of(operation::isnan, {a}); }
inline part operator&&(const part& a, const part& b) { return of(operation::logical_and, {a, b}); }
inline part operator||(const part& a, const part& b) { return of(operation::logical_or, {a, b}); }
inline part choice(const part& condition, const part& a, const part& b) {
  return of(operation::select, {condition, a, b});
}

/// `a` with the shape of `like` broadcast into its own, and as an array even if it is null.
inline part spread(const part& a, const part& like) {
  if (a.all && broadcast(a.recorded_shape(), like.recorded_shape()) == a.recorded_shape()) return a;
  const part never{integer_constant(*like.all.owner, element_type::boolean, 0)};
  return choice(never, like, a.all ? a : number(like, 0));
}

struct pair {
  part re;
  part im{};

  [[nodiscard]] pair whole() const { return {re, spread(im, re)}; }
};

inline pair operator-(const pair& z) { return {-z.re, -z.im}; }
inline pair operator+(const pair& z, const pair& w) { return {z.re + w.re, z.im + w.im}; }
inline pair operator-(const pair& z, const pair& w) { return {z.re - w.re, z.im - w.im}; }
inline pair operator*(const pair& z, const pair& w) {
  return {z.re * w.re - z.im * w.im, z.re * w.im + z.im * w.re};
}
inline pair operator*(const pair& z, double factor) { return z * pair{number(z.re, factor)}; }
inline pair conjugate(const pair& z) { return {z.re, -z.im}; }
inline pair times_i(const pair& z) { return {-z.im, z.re}; }
inline pair over_i(const pair& z) { return {z.im, -z.re}; }
inline part modulus(const pair& z) { return of(operation::hypot, {z.re, z.im}); }

/// The divisor is scaled first, so its square neither overflows nor underflows.
inline pair operator/(const pair& z, const pair& w) {
  if (!w.im.all) return {z.re / w.re, z.im / w.re};
  const part larger = of(operation::fmax, {of(operation::abs, {w.re}), of(operation::abs, {w.im})});
  const part scale =
      decoded_real(op::stop_gradient{}, {larger.all.type(), larger.recorded_shape()}, {larger});
  const pair unit{w.re / scale, w.im / scale};
  return z * conjugate(unit) / pair{w.re * unit.re + w.im * unit.im};
}

/// Whether the imaginary part has no sine. As in C's Annex G, a result then keeps the parts that
/// are 0 or infinite whatever the angle.
inline part has_no_angle(const pair& z) { return is_infinite(z.im) || is_nan(z.im); }

inline pair exponential(const pair& z) {
  const part size = of(operation::exp, {z.re}), is_limit = has_no_angle(z) && is_infinite(z.re);
  return {choice(is_limit, size, size * of(operation::cos, {z.im})),
          choice(is_limit && is_zero(size), size,
                 of(operation::scale, {of(operation::sin, {z.im}), size}))};
}

inline pair exponential_less_one(const pair& z) {
  const part size = of(operation::expm1, {z.re});
  const part dip = number(z.re, 0) - of(operation::square, {of(operation::sin, {z.im * 0.5})}) * 2;
  return {
      choice(has_no_angle(z) && is_infinite(z.re), size, size * of(operation::cos, {z.im}) + dip),
      exponential(z).im};
}

inline pair logarithm(const pair& z) {
  return {of(operation::log, {modulus(z)}), of(operation::atan2, {z.im, z.re})};
}

inline pair logarithm_of_one_plus(const pair& z) {
  const part one = number(z.re, 1);
  const pair far = logarithm({one + z.re, z.im});
  const part near = of(operation::log1p, {z.re * (one + one + z.re) + z.im * z.im}) * 0.5;
  return {choice(of(operation::less, {modulus(z), one * 0.5}), near, far.re), far.im};
}

inline pair root(const pair& z) {
  const part is_left = of(operation::less, {z.re, number(z.re, 0)});
  const part large = of(operation::sqrt, {choice(is_left, -z.re, z.re) * 0.5 + modulus(z) * 0.5});
  const part turned = of(operation::copysign, {large, z.im});
  const part small = choice(is_zero(large), z.im, z.im / choice(is_left, turned, large) * 0.5);
  return {choice(is_left, small, large), choice(is_left, turned, small)};
}

inline pair hyperbolic(operation function, const pair& z) {
  using enum operation;
  const part own = of(function, {z.re});
  const part keeps_own = has_no_angle(z) && (is_zero(own) || is_infinite(z.re));
  if (function == tanh) {
    const part u = of(tan, {z.im});
    const pair found = pair{own, u} / pair{number(own, 1), own * u};
    const part is_real = (keeps_own && is_infinite(z.re)) || (is_nan(z.re) && is_zero(z.im));
    return {choice(keeps_own, own, found.re),
            choice(is_real, of(copysign, {number(own, 0), z.im}), found.im)};
  }
  const part other = of(function == sinh ? cosh : sinh, {z.re});
  return {choice(keeps_own, own, own * of(cos, {z.im})),
          choice(has_no_angle(z) && is_zero(other), other, of(scale, {of(sin, {z.im}), other}))};
}

/// Kahan's formulas, which keep their digits and the sides of their cuts.
inline pair finite_inverse(operation function, const pair& z) {
  using enum operation;
  const pair one{number(z.re, 1)};
  if (function == atanh) return (logarithm_of_one_plus(z) - logarithm_of_one_plus(-z)) * 0.5;
  const pair above = root(one + z), below = root(function == acosh ? z - one : one - z);
  const pair both = conjugate(below) * above;
  if (function == acosh) return {of(asinh, {both.re}), of(atan2, {below.im, above.re}) * 2};
  if (function == acos) return {of(atan2, {below.re, above.re}) * 2, -of(asinh, {both.im})};
  return {of(atan2, {z.re, (below * above).re}), of(asinh, {both.im})};
}

/// The limits of those functions at infinity, and what is known of them at 0 + NaN i.
inline pair limit_of_inverse(operation function, const pair& z) {
  using enum operation;
  const part right_angle = number(z.re, std::numbers::pi / 2), height = of(abs, {z.im});
  const auto signed_as_im = [&](const part& x) { return of(copysign, {x, z.im}); };
  if (function == atanh) {
    return {of(copysign, {number(z.re, 0), z.re}),
            choice(is_nan(z.im), z.im, signed_as_im(right_angle))};
  }
  if (function == asin)
    return {choice(is_zero(z.re), z.re, of(atan2, {z.re, height})), signed_as_im(modulus(z))};
  const part angle = choice(is_zero(z.re), right_angle, of(atan2, {height, z.re}));
  return function == acos ? pair{angle, -signed_as_im(modulus(z))}
                          : pair{modulus(z), signed_as_im(angle)};
}

inline pair inverse(operation function, const pair& z) {
  const part is_limit = is_infinite(z.re) || is_infinite(z.im) || (is_zero(z.re) && is_nan(z.im));
  const pair limit = limit_of_inverse(function, z), found = finite_inverse(function, z);
  return {choice(is_limit, limit.re, found.re), choice(is_limit, limit.im, found.im)};
}

inline pair power(const pair& z, const pair& w) {
  const pair found = exponential((w * logarithm(z)).whole());
  const part is_one = is_zero(modulus(w.whole()));
  const part is_origin = is_zero(modulus(z));
  const part vanishes =
      of(operation::logical_and, {is_origin, of(operation::less, {number(w.re, 0), w.re})});
  const part zero = number(z.re, 0);
  return {choice(is_one, number(z.re, 1), choice(vanishes, zero, found.re)),
          choice(of(operation::logical_or, {is_one, vanishes}), zero, found.im)};
}

/// A function of one argument, both of whose parts are arrays.
inline pair function_of(operation function, const pair& z) {
  using enum operation;
  const pair one{number(z.re, 1)};
  const auto both_parts = [&](operation join) {
    return pair{of(join, {of(function, {z.re}), of(function, {z.im})})};
  };
  // clang-format off
  switch (function) {
    case abs:        return {modulus(z)};
    case square:     return {(z.re - z.im) * (z.re + z.im), z.re * z.im * 2};
    case reciprocal: return one / z;
    case sqrt:       return root(z);
    case rsqrt:      return one / root(z);
    case exp:        return exponential(z);
    case exp2:       return exponential(z * std::numbers::ln2);
    case expm1:      return exponential_less_one(z);
    case log:        return logarithm(z);
    case log2:       return logarithm(z) * std::numbers::log2e;
    case log10:      return logarithm(z) * std::numbers::log10e;
    case log1p:      return logarithm_of_one_plus(z);
    case sin:        return over_i(hyperbolic(sinh, times_i(z)));
    case cos:        return hyperbolic(cosh, times_i(z));
    case tan:        return over_i(hyperbolic(tanh, times_i(z)));
    case asinh:      return over_i(inverse(asin, times_i(z)));
    case atan:       return over_i(inverse(atanh, times_i(z)));
    case isfinite:   return both_parts(logical_and);
    case isnan: case isinf:                       return both_parts(logical_or);
    case sinh: case cosh: case tanh:              return hyperbolic(function, z);
    case asin: case acos: case acosh: case atanh: return inverse(function, z);
    default: throw error(std::string(row_of(function).name) + " takes no complex numbers.");
  }
  // clang-format on
}

/// The result's real part has its whole shape. That of a real function is the result.
inline pair applied(operation function, const list<pair>& x) {
  using enum operation;
  const pair &z = x[function == select ? 1 : 0], &w = x.back();
  if (function == add) return z + w;
  if (function == subtract) return z - w;
  if (function == multiply) return z * w;
  if (function == divide) return z / w;
  if (function == negate) return -z;
  if (function == pow) return power(z.whole(), w);
  if (function == select)
    return {choice(x[0].re, z.re, w.re), choice(x[0].re, z.whole().im, w.whole().im)};
  if (function != equal && function != not_equal) return function_of(function, z.whole());
  return {of(function == equal ? logical_and : logical_or,
             {of(function, {z.re, w.re}), of(function, {z.whole().im, w.whole().im})})};
}

}  // namespace sinew::detail::complex_math
