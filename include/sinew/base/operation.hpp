// Every elementwise operation, defined once: its name, its type rule and its OpenCL spelling.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

// A row is X(name, operands, type rule, floating spelling, signed spelling, unsigned spelling).
// In a spelling, $0 to $2 are the operands, $T is their type at the statement's vector width and
// $U is the unsigned type of that size. An empty spelling repeats the one before it. A spelling
// that calls a helper is written `spelling(pattern, the helper's source)`. Signed arithmetic goes
// through $U, where overflow wraps, and avoids `abs`, which PoCL assumes never to overflow.
// clang-format off
#define SINEW_OPERATORS(X)                                                                        \
  X(add,           +,  arithmetic, "$0 + $1", "as_$T(as_$U($0) + as_$U($1))", "$0 + $1")          \
  X(subtract,      -,  arithmetic, "$0 - $1", "as_$T(as_$U($0) - as_$U($1))", "$0 - $1")          \
  X(multiply,      *,  arithmetic, "$0 * $1", "as_$T(as_$U($0) * as_$U($1))", "$0 * $1")          \
  X(divide,        /,  arithmetic, "$0 / $1", spelling("divide_$T($0, $1)", helper::divide), "")  \
  X(modulo,        %,  arithmetic, "fmod($0, $1)",                                                \
                                   spelling("modulo_$T($0, $1)", helper::modulo), "")             \
  X(bit_and,       &,  bitwise,    "$0 & $1", "", "")                                             \
  X(bit_or,        |,  bitwise,    "$0 | $1", "", "")                                             \
  X(bit_xor,       ^,  bitwise,    "$0 ^ $1", "", "")                                             \
  X(shift_left,    <<, shift,      "", "as_$T(as_$U($0) << as_$U($1))", "$0 << $1")               \
  X(shift_right,   >>, shift,      "$0 >> $1", "", "")                                            \
  X(equal,         ==, comparison, "$0 == $1", "", "")                                            \
  X(not_equal,     !=, comparison, "$0 != $1", "", "")                                            \
  X(less,          <,  comparison, "$0 < $1", "", "")                                             \
  X(less_equal,    <=, comparison, "$0 <= $1", "", "")                                            \
  X(greater,       >,  comparison, "$0 > $1", "", "")                                             \
  X(greater_equal, >=, comparison, "$0 >= $1", "", "")                                            \
  X(logical_and,   &&, logical,    "$0 & $1", "", "")                                             \
  X(logical_or,    ||, logical,    "$0 | $1", "", "")

// Operations that users call by the row's name.
#define SINEW_FUNCTIONS(X)                                                                        \
  X(abs,       1, arithmetic, "fabs($0)", "$0 < ($T)(0) ? as_$T(-as_$U($0)) : $0", "$0")          \
  X(square,    1, arithmetic, "$0 * $0", "as_$T(as_$U($0) * as_$U($0))", "$0 * $0")               \
  X(pow,       2, power,      "pow($0, $1)", spelling("power_$T($0, $1)", helper::power), "")     \
  X(minimum,   2, common,     "$0 < $1 || $0 != $0 ? $0 : $1", "min($0, $1)", "")                 \
  X(maximum,   2, common,     "$0 > $1 || $0 != $0 ? $0 : $1", "max($0, $1)", "")                 \
  X(nearbyint, 1, exact,      "rint($0)", "", "")                                                 \
  X(reciprocal, 1, inexact,   "($T)(1) / $0", "", "")                                             \
  SINEW_BUILTINS_1(X, exact, fabs, sqrt, floor, ceil, trunc)                                      \
  SINEW_BUILTINS_1(X, inexact, exp, exp2, expm1, cbrt, rsqrt)                                     \
  SINEW_BUILTINS_1(X, inexact, log, log2, log10, log1p, logb)                                     \
  SINEW_BUILTINS_1(X, inexact, sin, cos, tan, asin, acos)                                         \
  SINEW_BUILTINS_1(X, inexact, atan, sinh, cosh, tanh, asinh)                                     \
  SINEW_BUILTINS_1(X, inexact, acosh, atanh, erf, erfc, tgamma)                                   \
  SINEW_BUILTINS_1(X, predicate, isnan, isinf, isfinite, isnormal, signbit)                       \
  X(lgamma,    1, inexact,    "lgamma($0)", "", "")                                               \
  X(round,     1, exact,      "round($0)", "", "")                                                \
  X(rint,      1, exact,      "rint($0)", "", "")                                                 \
  X(atan2,     2, inexact,    "atan2($0, $1)", "", "")                                            \
  X(hypot,     2, inexact,    "hypot($0, $1)", "", "")                                            \
  X(fmod,      2, exact,      "fmod($0, $1)", "", "")                                             \
  X(remainder, 2, exact,      "remainder($0, $1)", "", "")                                        \
  X(fmin,      2, exact,      "fmin($0, $1)", "", "")                                             \
  X(fmax,      2, exact,      "fmax($0, $1)", "", "")                                             \
  X(fdim,      2, exact,      "fdim($0, $1)", "", "")                                             \
  X(copysign,  2, exact,      "copysign($0, $1)", "", "")                                         \
  X(nextafter, 2, exact,      "nextafter($0, $1)", "", "")                                        \
  X(fma,       3, exact,      "fma($0, $1, $2)", "", "")

// Operations that other code spells for users, or that only the library uses.
#define SINEW_PRIMITIVES(X)                                                                       \
  X(negate,      1, arithmetic, "-$0", "as_$T(-as_$U($0))", "-$0")                                \
  X(bit_not,     1, arithmetic, "~$0", "", "")                                                    \
  X(logical_not, 1, logical,    "!$0", "", "")                                                    \
  X(select,      3, selection,  "$0 ? $1 : $2", "", "")                                           \
  X(between,     3, comparison, "$0 >= $1 && $0 <= $2", "", "") /* of integers */                 \
  X(ldexp,       2, exact,      "ldexp($0, convert_$I_sat($1))", "", "")                          \
  X(scale,       2, exact,      "$0 == ($T)(0) ? $0 : $0 * $1", "", "") /* 0 times NaN is 0 */    \
  X(cospi,       1, inexact,    "cospi($0)", "", "")                                              \
  X(quick_exp2,  1, exact,      spelling("quick_exp2_$T($0)", helper::quick_exp2), "", "")        \
  X(normal_sqrt, 1, exact,      "sqrt($0)", "", "") /* of NaN, or finite and over 2^-100 */       \
  X(round_to_tf32, 1, exact,    spelling("round_to_tf32_$T($0)", helper::round_to_tf32), "", "")  \
  X(high_product, 2, arithmetic, "mul_hi($0, $1)", "", "")                                        \
  X(random_word, 2, arithmetic, spelling("random_$T($0, $1)", helper::random), "", "")

#define SINEW_BUILTINS_1(X, rule, a, b, c, d, e)                                                  \
  X(a, 1, rule, #a "($0)", "", "") X(b, 1, rule, #b "($0)", "", "")                               \
  X(c, 1, rule, #c "($0)", "", "") X(d, 1, rule, #d "($0)", "", "")                               \
  X(e, 1, rule, #e "($0)", "", "")
// clang-format on

namespace sinew::detail {

/// The OpenCL C sources of the helpers that the rows name. A kernel gets one copy of a helper for
/// each $T at which it calls it. In a helper, $A is `any` for a vector and nothing for a scalar.
namespace helper {
// clang-format off
inline constexpr const char* divide =
#include "sinew/divide.cl"
    ;
inline constexpr const char* modulo =
#include "sinew/modulo.cl"
    ;
inline constexpr const char* power =
#include "sinew/power.cl"
    ;
inline constexpr const char* quick_exp2 =
#include "sinew/quick_exp2.cl"
    ;
inline constexpr const char* random =
#include "sinew/random.cl"
    ;
inline constexpr const char* round_to_tf32 =
#include "sinew/round_to_tf32.cl"
    ;
// clang-format on
}  // namespace helper

/// An OpenCL C expression with placeholders, and the source of the helper that it calls, if any.
struct spelling {
  const char* pattern;
  const char* helper;

  constexpr spelling(const char* text, const char* source = nullptr)  // NOLINT(*-explicit-*)
      : pattern(text), helper(source) {}
};

/// What an operation's operands are converted to, and what it gives.
enum class type_rule : std::uint8_t {
  arithmetic,  ///< C++'s usual arithmetic conversions
  power,       ///< as `arithmetic`; floating results are inexact
  bitwise,     ///< as `arithmetic`, but two `bool`s stay `bool`
  shift,       ///< the promoted left operand
  comparison,  ///< compares as `arithmetic`, gives `bool`
  logical,     ///< `bool` in and out
  common,      ///< the common type, without promotion
  selection,   ///< a `bool`, then two operands as `common`
  exact,       ///< floating, and the same on every device
  inexact,     ///< floating, to the device's own rounding
  predicate,   ///< tests a floating number, gives `bool`
};

#define SINEW_NAME(name, ...) name,
enum class operation : std::uint8_t {
  SINEW_OPERATORS(SINEW_NAME) SINEW_FUNCTIONS(SINEW_NAME) SINEW_PRIMITIVES(SINEW_NAME)
};
#undef SINEW_NAME

struct operation_row {
  const char* name;
  int operands;
  type_rule rule;
  std::array<spelling, 3> spellings;
};

#define SINEW_OPERATOR_ROW(name, symbol, rule, ...) \
  operation_row{"operator" #symbol, 2, type_rule::rule, {__VA_ARGS__}},
#define SINEW_ROW(name, operands, rule, ...) \
  operation_row{#name, operands, type_rule::rule, {__VA_ARGS__}},
inline constexpr std::array operation_table{
    SINEW_OPERATORS(SINEW_OPERATOR_ROW) SINEW_FUNCTIONS(SINEW_ROW) SINEW_PRIMITIVES(SINEW_ROW)};
#undef SINEW_OPERATOR_ROW
#undef SINEW_ROW

constexpr const operation_row& row_of(operation op) {
  return operation_table[static_cast<std::size_t>(op)];
}

constexpr bool gives_bool(operation op) {
  const type_rule rule = row_of(op).rule;
  return rule == type_rule::comparison || rule == type_rule::predicate;
}

}  // namespace sinew::detail
