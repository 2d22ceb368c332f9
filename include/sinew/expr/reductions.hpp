// Reductions: `sum(e)` over everything, `sum<1>(e)` or `sum<1, 2>(e)` along axes.
#pragma once

#include <bit>

#include "sinew/base/reducer_kind.hpp"
#include "sinew/expr/complex.hpp"
#include "sinew/expr/views.hpp"

namespace sinew {
namespace detail {

/// `Axes` in ascending order, or every axis if none is given.
template <int Rank, int... Axes>
constexpr extents reduced_axes() {
  constexpr unsigned bits = (0U | ... | (1U << axis_index<Axes, Rank>()));
  static_assert(std::popcount(bits) == sizeof...(Axes), "a reduction takes each axis once");
  extents axes;
  for (int a = 0; a < Rank; ++a) {
    if (sizeof...(Axes) == 0 || (bits >> a & 1U) != 0) axes.push_back(a);
  }
  return axes;
}

template <class E, int... Axes>
inline constexpr axis_list axes_of_reduction = static_axes<reduced_axes<rank_v<E>, Axes...>()>;

/// A node of `op` with elements of `T`, which has the shape of `e` without `Axes`.
template <class T, int... Axes, class Op, class E, class... Extras>
auto reducing_node(const Op& op, E&& e, Extras... extras) {
  constexpr axis_list axes = axes_of_reduction<E, Axes...>;
  const extents shape = without_axes(open_shape_of(e), axes);
  return make_node<T, without_axes(static_shape_v<E>, axes)>(op, shape, as_node(std::forward<E>(e)),
                                                             std::move(extras)...);
}

/// The type of a reduction's values, for elements of `T`.
template <reducer_kind Kind, class T>
using reduced_t = cpp_type<
    reduced_type(Kind, type_of<T>),
    std::conditional_t<Kind == reducer_kind::sum || Kind == reducer_kind::product, bool, T>>;

/// A reduction's values, or its `Positions`. `extras` are the operands that its kind adds.
template <reducer_kind Kind, bool Positions, int... Axes, class E, class... Extras>
auto reduction_of(E&& e, Extras... extras) {
  using source = value_t<E>;
  static_assert(
      !is_complex_number<source> || Kind == reducer_kind::sum || Kind == reducer_kind::product,
      "complex numbers have no order: reduce abs(e) or real(e)");
  auto state = reducing_node<cpp_type<accumulator_type(Kind, type_of<source>)>, Axes...>(
      op::reduce{Kind, axes_of_reduction<E, Axes...>, 0,
                 Kind == reducer_kind::sum ? current_math.products : precision::exact},
      std::forward<E>(e), std::move(extras)...);
  const extents shape = open_shape_of(state);
  return make_node<std::conditional_t<Positions, std::int64_t, reduced_t<Kind, source>>,
                   decltype(state)::static_shape>(op::component{Positions}, shape,
                                                  std::move(state));
}

template <reducer_kind Kind, bool Positions, int... Axes, class E>
auto extreme(const char* name, E&& e) {
  if (reduced_length(open_shape_of(e), axes_of_reduction<E, Axes...>) == 0)
    refuse_shapes(name, "an array of shape {} has no elements to choose from.",
                  open_shape_of(e).view());
  return reduction_of<Kind, Positions, Axes...>(std::forward<E>(e));
}

}  // namespace detail

/// The sum. Integers and `bool` sum as `int64_t`.
template <int... Axes, expression E>
auto sum(E&& e) {
  return detail::reduction_of<detail::reducer_kind::sum, false, Axes...>(std::forward<E>(e));
}

/// The product. Integers multiply as `int64_t`.
template <int... Axes, expression E>
auto prod(E&& e) {
  return detail::reduction_of<detail::reducer_kind::product, false, Axes...>(std::forward<E>(e));
}

/// How many elements are not 0.
template <int... Axes, expression E>
auto count(E&& e) {
  return sum<Axes...>(detail::promoted_to<bool>(std::forward<E>(e)));
}

/// Whether any element is not 0.
template <int... Axes, expression E>
auto any(E&& e) {
  return detail::reduction_of<detail::reducer_kind::maximum, false, Axes...>(
      detail::promoted_to<bool>(std::forward<E>(e)));
}

/// Whether no element is 0.
template <int... Axes, expression E>
auto all(E&& e) {
  return detail::reduction_of<detail::reducer_kind::minimum, false, Axes...>(
      detail::promoted_to<bool>(std::forward<E>(e)));
}

/// The least element, or NaN if there is one.
template <int... Axes, expression E>
auto min(E&& e) {
  return detail::extreme<detail::reducer_kind::minimum, false, Axes...>("min", std::forward<E>(e));
}

/// The greatest element, or NaN if there is one.
template <int... Axes, expression E>
auto max(E&& e) {
  return detail::extreme<detail::reducer_kind::maximum, false, Axes...>("max", std::forward<E>(e));
}

/// The place of the first NaN, or else of the first least element. Several axes count row-major.
template <int... Axes, expression E>
auto argmin(E&& e) {
  return detail::extreme<detail::reducer_kind::minimum, true, Axes...>("argmin",
                                                                       std::forward<E>(e));
}

/// The place of the first NaN, or else of the first greatest element.
template <int... Axes, expression E>
auto argmax(E&& e) {
  return detail::extreme<detail::reducer_kind::maximum, true, Axes...>("argmax",
                                                                       std::forward<E>(e));
}

/// The mean, which is NaN of no elements.
template <int... Axes, expression E>
auto mean(E&& e) {
  return detail::reducing_node<detail::real_t<E>, Axes...>(
      detail::op::mean{detail::axes_of_reduction<E, Axes...>}, std::forward<E>(e));
}

/// The mean squared distance from the mean (over n, not n - 1), in one pass.
template <int... Axes, expression E>
auto variance(E&& e) {
  if constexpr (detail::complex_operand<E>) {
    return variance<Axes...>(real(e)) + variance<Axes...>(imag(e));
  } else {
    return detail::reducing_node<detail::real_t<E>, Axes...>(
        detail::op::variance{detail::axes_of_reduction<E, Axes...>}, std::forward<E>(e));
  }
}

/// The square root of the variance.
template <int... Axes, expression E>
auto stddev(E&& e) {
  return sqrt(variance<Axes...>(std::forward<E>(e)));
}

/// log(sum(exp(e))), which neither overflows nor underflows.
template <int... Axes, expression E>
auto logsumexp(E&& e) {
  return detail::reduction_of<detail::reducer_kind::logsumexp, false, Axes...>(std::forward<E>(e));
}

/// The Euclidean length. It overflows or underflows only if the result does.
template <int... Axes, expression E>
auto norm(E&& e) {
  if constexpr (detail::complex_operand<E>) {
    return hypot(norm<Axes...>(real(e)), norm<Axes...>(imag(e)));
  } else {
    return detail::reduction_of<detail::reducer_kind::norm, false, Axes...>(std::forward<E>(e));
  }
}

/// The sum of the products. Neither side is conjugated.
template <int... Axes, expression A, expression B>
auto dot(A&& a, B&& b) {
  using total = detail::common_t<detail::total_t<A>, detail::total_t<B>>;
  return sum<Axes...>(detail::promoted_to<total>(std::forward<A>(a)) * std::forward<B>(b));
}

/// The Euclidean distance.
template <int... Axes, expression A, expression B>
auto distance(A&& a, B&& b) {
  using real = detail::common_t<detail::real_t<A>, detail::real_t<B>>;
  return norm<Axes...>(detail::promoted_to<real>(std::forward<A>(a)) - std::forward<B>(b));
}

}  // namespace sinew
