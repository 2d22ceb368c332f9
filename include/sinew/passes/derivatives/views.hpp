// The transposes of views that repeat, slice and pad. All of them are gathers, with no atomics.
#pragma once

#include "sinew/passes/derivatives/rule.hpp"
#include "sinew/passes/simplify.hpp"

namespace sinew::detail {

inline void pull_back(const op::reshape& /*how*/, backward_step& at) {
  at.pass(0, reshaped(at.given, at.x[0].shape()));
}

/// The sums of `x` along `axes`, as a contraction if they are one.
inline value simplified_sums(value x, const dims& axes, precision products = precision::exact) {
  if (reduced_length(x.shape(), axes) == 1) return reshaped(x, without_axes(x.shape(), axes));
  if (is_map(x, operation::negate))
    return mapped(operation::negate, {simplified_sums(x.operand(0), axes, products)});
  const value sums = summed(x, axes, products), contracted = sum_of_products(sums.operand(0));
  return contracted ? contracted : sums;
}

/// The transpose of a `permute` that has these `places`, and a source of this `shape`.
inline value unplaced(value x, const dims& places, const dims& shape,
                      precision products = precision::exact) {
  builder& nodes = *x.owner;
  dims repeated, back;
  for (int a = 0; a < x.rank(); ++a)
    places.contains(a) ? back.push_back(places.find(a)) : repeated.push_back(a);
  value all =
      nodes.add(op::permute{back}, {simplified_sums(x, repeated, products)}, {.shape = shape});
  // Axes with one place are a diagonal.
  for (int a = 0; a < places.count(); ++a) {
    const int first = places.find(places[a]);
    if (places[a] >= 0 && first != a)
      all =
          only_where(equal(places_along(nodes, shape, a), places_along(nodes, shape, first)), all);
  }
  return all;
}

/// The transpose of `broadcast_to`.
inline value summed_to(value x, const dims& shape, precision products = precision::exact) {
  dims places;
  for (int a = 0; a < shape.count(); ++a)
    places.push_back(shape[a] == 1 ? -1 : a + x.rank() - shape.count());
  return unplaced(x, places, shape, products);
}

inline void pull_back(const op::permute& how, backward_step& at) {
  const dims places(how.places.begin(), how.places.end());
  const bool is_diagonal =
      at.result.size() < at.x[0].size() || std::ranges::any_of(places, [&](std::int64_t place) {
        return place >= 0 && std::ranges::count(places, place) > 1;
      });
  at.pass(0, unplaced(at.given, places, at.x[0].shape()), is_diagonal ? gaps::unused : gaps::none);
}

/// `x` with `axis` split in two, of which the second has `inner` elements. Zeros fill it up.
inline value split_axis(value x, int axis, std::int64_t inner) {
  const std::int64_t outer = divide_up(x.extent(axis), inner);
  return reshaped(part_of(x, axis, 0, outer * inner, border_kind::constant),
                  spliced(x.shape(), axis, 1, {outer, inner}));
}

inline value joined_axes(value x, int axis) {
  return reshaped(x, spliced(x.shape(), axis, 2, {x.extent(axis) * x.extent(axis + 1)}));
}

inline value flipped(value x, int axis) {
  const value last = integer_constant(*x.owner, element_type::index, x.extent(axis) - 1);
  return x.owner->add(op::range{axis, -1}, {x, last}, {.shape = x.shape()});
}

class range_transpose {
 public:
  range_transpose(const op::range& how, backward_step& at)
      : how_(how), at_(at), offset_(at.x[1]), extent_(at.x[0].extent(how.axis)) {}

  void run() {
    if (at_.wants(2) && how_.border == border_kind::constant)
      at_.pass(2, summed_to(only_where(is_outside(), at_.given), {}), gaps::unused);
    if (!at_.wants(0) || at_.result.size() == 0 || extent_ == 0) return;
    const bool covers = how_.border != border_kind::none && at_.result.size() > at_.x[0].size();
    const bool reverses = how_.border == border_kind::none && at_.result.size() == at_.x[0].size();
    const value part = how_.border == border_kind::wrap    ? wrapped()
                       : how_.border == border_kind::clamp ? inside() + at_edges()
                                                           : inside();
    at_.pass(0, part, covers || reverses ? gaps::none : gaps::unused);
  }

 private:
  [[nodiscard]] value ranged(value x, std::int64_t step, border_kind border, value offset,
                             std::int64_t length) const {
    return at_.nodes().add(op::range{how_.axis, step, border}, {x, offset},
                           {.shape = with_extent(x.shape(), how_.axis, length)});
  }

  /// An offset from the host stays one, with its bounds.
  [[nodiscard]] value opposite_offset() const {
    if (offset_.type() != element_type::index) return mapped(operation::negate, {offset_});
    if (offset_.is(node_kind::constant))
      return constant_like(offset_, -offset_.data().as<op::constant>().word);
    auto number = offset_.data().as<op::number>();
    number.unit = -number.unit;
    return at_.nodes().add(number, {}, {element_type::index});
  }

  /// The share of the elements that the range takes from inside its source.
  [[nodiscard]] value inside() const {
    const int axis = how_.axis;
    value spaced = at_.given;
    if (const std::int64_t stride = std::abs(how_.step); stride > 1) {
      spaced = joined_axes(
          part_of(with_unit_axis(spaced, axis + 1), axis + 1, 0, stride, border_kind::constant),
          axis);
    }
    if (offset_.type() == element_type::index) {
      return how_.step < 0 ? ranged(spaced, -1, border_kind::constant, offset_, extent_)
                           : ranged(spaced, 1, border_kind::constant, opposite_offset(), extent_);
    }
    // A constant border would report what lies past a device's offset as an index out of range.
    const value length = known_integer(at_.nodes(), spaced.extent(axis));
    const value first = how_.step < 0 ? length - offset_ - 1 : opposite_offset();
    const value place = places_along(at_.nodes(), at_.x[0].shape(), axis) + first;
    return only_where(both(constant_like(place, 0) <= place, place < length),
                      ranged(how_.step < 0 ? flipped(spaced, axis) : spaced, 1, border_kind::clamp,
                             first, extent_));
  }

  /// The place in the source that each element of the range asks for.
  [[nodiscard]] value places() const {
    return places_along(at_.nodes(), at_.given.shape(), how_.axis) * how_.step +
           cast_to(offset_, element_type::i64);
  }

  [[nodiscard]] value is_outside() const {
    return either(places() < 0, known_integer(at_.nodes(), extent_) <= places());
  }

  /// The first and the last element also stand for all that lie beyond them.
  [[nodiscard]] value at_edges() const {
    const value last = known_integer(at_.nodes(), extent_ - 1);
    const value own = places_along(at_.nodes(), at_.x[0].shape(), how_.axis);
    const auto total = [&](value is_beyond) {
      return with_unit_axis(summed(only_where(is_beyond, at_.given), {how_.axis}), how_.axis);
    };
    return only_where(equal(own, 0), total(places() < 0)) +
           only_where(equal(own, last), total(last < places()));
  }

  /// Only a step of 1 wraps.
  [[nodiscard]] value wrapped() const {
    const value turns = simplified_sums(split_axis(at_.given, how_.axis, extent_), {how_.axis});
    return ranged(turns, 1, border_kind::wrap, opposite_offset(), extent_);
  }

  op::range how_;
  backward_step& at_;
  value offset_;
  std::int64_t extent_;
};

inline void pull_back(const op::range& how, backward_step& at) { range_transpose(how, at).run(); }

/// Overlap-add. The element `stride * p + r` gets the tap `stride * q + r` of the window `p - q`.
inline void pull_back(const op::windows& how, backward_step& at) {
  builder& nodes = at.nodes();
  const int axis = how.axis, lag = at.x[0].rank();
  const value taps = split_axis(at.given, lag, how.stride);
  const std::int64_t lags = taps.extent(lag), windows = taps.extent(axis);
  const std::int64_t places = divide_up(at.x[0].extent(axis), how.stride);
  value sums;
  if (lags <= max_short_reduction) {
    for (std::int64_t q = 0; q < lags; ++q) {
      const value part = part_of(slice_at(taps, lag, q), axis, -q, places, border_kind::constant);
      sums = sums ? sums + part : part;
    }
  } else {
    const dims shape = with_extent(taps.shape(), axis, places);
    const value from = places_along(nodes, shape, axis) - places_along(nodes, shape, lag);
    const value exists = both(constant_like(from, 0) <= from, from < known_integer(nodes, windows));
    const value skewed = nodes.add(op::gather{axis, true}, {taps, only_where(exists, from)});
    sums = summed(only_where(exists, skewed), {lag});
  }
  const value joined = joined_axes(with_axis_moved(sums, lag, axis + 1), axis);
  const bool covers = how.stride <= how.size && (at.x[0].extent(axis) - how.size) % how.stride == 0;
  at.pass(0, part_of(joined, axis, 0, at.x[0].extent(axis)), covers ? gaps::none : gaps::unused);
}

inline void pull_back(const op::prefix& how, backward_step& at) {
  const value is_used = places_along(at.nodes(), at.given.shape(), how.axis) < at.x[1];
  if (at.wants(2)) at.pass(2, summed_to(only_where(negation(is_used), at.given), {}), gaps::unused);
  if (at.wants(0))
    at.pass(0, at.nodes().add(how, {at.given, at.x[1], constant_like(at.given, 0)}), gaps::masked);
}

inline void pull_back(const op::concat& how, backward_step& at) {
  std::int64_t first = 0;
  for (int i = 0; i < at.x.count(); first += at.x[i++].extent(how.axis)) {
    if (at.wants(i)) at.pass(i, part_of(at.given, how.axis, first, at.x[i].extent(how.axis)));
  }
}

}  // namespace sinew::detail
