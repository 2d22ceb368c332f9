// The extents of containers and expressions. graph/shape.hpp has the rules for them.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

#include "sinew/exec/messages.hpp"
#include "sinew/graph/shape.hpp"

namespace sinew::detail {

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
    for (int a = 0; a < rank; ++a) all.push_back(dynamic);
    return all;
  }

  constexpr std::int64_t& operator[](int axis) { return at[static_cast<std::size_t>(axis)]; }
  constexpr std::int64_t operator[](int axis) const { return at[static_cast<std::size_t>(axis)]; }
  [[nodiscard]] constexpr int count() const { return rank; }
  constexpr void push_back(std::int64_t extent) { (*this)[rank++] = extent; }
  constexpr bool operator==(const extents&) const = default;
  [[nodiscard]] constexpr extents_view view() const {
    return {at.data(), static_cast<std::size_t>(rank)};
  }

  [[nodiscard]] constexpr int dynamic_count() const {
    return static_cast<int>(std::ranges::count(view(), dynamic));
  }

  [[nodiscard]] constexpr extents with(int axis, std::int64_t extent) const {
    return with_extent(*this, axis, extent);
  }
  /// With the `count` axes from `axis` on replaced by `others`.
  [[nodiscard]] constexpr extents spliced(int axis, int count, const extents& others) const {
    return detail::spliced(*this, axis, count, others);
  }
  [[nodiscard]] constexpr extents inserted(int axis, std::int64_t extent) const {
    return spliced(axis, 0, {extent});
  }
  [[nodiscard]] constexpr extents without_first() const { return spliced(0, 1, {}); }
};

/// Static extents as a type. Compilers print it briefly, and with the rank first.
template <int Rank, std::int64_t... Extents>
struct of_rank {
  static constexpr extents value{Extents...};
};

template <extents Shape, std::int64_t... Known>
constexpr auto as_type() {
  if constexpr (sizeof...(Known) == Shape.rank) {
    return of_rank<sizeof...(Known), Known...>();
  } else {
    return as_type<Shape, Known..., Shape[sizeof...(Known)]>();
  }
}

/// A shape with a `moving` extent is checked when its statement runs.
inline void check_open_shape(const char* operation, const extents& shape) {
  if (!has_axis(shape.view(), moving)) check_shape(operation, shape.view());
}

/// Makes `shape` its broadcast with `other`.
inline void broadcast_into(extents& shape, extents_view other, const char* operation) {
  const auto rank = static_cast<int>(other.size());
  bool same = rank <= shape.rank;
  for (int a = 0; same && a < rank; ++a)
    same = other[static_cast<std::size_t>(a)] == shape[a + shape.rank - rank];
  if (same) return;
  const extents both = broadcast(shape, extents(other));
  if (!is_valid(both)) refuse_broadcast(operation, shape.view(), other);
  check_open_shape(operation, both);
  shape = both;
}

/// `Axis` counted from the front.
template <int Axis, int Rank>
constexpr int axis_index() {
  static_assert(Axis >= -Rank && Axis < Rank,
                "there is no such axis: axes count from 0, or from -1 for the last");
  return std::clamp(Axis < 0 ? Axis + Rank : Axis, 0, std::max(Rank - 1, 0));
}

}  // namespace sinew::detail
