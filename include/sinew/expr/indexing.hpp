// Indexing: by host integers, and by integer expressions.
#pragma once

#include "sinew/expr/views.hpp"

namespace sinew {

/// The elements at `index` along `Axis`, whose place the axes of `index` take. A device index
/// outside the axis reads 0; a host one throws.
template <int Axis = 0, expression E, class Index>
auto take(E&& e, Index&& index) {
  static_assert(detail::integer_operand<Index>,
                "an index is an integer or an integer expression: use cast<int>(e), or where(mask, "
                "a, b) for a mask");
  static_assert(detail::rank_v<E> > 0, "a single element has no axis to index");
  constexpr int axis = detail::axis_index<Axis, detail::rank_v<E>>();
  constexpr detail::extents result =
      detail::static_shape_v<E>.spliced(axis, 1, detail::static_shape_v<Index>);
  const std::int64_t extent = detail::extent_along<axis>(e);
  const detail::extents shape =
      detail::open_shape_of(e).spliced(axis, 1, detail::open_shape_of(index));
  return detail::view_of(std::forward<E>(e), [&]<class Source>(Source source) {
    if constexpr (expression<Index>) {
      return detail::make_node<detail::value_t<E>, result>(
          detail::op::gather{axis}, shape, std::move(source),
          detail::as_node(std::forward<Index>(index)));
    } else {
      const auto at = static_cast<std::int64_t>(index);
      if (at < 0 || at >= extent) detail::refuse_index("operator[]", at, extent);
      if constexpr (detail::is_leaf<Source> && axis == 0) {
        return std::move(source).row(at);
      } else {
        return detail::reshaped<result>(detail::strided<axis>(std::move(source), at, 1, 1), shape);
      }
    }
  });
}

/// For each position of `index`, the element of `e` there whose place along `Axis` is that index.
/// The other axes of `index` broadcast to those of `e`.
template <int Axis = -1, expression E, expression Index>
auto take_along(E&& e, Index&& index) {
  static_assert(
      detail::integer_operand<Index> && detail::rank_v<Index> == detail::rank_v<E>,
      "take_along needs integer indices of the same rank: use expand_dims or as_column()");
  constexpr int axis = detail::axis_index<Axis, detail::rank_v<E>>();
  constexpr detail::extents result =
      detail::static_shape_v<E>.with(axis, detail::static_shape_v<Index>[axis]);
  const detail::extents shape = detail::shape_of(e).with(axis, detail::shape_of(index)[axis]);
  if (!detail::can_fill(shape, detail::shape_of(index))) {
    detail::refuse_shapes("take_along", "an array of shape {} cannot take indices of shape {}.",
                          e.shape(), index.shape());
  }
  return detail::make_node<detail::value_t<E>, result>(
      detail::op::gather{.axis = axis, .along = true}, shape, detail::as_node(std::forward<E>(e)),
      detail::as_node(std::forward<Index>(index)));
}

namespace detail {

template <class E, class Index>
auto subscript(E&& e, Index&& index) {
  return take<0>(std::forward<E>(e), std::forward<Index>(index));
}

}  // namespace detail
}  // namespace sinew
