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
  requires(!detail::is_complex_number<T>) static constexpr border constant(T value) {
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

/// The number that a constant border holds.
template <class T>
auto fill_of(const border& beyond) {
  return operand_as<T>(
      beyond.value<std::conditional_t<std::is_floating_point_v<part_t<T>>, double, T>>());
}

/// `length` elements from `first`, which lies within `reach` of 0.
template <int Axis, std::int64_t Static = dynamic, class Node>
auto bordered(Node source, std::int64_t first, std::int64_t reach, std::int64_t length,
              const border& beyond) {
  using T = value_t<Node>;
  return ranged<Axis, Static>(std::move(source), length, 1, beyond.kind(),
                              bound(first, -reach, reach), fill_of<T>(beyond));
}

/// One integer for each of `Count` axes, or one for them all.
template <std::size_t Count>
struct per_axis : std::array<std::int64_t, Count> {
  per_axis(std::integral auto all) {
    this->fill(static_cast<std::int64_t>(all));
  }  // NOLINT(*-explicit-*)
  template <std::integral... N>
  requires(Count > 1 && sizeof...(N) == Count) per_axis(N... each)
      : std::array<std::int64_t, Count>{static_cast<std::int64_t>(each)...} {}
  template <std::integral N>
  per_axis(const std::array<N, Count>& each) {
    std::ranges::copy(each, this->begin());
  }  // NOLINT(*-explicit-*)
};

/// `change(node, axis, i)` for each of `Axes` in turn, where `axis` is the `i`th as a constant.
template <std::size_t At, class Node, class Change>
auto along_each(Node node, const Change& /*change*/) {
  return node;
}
template <std::size_t At, int Axis, int... Rest, class Node, class Change>
auto along_each(Node node, const Change& change) {
  return along_each<At + 1, Rest...>(
      change(std::move(node), std::integral_constant<int, Axis>(), At), change);
}

}  // namespace detail

/// `e` with `before` and `after` more elements along each of `Axes`.
template <int... Axes, expression E>
auto pad(E&& e, const detail::per_axis<sizeof...(Axes)>& before,
         const detail::per_axis<sizeof...(Axes)>& after,
         const border& beyond = border::constant(0)) {
  static_assert(sizeof...(Axes) > 0, "name the axes to pad, as in pad<0, 1>(e, 1, 1)");
  return detail::along_each<0, detail::axis_index<Axes, detail::rank_v<E>>()...>(
      detail::as_node(std::forward<E>(e)), [&](auto source, auto axis, std::size_t i) {
        constexpr std::int64_t most = std::int64_t{1} << 40;
        if (std::min(before[i], after[i]) < 0 || std::max(before[i], after[i]) > most)
          detail::refuse_numbers("pad",
                                 "cannot add {} and {} elements. Use slice to take some away.",
                                 before[i], after[i]);
        const detail::extents shape = detail::shape_of(source);
        const std::int64_t length = before[i] + shape[axis] + after[i];
        if (shape[axis] == 0 && length > 0 && beyond.kind() != detail::border_kind::constant)
          detail::refuse_shapes("pad", "an array of shape {} has no edge to repeat.", shape.view());
        detail::check_shape("pad", shape.with(axis, length).view());
        using T = detail::value_t<E>;
        return detail::ranged<decltype(axis)::value>(std::move(source), length, 1, beyond.kind(),
                                                     detail::bound(-before[i], -before[i], 0),
                                                     detail::fill_of<T>(beyond));
      });
}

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
    detail::extents shape = detail::shape_of(a);
    for (const detail::extents& next : {detail::shape_of(rest)...}) {
      if (shape.with(axis, 0) != next.with(axis, 0))
        detail::refuse_shapes("concatenate", "cannot join {} and {}.", shape.view(), next.view());
      shape[axis] += next[axis];
      detail::check_shape("concatenate", shape.view());
    }
    constexpr detail::extents known = [] {
      detail::extents all = detail::extents::unknown(rank - axis);
      for (const detail::extents& each :
           {detail::static_shape_v<A>, detail::static_shape_v<Rest>...})
        all = broadcast(all, each.with(axis, dynamic));
      return all;
    }();
    static_assert(detail::is_valid(known), "the static extents of these arrays do not match");
    using T = detail::common_t<detail::value_t<A>, detail::value_t<Rest>...>;
    return detail::make_node<T, known>(detail::op::concat{axis}, shape,
                                       detail::promoted_to<T>(std::forward<A>(a)),
                                       detail::promoted_to<T>(std::forward<Rest>(rest))...);
  }
}

/// Arrays of one shape, side by side along a new axis.
template <int Axis = 0, expression... E>
auto stack(E&&... e) {
  return concatenate<Axis>(expand_dims<Axis>(detail::as_node(std::forward<E>(e)))...);
}

}  // namespace sinew
