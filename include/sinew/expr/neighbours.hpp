// Views that reach past an edge, and arrays joined edge to edge.
#pragma once

#include "sinew/expr/sources.hpp"
#include "sinew/expr/views.hpp"

namespace sinew {

/// What lies beyond the edge of an array.
class border {
 public:
  /// The nearest element.
  static const border clamp;
  /// The elements from the other end.
  static const border wrap;

  template <plain_number T>
  static constexpr border constant(T value) {
    return {detail::border_kind::constant, static_cast<double>(value),
            detail::converted<std::int64_t>(value), std::is_integral_v<T>};
  }

  [[nodiscard]] constexpr detail::border_kind kind() const { return kind_; }

  template <element T>
  [[nodiscard]] constexpr T value() const {
    return whole_ && std::is_integral_v<T> ? static_cast<T>(integer_) : detail::converted<T>(real_);
  }

 private:
  constexpr border(detail::border_kind kind, double real, std::int64_t integer, bool whole)
      : kind_(kind), whole_(whole), real_(real), integer_(integer) {}

  detail::border_kind kind_;
  bool whole_;
  double real_;
  std::int64_t integer_;
};

inline constexpr border border::clamp{detail::border_kind::clamp, 0, 0, true};
inline constexpr border border::wrap{detail::border_kind::wrap, 0, 0, true};

namespace detail {

/// `length` elements from `first`, which lies within `reach` of 0.
template <int Axis, std::int64_t Static = dynamic, class Node>
auto bordered(Node source, std::int64_t first, std::int64_t reach, std::int64_t length,
              const border& beyond) {
  using T = value_t<Node>;
  return ranged<Axis, Static>(std::move(source), length, 1, beyond.kind(),
                              bound(first, -reach, reach), number_node<T>(beyond.value<T>()));
}

}  // namespace detail

/// `e` moved up along `Axis`: `shift<0>(e, 1)[i]` is `e[i - 1]`.
template <int Axis = 0, expression E>
auto shift(E&& e, std::int64_t by, const border& beyond = border::constant(0)) {
  constexpr int axis = detail::axis_index<Axis, detail::rank_v<E>>();
  const std::int64_t extent = detail::shape_of(e)[axis];
  if (beyond.kind() == detail::border_kind::wrap && extent > 0) by %= extent;
  return detail::bordered<axis, detail::static_shape_v<E>[axis]>(
      detail::as_node(std::forward<E>(e)), -std::clamp(by, -extent, extent), extent, extent,
      beyond);
}

/// The arrays end to end along `Axis`. Their other extents must be equal.
template <int Axis = 0, expression A, expression... Rest>
auto concatenate(A&& a, Rest&&... rest) {
  constexpr int rank = detail::rank_v<A>;
  static_assert(((detail::rank_v<Rest> == rank) && ...), "concatenate takes arrays of one rank");
  constexpr int axis = detail::axis_index<Axis, rank>();
  if constexpr (sizeof...(Rest) == 0) {
    return detail::as_node(std::forward<A>(a));
  } else {
    auto b = concatenate<Axis>(std::forward<Rest>(rest)...);
    if (detail::shape_of(a).with(axis, 0) != detail::shape_of(b).with(axis, 0)) {
      detail::refuse_shapes("concatenate", "cannot join {} and {}.", a.shape(), b.shape());
    }
    const std::int64_t seam = detail::shape_of(a)[axis];
    const std::int64_t length = seam + detail::shape_of(b)[axis];
    detail::extents along = detail::extents::unknown(rank - axis);
    for (int i = 0; i < along.rank; ++i) along[i] = i == 0 ? length : 1;
    auto first =
        detail::positions<std::int64_t, detail::extents::unknown(rank - axis)>(along) < seam;
    return where(
        std::move(first),
        detail::bordered<axis>(detail::as_node(std::forward<A>(a)), 0, 0, length, border::clamp),
        detail::bordered<axis>(detail::as_node(std::move(b)), -seam, length, length,
                               border::clamp));
  }
}

/// Arrays of one shape, side by side along a new axis.
template <int Axis = 0, expression... E>
auto stack(E&&... e) {
  return concatenate<Axis>(expand_dims<Axis>(detail::as_node(std::forward<E>(e)))...);
}

}  // namespace sinew
