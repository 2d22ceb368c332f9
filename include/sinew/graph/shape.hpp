// Shape rules. `Shape` is `dims` in the graph, and `extents` in the templates of expr/, which also
// call these at compile time.
#pragma once

#include <cstdint>

#include "sinew/base/list.hpp"
#include "sinew/base/shape_text.hpp"
#include "sinew/graph/tape.hpp"

namespace sinew {

/// An extent that is known only at run time.
inline constexpr std::int64_t dynamic = -1;

namespace detail {

/// The extents of a node, of any rank.
using dims = list<std::int64_t>;

/// Marks an axis on which `broadcast` failed.
inline constexpr std::int64_t mismatch = -2;

constexpr bool has_axis(axis_list axes, std::int64_t axis) {
  bool found = false;
  for (const std::int64_t each : axes) found |= each == axis;
  return found;
}

template <class Shape>
constexpr Shape with_extent(Shape shape, int axis, std::int64_t extent) {
  shape[axis] = extent;
  return shape;
}

/// `shape` with the `count` axes from `axis` on replaced by `others`.
template <class Shape>
constexpr Shape spliced(const Shape& shape, int axis, int count, const Shape& others) {
  Shape result;
  for (int a = 0; a < axis; ++a) result.push_back(shape[a]);
  for (int a = 0; a < others.count(); ++a) result.push_back(others[a]);
  for (int a = axis + count; a < shape.count(); ++a) result.push_back(shape[a]);
  return result;
}

template <class Shape>
constexpr Shape without_axes(const Shape& shape, axis_list axes) {
  Shape result;
  for (int a = 0; a < shape.count(); ++a) {
    if (!has_axis(axes, a)) result.push_back(shape[a]);
  }
  return result;
}

/// The elements that go into each result of a reduction along `axes`.
template <class Shape>
constexpr std::int64_t reduced_length(const Shape& shape, axis_list axes) {
  std::int64_t length = 1;
  for (const std::int64_t axis : axes) length *= shape[static_cast<int>(axis)];
  return length;
}

/// The shape of the windows of `size` along `axis`. Their own axis comes last.
template <class Shape>
constexpr Shape windowed(Shape shape, int axis, std::int64_t size, std::int64_t stride) {
  const bool known = shape[axis] != dynamic && size != dynamic;
  shape[axis] = known ? (shape[axis] - size) / stride + 1 : dynamic;
  shape.push_back(size);
  return shape;
}

constexpr std::int64_t broadcast_extent(std::int64_t mine, std::int64_t theirs) {
  if (theirs == 1 || theirs == mine || mine == mismatch) return mine;
  if (mine == moving || theirs == moving) return moving;
  return mine == 1 || mine == dynamic ? theirs : theirs == dynamic ? mine : mismatch;
}

/// NumPy's broadcast.
template <class Shape>
constexpr Shape broadcast(const Shape& first, const Shape& second) {
  Shape a = first.count() < second.count() ? second : first;
  const Shape& b = first.count() < second.count() ? first : second;
  for (int axis = 0; axis < b.count(); ++axis) {
    std::int64_t& mine = a[axis + a.count() - b.count()];
    mine = broadcast_extent(mine, b[axis]);
  }
  return a;
}

template <class Shape>
constexpr bool is_valid(const Shape& shape) {
  bool valid = true;
  for (int a = 0; a < shape.count(); ++a) valid &= shape[a] != mismatch;
  return valid;
}

/// Whether `value` may fill `target` without making it grow.
template <class Shape>
constexpr bool can_fill(const Shape& target, const Shape& value) {
  if (value.count() > target.count()) return false;
  for (int axis = 0; axis < value.count(); ++axis) {
    const std::int64_t wanted = target[axis + target.count() - value.count()];
    // A dynamic or a moving extent is negative, and is judged later.
    if (value[axis] != 1 && value[axis] != wanted && value[axis] >= 0 && wanted >= 0) return false;
  }
  return true;
}

}  // namespace detail
}  // namespace sinew
