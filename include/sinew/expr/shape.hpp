// Shapes: what is known of them at compile time, and how they broadcast.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

#include "sinew/exec/messages.hpp"

namespace sinew {

/// An extent that is known only at run time.
inline constexpr std::int64_t dynamic = -1;

namespace detail {

inline constexpr int max_rank = 8;

template <int Rank>
using shape_of_rank = std::array<std::int64_t, static_cast<std::size_t>(Rank)>;

/// The extents of an array. In a type, each is a number or `dynamic`. The same functions work out
/// a result's extents at compile time and at run time.
struct extents {
  int rank = 0;
  std::array<std::int64_t, max_rank> at{};

  constexpr extents() = default;
  constexpr extents(extents_view all)
      : rank(static_cast<int>(all.size())) {  // NOLINT(*-explicit-*)
    for (int a = 0; a < rank; ++a) (*this)[a] = all[static_cast<std::size_t>(a)];
  }
  constexpr extents(std::initializer_list<std::int64_t> all) : extents(extents_view(all)) {}

  static constexpr extents unknown(int rank) {
    extents all;
    for (int a = 0; a < rank; ++a) all = all.inserted(a, dynamic);
    return all;
  }

  constexpr std::int64_t& operator[](int axis) { return at[static_cast<std::size_t>(axis)]; }
  constexpr std::int64_t operator[](int axis) const { return at[static_cast<std::size_t>(axis)]; }
  constexpr bool operator==(const extents&) const = default;
  [[nodiscard]] constexpr extents_view view() const {
    return {at.data(), static_cast<std::size_t>(rank)};
  }

  [[nodiscard]] constexpr int dynamic_count() const {
    return static_cast<int>(std::ranges::count(view(), dynamic));
  }

  [[nodiscard]] constexpr extents with(int axis, std::int64_t extent) const {
    extents result = *this;
    result[axis] = extent;
    return result;
  }

  /// With the `count` axes from `axis` on replaced by `others`.
  [[nodiscard]] constexpr extents spliced(int axis, int count, const extents& others) const {
    extents result;
    for (int a = 0; a < axis; ++a) result[result.rank++] = (*this)[a];
    for (int a = 0; a < others.rank; ++a) result[result.rank++] = others[a];
    for (int a = axis + count; a < rank; ++a) result[result.rank++] = (*this)[a];
    return result;
  }
  [[nodiscard]] constexpr extents inserted(int axis, std::int64_t extent) const {
    return spliced(axis, 0, {extent});
  }

  /// Without the axes whose bits are set in `axes`.
  [[nodiscard]] constexpr extents without(unsigned axes) const {
    extents result;
    for (int a = 0; a < rank; ++a) {
      if ((axes >> a & 1U) == 0) result[result.rank++] = (*this)[a];
    }
    return result;
  }
};

/// Marks an axis on which `broadcast` failed.
inline constexpr std::int64_t mismatch = -2;

constexpr extents broadcast(const extents& first, const extents& second) {
  extents a = first.rank < second.rank ? second : first;
  const extents& b = first.rank < second.rank ? first : second;
  for (int axis = 0; axis < b.rank; ++axis) {
    std::int64_t& mine = a[axis + a.rank - b.rank];
    const std::int64_t theirs = b[axis];
    if (theirs == 1 || theirs == mine || mine == mismatch) continue;
    mine = mine == 1 || mine == dynamic ? theirs : theirs == dynamic ? mine : mismatch;
  }
  return a;
}

constexpr bool is_valid(const extents& shape) {
  return std::ranges::count(shape.view(), mismatch) == 0;
}

/// Makes `shape` its broadcast with `other`.
inline void broadcast_into(extents& shape, extents_view other, const char* operation) {
  const auto rank = static_cast<int>(other.size());
  bool same = rank <= shape.rank;
  for (int a = 0; same && a < rank; ++a)
    same = other[static_cast<std::size_t>(a)] == shape[a + shape.rank - rank];
  if (same) return;
  const extents both = broadcast(shape, other);
  if (!is_valid(both)) refuse_broadcast(operation, shape.view(), other);
  check_shape(operation, both.view());
  shape = both;
}

/// Whether `value` may fill `target` without making it grow.
constexpr bool can_fill(const extents& target, const extents& value) {
  if (value.rank > target.rank) return false;
  for (int axis = 0; axis < value.rank; ++axis) {
    const std::int64_t wanted = target[axis + target.rank - value.rank];
    if (value[axis] != 1 && value[axis] != wanted && value[axis] != dynamic && wanted != dynamic)
      return false;
  }
  return true;
}

/// `Axis` counted from the front.
template <int Axis, int Rank>
constexpr int axis_index() {
  static_assert(Axis >= -Rank && Axis < Rank,
                "there is no such axis: axes count from 0, or from -1 for the last");
  return std::clamp(Axis < 0 ? Axis + Rank : Axis, 0, std::max(Rank - 1, 0));
}

}  // namespace detail
}  // namespace sinew
