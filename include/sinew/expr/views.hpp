// Views: other arrangements of the same elements. A view of a container can be assigned to.
#pragma once

#include <bit>

#include "sinew/expr/assignment.hpp"

namespace sinew {
namespace detail {

template <extents Static, class Node>
auto reshaped(Node source, const extents& shape) {
  return make_node<value_t<Node>, Static>(op::reshape{}, shape, std::move(source));
}

/// `length` elements along `Axis`, `step` apart from `offset`. `fill` is for a constant border.
template <int Axis, std::int64_t Static = dynamic, class Node, class... Others>
auto ranged(Node source, std::int64_t length, std::int64_t step, border_kind border,
            Others... offset_and_fill) {
  const extents shape = open_shape_of(source).with(Axis, length);
  return make_node<value_t<Node>, Node::static_shape.with(Axis, Static)>(
      op::range{Axis, step, border}, shape, std::move(source), std::move(offset_and_fill)...);
}

/// A bound for `offset`. For a large array the kernel may know that it is a multiple of 4, which
/// lets a GPU load aligned vectors; for a small one that is not worth a second kernel.
inline auto offset_within(std::int64_t offset, std::int64_t least, std::int64_t greatest,
                          std::int64_t size) {
  constexpr std::int64_t large = 1 << 20;
  const std::int64_t unit = size >= large && offset % 4 == 0 ? 4 : 1;
  return bound(offset / unit, least / unit, greatest / unit, unit);
}

/// `length` elements from `first`, all of which lie inside.
template <int Axis, std::int64_t Static = dynamic, class Node>
auto strided(Node source, std::int64_t first, std::int64_t length, std::int64_t step) {
  const std::int64_t last = extent_along<Axis>(source) - 1;
  const std::int64_t reach = std::max<std::int64_t>(length - 1, 0) * step;
  auto offset = offset_within(first, std::max<std::int64_t>(-reach, 0),
                              std::min(last - reach, last), product(open_shape_of(source).view()));
  return ranged<Axis, Static>(std::move(source), length, step, border_kind::none,
                              std::move(offset));
}

template <class E, int Axis>
auto with_unit_axis(E&& e, std::integral_constant<int, Axis> /*axis*/) {
  static_assert(rank_v<E> < max_rank, "an expression has at most 8 axes");
  return view_of(std::forward<E>(e), [](auto source) {
    const extents shape = open_shape_of(source).inserted(Axis, 1);
    return reshaped<static_shape_v<E>.inserted(Axis, 1)>(std::move(source), shape);
  });
}

template <int... Axes>
constexpr extents permuted(const extents& shape) {
  return {shape[Axes]...};
}

constexpr extents inverse_of(const extents& order) {
  extents places = order;
  for (int a = 0; a < order.rank; ++a) places[static_cast<int>(order[a])] = a;
  return places;
}

template <class E, int... Axes>
auto permute_by(E&& e, std::integer_sequence<int, Axes...> /*order*/) {
  return view_of(std::forward<E>(e), [](auto source) {
    const extents shape = permuted<Axes...>(open_shape_of(source));
    return make_node<value_t<E>, permuted<Axes...>(static_shape_v<E>)>(
        op::permute{static_axes<inverse_of({Axes...})>}, shape, std::move(source));
  });
}

/// A bound of `slice`. One on the device is read on the host, which no region can do.
struct slice_bound {
  std::int64_t at = 0;

  slice_bound() = default;
  template <std::convertible_to<std::int64_t> N>
  slice_bound(N number, source_line line = source_line::current()) {  // NOLINT(*-explicit-*)
    if (expression<N> && open_region != nullptr) {
      error failure(
          "slice: its bounds are on the host. For a bound on the device, write e(range(begin, "
          "end)).");
      name_line(failure, "at", line);
      throw error(failure);
    }
    at = static_cast<std::int64_t>(number);
  }
};

}  // namespace detail

/// `e` with a new axis of 1 at `Axis`.
template <int Axis, expression E>
auto expand_dims(E&& e) {
  return detail::with_unit_axis(
      std::forward<E>(e),
      std::integral_constant<int, detail::axis_index<Axis, detail::rank_v<E> + 1>()>());
}

/// Axis `i` of the result is axis `Axes[i]` of `e`.
template <int... Axes, expression E>
auto permute(E&& e) {
  constexpr int rank = detail::rank_v<E>;
  static_assert(sizeof...(Axes) == rank &&
                    std::popcount((0U | ... | (1U << detail::axis_index<Axes, rank>()))) == rank,
                "permute takes each axis once");
  return detail::permute_by(std::forward<E>(e),
                            std::integer_sequence<int, detail::axis_index<Axes, rank>()...>());
}

/// `e` with its axes in reverse order.
template <expression E>
auto transpose(E&& e) {
  return [&]<int... Axis>(std::integer_sequence<int, Axis...>) {
    return permute<(-1 - Axis)...>(std::forward<E>(e));
  }
  (std::make_integer_sequence<int, detail::rank_v<E>>());
}

/// The same elements in another shape. One extent may be -1, for whatever is left.
template <expression E, std::integral... N>
auto reshape(E&& e, N... extents) {
  const detail::extents wanted{static_cast<std::int64_t>(extents)...};
  detail::extents shape = wanted;
  const auto open =
      static_cast<int>(std::ranges::find(wanted.view(), dynamic) - wanted.view().begin());
  if (open < shape.rank) shape[open] = 1;
  detail::check_shape("reshape", shape.view());
  if (open < shape.rank)
    shape[open] = e.size() / std::max<std::int64_t>(detail::product(shape.view()), 1);
  if (detail::product(shape.view()) != e.size()) {
    detail::refuse_shapes("reshape", "cannot make {} into {}.", e.shape(), wanted.view());
  }
  return detail::view_of(std::forward<E>(e), [&](auto source) {
    return detail::reshaped<detail::extents::unknown(sizeof...(N))>(std::move(source), shape);
  });
}

/// Every `step`th element from `begin` up to `end`, along `Axis`. Both are held within the axis.
/// `e(range(begin, end))` also counts from the axis's end.
template <int Axis = 0, expression E>
auto slice(E&& e, detail::slice_bound from, detail::slice_bound to, std::int64_t step = 1) {
  constexpr int axis = detail::axis_index<Axis, detail::rank_v<E>>();
  if (step == 0) detail::refuse_numbers("slice", "the step cannot be {}.", step);
  const std::int64_t extent = detail::extent_along<axis>(e);
  const std::int64_t shift = step < 0 ? -1 : 0;
  step = std::clamp(step, -extent - 1, extent + 1);
  const std::int64_t begin = std::clamp(from.at, shift, extent + shift);
  const std::int64_t end = std::clamp(to.at, shift, extent + shift);
  const std::int64_t length = detail::divide_up(
      std::max<std::int64_t>(step < 0 ? begin - end : end - begin, 0), std::abs(step));
  return detail::view_of(std::forward<E>(e), [&](auto source) {
    return detail::strided<axis>(std::move(source), begin, length, length > 1 ? step : 1);
  });
}

/// `length` elements from `begin` along `Axis`. If `begin` is on the device, those outside the
/// axis read 0 and are not written.
template <int Axis = 0, expression E, detail::integer_operand Begin>
auto block(E&& e, Begin&& begin, std::int64_t length) {
  constexpr int axis = detail::axis_index<Axis, detail::rank_v<E>>();
  static_assert(detail::rank_v<Begin> == 0, "a block begins at a single integer");
  detail::check_shape("block", detail::shape_of(e).with(axis, length).view());
  return detail::view_of(std::forward<E>(e), [&](auto source) {
    if constexpr (plain_number<Begin>) {
      const std::int64_t extent = detail::shape_of(source)[axis];
      const auto first = static_cast<std::int64_t>(begin);
      if (first < 0 || first > extent - length)
        detail::refuse_index("block", first < 0 || first > extent ? first : first + length - 1,
                             extent);
      return detail::strided<axis>(std::move(source), first, length, 1);
    } else {
      return detail::ranged<axis>(std::move(source), length, 1, detail::border_kind::constant,
                                  cast<std::int64_t>(std::forward<Begin>(begin)));
    }
  });
}

/// `e` in reverse order along `Axis`.
template <int Axis = 0, expression E>
auto flip(E&& e) {
  constexpr int axis = detail::axis_index<Axis, detail::rank_v<E>>();
  const std::int64_t extent = detail::shape_of(e)[axis];
  return detail::view_of(std::forward<E>(e), [&](auto source) {
    return detail::strided<axis, detail::static_shape_v<E>[axis]>(std::move(source), extent - 1,
                                                                  extent, -1);
  });
}

}  // namespace sinew
