// The rules of arithmetic on single elements, with a bound on what rounding may do.
#pragma once

#include <algorithm>
#include <limits>
#include <stdexcept>

#include "property/program.hpp"

namespace sinew::test {

/// Finite results past this are given up, since another order of work might overflow.
inline constexpr real largest_followed = 1e30L;

/// Calls `use` with a value of the C++ type for `type`.
template <class Use>
auto with_type(element_type type, Use&& use) {
  using enum element_type;
  if (type == boolean) return use(bool{});
  if (type == i8) return use(std::int8_t{});
  if (type == u8) return use(std::uint8_t{});
  if (type == i16) return use(std::int16_t{});
  if (type == u16) return use(std::uint16_t{});
  if (type == i32) return use(std::int32_t{});
  if (type == u32) return use(std::uint32_t{});
  if (type == i64) return use(std::int64_t{});
  if (type == u64) return use(std::uint64_t{});
  return type == f32 ? use(float{}) : use(double{});
}

inline real epsilon_of(element_type type) {
  return type == element_type::f32 ? 0x1p-23L : 0x1p-52L;
}

inline std::uint64_t bits_of(real whole) {
  return whole < 0 ? static_cast<std::uint64_t>(static_cast<std::int64_t>(whole))
                   : static_cast<std::uint64_t>(whole);
}

inline real wrapped(std::uint64_t bits, element_type type) {
  return with_type(type, [&]<class T>(T) { return static_cast<real>(static_cast<T>(bits)); });
}

inline real saturated(real value, element_type type) {
  if (std::isnan(value)) return 0;
  return with_type(type, [&]<class T>(T) {
    using limits = std::numeric_limits<T>;
    return std::clamp(std::trunc(value), static_cast<real>(limits::lowest()),
                      static_cast<real>(limits::max()));
  });
}

/// `exact` in a floating type. An exact result has no slack, unless its function is `ulps` off.
inline cell rounded(cell exact, element_type type, real ulps = 0) {
  if (!std::isfinite(exact.value)) return exact.slack == 0 ? exact : cell::unknown();
  const real size = std::abs(exact.value) + exact.slack;
  if (!(size < largest_followed)) return cell::unknown();
  const real nearest = type == element_type::f32 ? real{static_cast<float>(exact.value)}
                                                 : real{static_cast<double>(exact.value)};
  if (nearest == exact.value && exact.slack == 0 && ulps == 0) return exact;
  return {nearest, exact.slack + (1 + ulps) * epsilon_of(type) * size + 1 / largest_followed};
}

/// `f(a, b)`, with the most that it changes at the ends of their slack.
template <class Function>
cell spread(cell a, cell b, Function&& f) {
  if (!a.known() || !b.known()) return cell::unknown();
  cell result{f(a.value, b.value)};
  if (a.slack == 0 && b.slack == 0) return result;
  for (const real x : {a.value - a.slack, a.value + a.slack}) {
    for (const real y : {b.value - b.slack, b.value + b.slack}) {
      const real other = f(x, y);
      if (other == result.value || (std::isnan(other) && std::isnan(result.value))) continue;
      if (!std::isfinite(other - result.value)) return cell::unknown();
      result.slack = std::max(result.slack, std::abs(other - result.value));
    }
  }
  return result;
}

inline cell decided(cell result) { return result.slack == 0 ? result : cell::unknown(); }

inline bool may_be_equal(cell a, cell b) {
  return a.value == b.value || std::abs(a.value - b.value) <= a.slack + b.slack;
}

inline cell compared(operation op, cell a, cell b) {
  const bool exact = a.slack == 0 && b.slack == 0;
  if (!a.known() || !b.known() || (!exact && may_be_equal(a, b))) return cell::unknown();
  const real x = a.value;
  const real y = b.value;
  using enum operation;
  const bool holds = op == equal        ? x == y
                     : op == not_equal  ? x != y
                     : op == less       ? x < y
                     : op == less_equal ? x <= y
                     : op == greater    ? x > y
                                        : x >= y;
  return {holds ? 1.0L : 0.0L};
}

inline cell converted(cell x, element_type from, element_type to) {
  if (from == to || !x.known()) return x;
  if (to == element_type::boolean) return compared(operation::not_equal, x, {});
  if (detail::is_floating(to)) return rounded(x, to);
  if (!detail::is_floating(from)) return {wrapped(bits_of(x.value), to)};
  return decided(spread(x, {}, [&](real value, real) { return saturated(value, to); }));
}

inline std::uint64_t random_word(std::uint64_t seed, std::uint64_t position) {
  constexpr std::uint64_t golden = 0x9e3779b97f4a7c15U;
  const auto mix = [](std::uint64_t z) {
    z = (z ^ z >> 30U) * 0xbf58476d1ce4e5b9U;
    z = (z ^ z >> 27U) * 0x94d049bb133111ebU;
    return z ^ z >> 31U;
  };
  const std::uint64_t key = mix(seed + golden);
  return mix((key + position * golden) ^ std::rotr(key, 17));
}

/// The bits of `op` on two integers, before they wrap to `type`.
inline std::uint64_t integer_bits(operation op, real a, real b, element_type type) {
  const std::uint64_t x = bits_of(a);
  const std::uint64_t y = bits_of(b);
  const std::uint64_t places = y % (8 * static_cast<std::uint64_t>(detail::bytes_of(type)));
  // clang-format off
  switch (op) {
    using enum operation;
    case add: return x + y;
    case subtract: return x - y;
    case multiply: return x * y;
    case divide: return b == 0 ? 0 : bits_of((a - std::fmod(a, b)) / b);
    case modulo: return b == 0 ? 0 : bits_of(std::fmod(a, b));
    case bit_and: case logical_and: return x & y;
    case bit_or: case logical_or: return x | y;
    case bit_xor: return x ^ y;
    case bit_not: return ~x;
    case logical_not: return x ^ 1U;
    case shift_left: return x << places;
    case shift_right: return a < 0 ? ~(~x >> places) : x >> places;
    case negate: return -x;
    case abs: return a < 0 ? -x : x;
    case square: return x * x;
    case minimum: return a < b ? x : y;
    case maximum: return a > b ? x : y;
    case random_word: return test::random_word(x, y);
    default: throw std::logic_error("the host has no such integer operation");
  }
  // clang-format on
}

inline real floating_value(operation op, real a, real b) {
  // clang-format off
  switch (op) {
    using enum operation;
    case add: return a + b;
    case subtract: return a - b;
    case multiply: return a * b;
    case divide: return a / b;
    case negate: return -a;
    case abs: return std::abs(a);
    case square: return a * a;
    case minimum: return std::isnan(a) || a < b ? a : b;
    case maximum: return std::isnan(a) || a > b ? a : b;
    case floor: return std::floor(a);
    case sqrt: return std::sqrt(a);
    case exp: return std::exp(std::isfinite(a) ? std::min(a, real{1000}) : a);
    case log: return std::log(a);
    case tanh: return std::tanh(a);
    default: throw std::logic_error("the host has no such floating operation");
  }
  // clang-format on
}

/// `op` on operands of `type`. An operation of one operand ignores `b`.
inline cell applied(operation op, element_type type, cell a, cell b) {
  if (detail::gives_bool(op)) return compared(op, a, b);
  if (!a.known() || !b.known()) return cell::unknown();
  if (!detail::is_floating(type)) return {wrapped(integer_bits(op, a.value, b.value, type), type)};
  // The sign of a zero is not followed.
  if (op == operation::divide && may_be_equal(b, {})) return cell::unknown();
  constexpr real function_ulps = 5;
  return rounded(spread(a, b, [&](real x, real y) { return floating_value(op, x, y); }), type,
                 detail::row_of(op).rule == detail::type_rule::inexact ? function_ulps : 0);
}

}  // namespace sinew::test
