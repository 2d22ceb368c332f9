// Type rules. The builder calls them at run time, and the templates of expr/ at compile time.
#pragma once

#include <algorithm>
#include <span>

#include "sinew/base/element_type.hpp"
#include "sinew/base/operation.hpp"
#include "sinew/base/reducer_kind.hpp"

namespace sinew::detail {

/// C++'s integer promotion. A half float becomes a `float`.
constexpr element_type promoted_type(element_type type) {
  return bytes_of(widened(type)) < 4 ? element_type::i32 : widened(type);
}

/// As `std::common_type`. From `i32` on, the enumerators are in the order of C++'s conversions.
constexpr element_type common_type(element_type a, element_type b) {
  if (is_complex(a) || is_complex(b)) return std::max(complex_type(a), complex_type(b));
  return a == b ? a : std::max(promoted_type(a), promoted_type(b));
}

/// The type of a mean, an exponential and their kin.
constexpr element_type real_type(element_type type) {
  return is_floating(part_type(type)) ? type : element_type::f32;
}

/// The type of a sum or a product.
constexpr element_type total_type(element_type type) {
  return is_floating(widened(part_type(type))) ? widened(type) : element_type::i64;
}

/// The type that an elementwise operation converts its operands to. A selection's condition is
/// left out, since it stays `bool`.
constexpr element_type working_type(type_rule rule, std::span<const element_type> operands) {
  using enum type_rule;
  if (rule == selection) operands = operands.subspan(1);
  element_type all = operands[0];
  for (const element_type each : operands) all = common_type(all, each);
  if (rule == logical) return element_type::boolean;
  if (rule == exact || rule == inexact || rule == predicate) return real_type(all);
  if (rule == shift) return promoted_type(operands[0]);
  if (rule == common || rule == selection) return all;
  return rule == bitwise && all == element_type::boolean ? all : promoted_type(all);
}

/// Whether graph/complex_math.hpp has a formula for `function`.
constexpr bool takes_complex(operation function) {
  using enum operation;
  return std::ranges::count(
             std::array{add,   subtract, multiply,   divide,  negate, equal, not_equal, select,
                        abs,   square,   reciprocal, pow,     sqrt,   rsqrt, exp,       exp2,
                        expm1, log,      log2,       log10,   log1p,  sin,   cos,       tan,
                        sinh,  cosh,     tanh,       asin,    acos,   atan,  asinh,     acosh,
                        atanh, isnan,    isinf,      isfinite},
             function) > 0;
}

/// The type of an elementwise operation's result, if it works in `type`.
constexpr element_type result_type(operation function, element_type type) {
  return gives_bool(function)         ? element_type::boolean
         : function == operation::abs ? part_type(type)
                                      : type;
}

/// The type that a reduction converts its elements to. A sum counts `bool`s as they are.
constexpr element_type accumulator_type(reducer_kind kind, element_type source) {
  using enum reducer_kind;
  if (kind == sum) return source == element_type::boolean ? source : total_type(source);
  if (kind == product) return total_type(source);
  const bool real = kind == mean || kind == variance || kind == norm || kind == logsumexp;
  return real ? real_type(source) : source;
}

/// The type of a reduction's values.
constexpr element_type reduced_type(reducer_kind kind, element_type source) {
  return kind == reducer_kind::sum ? total_type(source) : accumulator_type(kind, source);
}

}  // namespace sinew::detail
