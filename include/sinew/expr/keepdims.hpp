// `sum<1>(e, keepdims)` for every reduction, and messages for what NumPy's habits write instead.
#pragma once

#include "sinew/expr/order.hpp"
#include "sinew/expr/reductions.hpp"

namespace sinew {
namespace detail {

struct keep_axes {};

/// `result`, a reduction of an array of rank `Rank` along `Axes`, with an axis of 1 for each of
/// them.
template <int Rank, int... Axes, class Result>
auto with_kept_axes(Result result) {
  constexpr auto kept = [](extents shape) {
    for (const std::int64_t axis : static_axes<reduced_axes<Rank, Axes...>()>)
      shape = shape.inserted(static_cast<int>(axis), 1);
    return shape;
  };
  const extents shape = kept(open_shape_of(result));
  return reshaped<kept(static_shape_v<Result>)>(as_node(std::move(result)), shape);
}

/// A parameter that takes any operand, but loses to every overload that needs no conversion.
struct any_operand {
  template <operand E>
  any_operand(const E& /*e*/) {}  // NOLINT(*-explicit-*)
};

}  // namespace detail

/// As a reduction's last argument, it keeps each reduced axis with an extent of 1. The result then
/// broadcasts against the source.
inline constexpr detail::keep_axes keepdims;

// NOLINTBEGIN(bugprone-macro-parentheses)
#define SINEW_KEEPING(name)                                                                       \
  template <int... Axes, expression E>                                                            \
  auto name(E&& e, detail::keep_axes /*keepdims*/) {                                              \
    return detail::with_kept_axes<detail::rank_v<E>, Axes...>(name<Axes...>(std::forward<E>(e))); \
  }
#define SINEW_REDUCTION(name, advice)                                              \
  SINEW_KEEPING(name)                                                              \
  template <class Never = void>                                                    \
  auto name(detail::any_operand /*e*/, detail::any_operand /*axis*/) {             \
    static_assert(detail::never<Never>,                                            \
                  advice "an axis is a template argument: write " #name "<1>(e)"); \
  }
#define SINEW_OF_PAIRS(name)                                                                \
  template <int... Axes, expression A, expression B>                                        \
  auto name(A&& a, B&& b, detail::keep_axes /*keepdims*/) {                                 \
    return detail::with_kept_axes<std::max(detail::rank_v<A>, detail::rank_v<B>), Axes...>( \
        name<Axes...>(std::forward<A>(a), std::forward<B>(b)));                             \
  }
// NOLINTEND(bugprone-macro-parentheses)

// clang-format off
SINEW_REDUCTION(min, "for the lesser of two, write minimum(a, b). To reduce, ")
SINEW_REDUCTION(max, "for the greater of two, write maximum(a, b). To reduce, ")
SINEW_REDUCTION(sum, "") SINEW_REDUCTION(prod, "") SINEW_REDUCTION(count, "")
SINEW_REDUCTION(any, "") SINEW_REDUCTION(all, "") SINEW_REDUCTION(argmin, "")
SINEW_REDUCTION(argmax, "") SINEW_REDUCTION(mean, "") SINEW_REDUCTION(variance, "")
SINEW_REDUCTION(stddev, "") SINEW_REDUCTION(logsumexp, "") SINEW_REDUCTION(norm, "")
SINEW_REDUCTION(median, "") SINEW_OF_PAIRS(dot) SINEW_OF_PAIRS(distance)
#undef SINEW_KEEPING
#undef SINEW_REDUCTION
#undef SINEW_OF_PAIRS

template <int... Axis, expression E>
auto quantile(E&& e, double q, detail::keep_axes /*keepdims*/) {
  return detail::with_kept_axes<detail::rank_v<E>, Axis...>(
      quantile<Axis...>(std::forward<E>(e), q));
}
// clang-format on

}  // namespace sinew
