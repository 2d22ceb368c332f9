// NumPy's indexing, as `e(i, range(1, -1), newaxis)`. What it gives can be assigned to.
#pragma once

#include <optional>

#include "sinew/expr/indexing.hpp"

namespace sinew {
namespace detail {

/// An end of a range: an integer, or `{}` for an open end.
struct range_end {
  std::optional<std::int64_t> at;

  range_end() = default;
  template <std::integral N>
  range_end(N number) {  // NOLINT(*-explicit-*)
    at = std::is_signed_v<N> || static_cast<std::uint64_t>(number) <= INT64_MAX
             ? static_cast<std::int64_t>(number)
             : INT64_MAX;
  }
  template <expression E>
  range_end(const E& /*e*/) {  // NOLINT(*-explicit-*)
    static_assert(never<E>, "a range's bound is a single integer: use cast<int>(e), or reduce it");
  }

  /// As a bound of `slice`, for which -1 lies before the axis.
  [[nodiscard]] std::int64_t within(std::int64_t extent, bool is_high) const {
    return !at ? (is_high ? extent : -1) : *at < 0 ? *at + extent : *at;
  }
};

struct whole_axis {};

struct host_range {
  range_end begin, end;
  std::int64_t step;
};

template <class E>
concept device_integer = scalar_like<E> && integer_operand<E>;

/// Each of the ends is a `range_end` or an integer on the device.
template <class Begin, class End>
struct device_range {
  Begin begin;
  End end;
  std::int64_t step;
};

template <class Index>
inline constexpr bool is_device_range = false;
template <class Begin, class End>
inline constexpr bool is_device_range<device_range<Begin, End>> = true;

inline std::int64_t checked_step(std::int64_t step) {
  if (step == 0) refuse_numbers("range", "the step cannot be {}.", step);
  return step;
}

template <class Begin, class End>
auto range_between(Begin begin, End end, std::int64_t step) {
  return device_range<Begin, End>{std::move(begin), std::move(end), checked_step(step)};
}

struct new_axis {};

}  // namespace detail

/// All of an axis.
constexpr detail::whole_axis range() { return {}; }

/// Every `step`th element from `begin` up to `end`. A negative bound counts from the end of the
/// axis, and `{}` leaves that end open.
inline detail::host_range range(detail::range_end begin, detail::range_end end,
                                std::int64_t step = 1) {
  return {begin, end, detail::checked_step(step)};
}

/// A bound on the device never counts from the end. Such a range has no shape: it can be combined
/// with others of its length, reduced or assigned to.
template <detail::device_integer Begin, detail::device_integer End>
auto range(Begin&& begin, End&& end, std::int64_t step = 1) {
  return detail::range_between(cast<std::int64_t>(std::forward<Begin>(begin)),
                               cast<std::int64_t>(std::forward<End>(end)), step);
}
template <detail::device_integer Begin>
auto range(Begin&& begin, detail::range_end end, std::int64_t step = 1) {
  return detail::range_between(cast<std::int64_t>(std::forward<Begin>(begin)), end, step);
}
template <detail::device_integer End>
auto range(detail::range_end begin, End&& end, std::int64_t step = 1) {
  return detail::range_between(begin, cast<std::int64_t>(std::forward<End>(end)), step);
}

/// As an index, a new axis of 1.
inline constexpr detail::new_axis newaxis;

namespace detail {

template <int Axis, class E>
auto indexed_from(E&& e) {
  return view_of(std::forward<E>(e), [](auto source) { return source; });
}

template <int Axis, class E, class Begin, class End>
auto moving_part(E&& e, const device_range<Begin, End>& part) {
  const std::int64_t extent = extent_along<Axis>(e);
  op::moving_range how{Axis, std::clamp(part.step, -extent - 1, extent + 1)};
  if constexpr (!expression<Begin>)
    how.from_start = how.step > 0 && part.begin.within(extent, false) <= 0;
  if constexpr (!expression<End>)
    how.to_end = how.step > 0 && part.end.within(extent, true) >= extent;
  const auto on_device = [&]<class Bound>(const Bound& bound, bool is_high) {
    if constexpr (expression<Bound>) {
      return bound;
    } else {
      return number_node<std::int64_t>(bound.within(extent, is_high));
    }
  };
  return view_of(std::forward<E>(e), [&]<class Source>(Source source) {
    const extents shape = open_shape_of(source).with(Axis, moving);
    return make_node<value_t<Source>, Source::static_shape.with(Axis, dynamic)>(
        how, shape, std::move(source), on_device(part.begin, how.step < 0),
        on_device(part.end, how.step > 0));
  });
}

/// Applies `index` to `Axis`, and the others to the axes after it.
template <int Axis, class E, class Index, class... Rest>
auto indexed_from(E&& e, Index&& index, Rest&&... rest) {
  using kind = std::remove_cvref_t<Index>;
  if constexpr (std::is_same_v<kind, new_axis>) {
    return indexed_from<Axis + 1>(expand_dims<Axis>(std::forward<E>(e)),
                                  std::forward<Rest>(rest)...);
  } else if constexpr (std::is_same_v<kind, whole_axis>) {
    return indexed_from<Axis + 1>(std::forward<E>(e), std::forward<Rest>(rest)...);
  } else if constexpr (is_device_range<kind>) {
    return indexed_from<Axis + 1>(moving_part<Axis>(std::forward<E>(e), index),
                                  std::forward<Rest>(rest)...);
  } else if constexpr (std::is_same_v<kind, host_range>) {
    const std::int64_t extent = extent_along<Axis>(e);
    return indexed_from<Axis + 1>(
        slice<Axis>(std::forward<E>(e), index.begin.within(extent, index.step < 0),
                    index.end.within(extent, index.step > 0), index.step),
        std::forward<Rest>(rest)...);
  } else if constexpr (std::is_integral_v<kind>) {
    const std::int64_t extent = extent_along<Axis>(e), at = *range_end(index).at;
    if (at < -extent || at >= extent) refuse_index("operator()", at, extent);
    return indexed_from<Axis>(take<Axis>(std::forward<E>(e), at < 0 ? at + extent : at),
                              std::forward<Rest>(rest)...);
  } else {
    return indexed_from<Axis + rank_v<Index>>(
        take<Axis>(std::forward<E>(e), std::forward<Index>(index)), std::forward<Rest>(rest)...);
  }
}

template <class Index, class... Kinds>
inline constexpr bool is_among = (std::is_same_v<std::remove_cvref_t<Index>, Kinds> || ...);

template <class E, class... Index>
auto indexed(E&& e, Index&&... index) {
  constexpr bool are_indices =
      ((integer_operand<Index> || is_device_range<std::remove_cvref_t<Index>> ||
        is_among<Index, whole_axis, host_range, new_axis>)&&...);
  constexpr bool fit = (0 + ... + int{!is_among<Index, new_axis>}) <= rank_v<E>;
  static_assert(are_indices,
                "an index is an integer, range(begin, end), range() or newaxis: for a mask, use "
                "select(e, mask) or where(mask, a, b)");
  static_assert(fit, "there are more indices than the array's rank");
  static_assert((0 + ... + int{rank_v<Index> > 0}) <= 1,
                "at most one index may be an array: to pair two, use take_along, or reshape(e, "
                "-1)[i * cols + j]");
  if constexpr (are_indices && fit)
    return indexed_from<0>(std::forward<E>(e), std::forward<Index>(index)...);
}

}  // namespace detail
}  // namespace sinew
