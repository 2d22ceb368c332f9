// Signs, and the functions of exponentials that must be written with care not to overflow.
#pragma once

#include <numbers>

#include "sinew/expr/keepdims.hpp"

namespace sinew {
namespace detail {

/// `e` less its greatest element along `Axis`, for a function that such a shift does not change.
template <int Axis, class E>
auto below_top(E&& e) {
  const auto x = promoted_to<real_t<E>>(std::forward<E>(e));
  return x - stop_gradient(max<Axis>(x, keepdims));
}

}  // namespace detail

/// -1, 0 or 1. It is NaN of NaN.
template <expression E>
auto sign(E&& e) {
  const auto x = detail::as_node(std::forward<E>(e));
  return where(x > 0, 1, where(x < 0, -1, stop_gradient(x)));
}

/// 1 / (1 + exp(-e))
template <expression E>
auto sigmoid(E&& e) {
  return 1 / (1 + exp(-detail::promoted_to<detail::real_t<E>>(std::forward<E>(e))));
}

/// log(exp(a) + exp(b)), without overflow.
template <class A, class B>
requires detail::array_operands<A, B>
auto logaddexp(const A& a, const B& b) {
  using T = detail::real_t<decltype(a + b)>;
  const auto x = detail::promoted_to<T>(detail::operand_as<T>(a));
  const auto y = detail::promoted_to<T>(detail::operand_as<T>(b));
  const auto high = maximum(x, y);
  // Equal infinities have no difference. At a tie, `high` and `minimum` follow different operands.
  return high + log1p(exp(where(x == y && isinf(x), 0, minimum(y, x) - high)));
}

/// exp(e) over its sum along `Axis`, without overflow.
template <int Axis = -1, expression E>
auto softmax(E&& e) {
  const auto weights = exp(detail::below_top<Axis>(std::forward<E>(e)));
  return weights / sum<Axis>(weights, keepdims);
}

/// The logarithm of `softmax<Axis>(e)`, without overflow or underflow.
template <int Axis = -1, expression E>
auto log_softmax(E&& e) {
  const auto x = detail::below_top<Axis>(std::forward<E>(e));
  return x - log(sum<Axis>(exp(x), keepdims));
}

}  // namespace sinew
