// Elementwise operations: operators, <cmath>'s functions and choices, all with broadcasting.
#pragma once

#include "sinew/base/operation.hpp"
#include "sinew/expr/erased.hpp"
#include "sinew/expr/intervals.hpp"
#include "sinew/expr/math_mode.hpp"

namespace sinew {
namespace detail {

template <class... E>
constexpr extents broadcast_all() {
  extents all;
  ((all = broadcast(all, static_shape_v<E>)), ...);
  return all;
}

template <operation Op, class... E>
auto elementwise(E&&... operands) {
  using work = decltype(working_value<row_of(Op).rule, operand_t<E>...>());
  constexpr element_type ruled =
      working_type(row_of(Op).rule,
                   std::array{type_of<std::conditional_t<plain_number<E>, work, operand_t<E>>>...});
  static_assert(!is_complex_number<work> || takes_complex(Op),
                "this operation takes no complex numbers: apply it to real(e), imag(e) or abs(e)");
  constexpr extents all = broadcast_all<E...>();
  static_assert(is_valid(all), "the static extents of these operands do not broadcast");
  extents shape = [](const auto& first, const auto&...) {
    return open_shape_of(first);
  }(operands...);
  (broadcast_into(shape, open_shape_of(operands).view(), row_of(Op).name), ...);
  return make_node<
      cpp_type<result_type(Op, type_of<work>), std::conditional_t<gives_bool(Op), bool, work>>,
      all>(op::map{Op, current_math.fast}, shape,
           operand_for<work, ruled>(std::forward<E>(operands))...);
}

/// A binary operator. Integers are compared with a plain floating number exactly.
template <operation Op, class A, class B>
auto binary(A&& a, B&& b) {
  constexpr bool compares = row_of(Op).rule == type_rule::comparison;
  if constexpr (compares && integers_and_real<B, A>) {
    return binary<mirrored(Op)>(std::forward<B>(b), a);
  } else if constexpr (compares && integers_and_real<A, B>) {
    const auto range = integers_where<promoted_t<value_t<A>>>(Op, b);
    auto inside = elementwise<operation::between>(std::forward<A>(a), range.low, range.high);
    if constexpr (Op == operation::not_equal) {
      return elementwise<operation::logical_not>(std::move(inside));
    } else {
      return inside;
    }
  } else {
    return elementwise<Op>(std::forward<A>(a), std::forward<B>(b));
  }
}

/// Operands of which at least one is an array.
template <class... E>
concept array_operands = (operand<E> && ...) && (expression<E> || ...);

}  // namespace detail

// NOLINTBEGIN(bugprone-macro-parentheses)
#define SINEW_DEFINE_OPERATOR(name, symbol, ...)                                            \
  template <class A, class B>                                                               \
  requires detail::array_operands<A, B>                                                     \
  auto operator symbol(A&& a, B&& b) {                                                      \
    return detail::binary<detail::operation::name>(std::forward<A>(a), std::forward<B>(b)); \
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

/// `e` with its elements converted to `T`. What `cast<float>` gives is never weak.
template <element T, expression E>
auto cast(E&& e) {
  detail::require_conversion<T, detail::value_t<E>>();
  const detail::extents shape = detail::open_shape_of(e);
  return detail::make_node<T, detail::static_shape_v<E>>(detail::op::cast{}, shape,
                                                         detail::as_node(std::forward<E>(e)));
}

/// The same values as `e`, which a gradient takes to be constant.
template <expression E>
auto stop_gradient(E&& e) {
  const detail::extents shape = detail::open_shape_of(e);
  return detail::make_node<detail::value_t<E>, detail::static_shape_v<E>>(
      detail::op::stop_gradient{}, shape, detail::as_node(std::forward<E>(e)));
}

template <expression E>
auto operator+(E&& e) {
  return detail::promoted_to<detail::promoted_t<detail::value_t<E>>>(std::forward<E>(e));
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
