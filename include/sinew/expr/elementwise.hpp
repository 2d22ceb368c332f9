// Elementwise operations: operators, <cmath>'s functions and choices, all with broadcasting.
#pragma once

#include <limits>

#include "sinew/base/operation.hpp"
#include "sinew/expr/erased.hpp"

namespace sinew {
namespace detail {

/// A plain floating number is weak: it counts as `float`, so it never widens an array.
template <class E>
using strong_t =
    std::conditional_t<std::is_floating_point_v<std::remove_cvref_t<E>>, float, value_t<E>>;

template <class T>
using promoted_t = decltype(+std::declval<T>());
template <class T>
using floating_t = std::conditional_t<std::is_floating_point_v<T>, T, float>;

/// The type that an operation under `Rule` works in.
template <type_rule Rule, class First, class... Rest>
constexpr auto working_type() {
  using enum type_rule;
  using all = std::common_type_t<First, Rest...>;
  if constexpr (Rule == logical || (Rule == bitwise && std::is_same_v<all, bool>)) {
    return bool{};
  } else if constexpr (Rule == selection) {
    return std::common_type_t<Rest...>{};
  } else if constexpr (Rule == common) {
    return all{};
  } else if constexpr (Rule == exact || Rule == inexact || Rule == predicate) {
    return floating_t<all>{};
  } else {
    static_assert(std::is_integral_v<all> || (Rule != bitwise && Rule != shift),
                  "bit operations take integers: use cast<int>(e) first");
    return promoted_t<std::conditional_t<Rule == shift, First, all>>{};
  }
}

/// A number as `T`, by the rules of a conversion on the device.
template <class T, class From>
constexpr T converted(From value) {
  if constexpr (std::is_floating_point_v<From> && std::is_integral_v<T> &&
                !std::is_same_v<T, bool>) {
    using limits = std::numeric_limits<T>;
    if (value >= static_cast<From>(limits::max())) return limits::max();
    if (value > static_cast<From>(limits::min())) return static_cast<T>(value);
    return value <= static_cast<From>(limits::min()) ? limits::min() : T{};
  } else {
    return static_cast<T>(value);
  }
}

/// `e` as a node; a plain number becomes a `T`.
template <class T, class E>
auto operand_as(E&& e) {
  if constexpr (plain_number<E>) {
    return number_node<T>(converted<T>(e));
  } else {
    return as_node(std::forward<E>(e));
  }
}

template <class... E>
constexpr extents broadcast_all() {
  extents all;
  ((all = broadcast(all, static_shape_v<E>)), ...);
  return all;
}

template <operation Op, class... E>
auto elementwise(E&&... operands) {
  using work = decltype(working_type<row_of(Op).rule, strong_t<E>...>());
  constexpr extents all = broadcast_all<E...>();
  static_assert(is_valid(all), "the static extents of these operands do not broadcast");
  extents shape = [](const auto& first, const auto&...) { return shape_of(first); }(operands...);
  (broadcast_into(shape, shape_of(operands).view(), row_of(Op).name), ...);
  return make_node<node_kind::map, std::conditional_t<gives_bool(Op), bool, work>, all>(
      shape, parameters(Op, type_of<work>), operand_as<work>(std::forward<E>(operands))...);
}

/// Operands of which at least one is an array.
template <class... E>
concept array_operands = (operand<E> && ...) && (expression<E> || ...);

}  // namespace detail

// NOLINTBEGIN(bugprone-macro-parentheses)
#define SINEW_DEFINE_OPERATOR(name, symbol, ...)                                                 \
  template <class A, class B>                                                                    \
  requires detail::array_operands<A, B>                                                          \
  auto operator symbol(A&& a, B&& b) {                                                           \
    return detail::elementwise<detail::operation::name>(std::forward<A>(a), std::forward<B>(b)); \
  }
#define SINEW_DEFINE_FUNCTION(name, operands, ...)                                         \
  template <class... E>                                                                    \
  requires(sizeof...(E) == operands && detail::array_operands<E...>) auto name(E&&... e) { \
    return detail::elementwise<detail::operation::name>(std::forward<E>(e)...);            \
  }
// NOLINTEND(bugprone-macro-parentheses)

/// Every binary operator of C++, and the functions that base/operation.hpp lists.
SINEW_OPERATORS(SINEW_DEFINE_OPERATOR)
SINEW_FUNCTIONS(SINEW_DEFINE_FUNCTION)
#undef SINEW_DEFINE_OPERATOR
#undef SINEW_DEFINE_FUNCTION

/// `e` with its elements converted to `T`.
template <element T, expression E>
auto cast(E&& e) {
  const detail::extents shape = detail::shape_of(e);
  return detail::make_node<detail::node_kind::cast, T, detail::static_shape_v<E>>(
      shape, {}, detail::as_node(std::forward<E>(e)));
}

template <expression E>
auto operator+(E&& e) {
  return cast<detail::promoted_t<detail::value_t<E>>>(std::forward<E>(e));
}

template <expression E>
auto operator-(E&& e) {
  return detail::elementwise<detail::operation::negate>(std::forward<E>(e));
}

template <expression E>
auto operator!(E&& e) {
  return detail::elementwise<detail::operation::logical_not>(std::forward<E>(e));
}

/// Flips each bit; of `bool`, it is `!e`.
template <expression E>
auto operator~(E&& e) {
  static_assert(std::is_integral_v<detail::value_t<E>>,
                "bit operations take integers: use cast<int>(e) first");
  constexpr bool is_bool = std::is_same_v<detail::value_t<E>, bool>;
  return detail::elementwise < is_bool ? detail::operation::logical_not
                                       : detail::operation::bit_not > (std::forward<E>(e));
}

/// `a` times 2 to the power `b`.
template <class A, detail::integer_operand B>
requires detail::array_operands<A, B>
auto ldexp(A&& a, B&& b) {
  return detail::elementwise<detail::operation::ldexp>(std::forward<A>(a), std::forward<B>(b));
}

/// `a` where `condition` holds, and `b` elsewhere.
template <class C, class A, class B>
requires detail::array_operands<C, A, B>
auto conditional(C&& condition, A&& a, B&& b) {
  return detail::elementwise<detail::operation::select>(
      detail::operand_as<bool>(std::forward<C>(condition)), std::forward<A>(a), std::forward<B>(b));
}

/// Another name for `conditional`.
template <class C, class A, class B>
requires detail::array_operands<C, A, B>
auto where(C&& condition, A&& a, B&& b) {
  return conditional(std::forward<C>(condition), std::forward<A>(a), std::forward<B>(b));
}

/// `e` held within [low, high].
template <expression E, operand Low, operand High>
auto clamp(E&& e, Low&& low, High&& high) {
  return minimum(maximum(std::forward<E>(e), std::forward<Low>(low)), std::forward<High>(high));
}

}  // namespace sinew
