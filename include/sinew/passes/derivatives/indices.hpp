// The derivatives of operations that move elements by their indices: gathers, writes, scatters and
// sorts.
#pragma once

#include "sinew/passes/derivatives/views.hpp"
#include "sinew/passes/last_write.hpp"

namespace sinew::detail {

/// Whether each element of the first operand should look for its own index among `count`. That
/// fuses with its users, and stores nothing.
inline bool compares_indices(const backward_step& at, std::int64_t count) {
  return at.is_too_large || (count <= max_short_reduction && !at.stored_sum);
}

/// For each place along `axis` of `shape`, the sum of the `parts` whose `index` names it.
inline value sums_by_comparing(value parts, value index, int axis, const dims& shape) {
  const value own = with_unit_axis(places_along(*parts.owner, shape, axis), axis + 1);
  return simplified_sums(
      only_where(equal(with_unit_axis(index, axis), own), with_unit_axis(parts, axis)), {axis + 1});
}

inline value with_rows_added(value table, value index, value rows) {
  return table.owner->add(op::scatter_reduce{}, {table, index, rows});
}

inline void pull_back(const op::gather& how, backward_step& at) {
  const dims shape = at.x[0].shape();
  const int axis = how.axis;
  const std::int64_t count = how.along ? at.x[1].extent(axis) : at.x[1].size();
  const value parts = reshaped(at.given, with_extent(shape, axis, count));
  value sums;
  if (compares_indices(at, count)) {
    const value index =
        how.along ? at.x[1]
                  : reshaped(at.x[1], with_extent(dims::filled(shape.count(), 1), axis, count));
    sums = sums_by_comparing(parts, index, axis, shape);
  } else if (how.along) {
    const value positions = positions_in(at.nodes(), shape, element_type::i64) + 1;
    const value flat = at.nodes().add(how, {positions, at.x[1]}) - 1;
    sums = reshaped(with_rows_added(reshaped(at.take_sum(), {product(shape)}), flat, parts), shape);
  } else {
    sums = with_axis_moved(
        with_rows_added(with_axis_moved(at.take_sum(), axis, 0), reshaped(at.x[1], {count}),
                        with_axis_moved(parts, axis, 0)),
        0, axis);
  }
  at.pass(0, sums, gaps::unused);
}

/// The chain of views `place`, with `array` where it has `root`. What a `prefix` leaves out reads
/// 0, if the views are to be `read`.
inline value views_over(value place, value root, value array, bool read) {  // NOLINT(*-recursion)
  if (place == root) return reshaped(array, root.shape());
  const node view = place.data();
  values x{views_over(place.operand(0), root, array, read)};
  if (view.operands.count() > 1) x.push_back(place.operand(1));
  if (read && view.is(node_kind::prefix)) x.push_back(constant_like(array, 0));
  return add_like(*place.owner, view, x, view);
}

inline value root_of(value place) {
  return (*place.owner)[place.owner->nodes.under_views(place.id)];
}

/// The value gets what was at its place, and the base the rest.
inline void pull_back(const op::write& how, backward_step& at) {
  const value place = at.x[1], root = root_of(place);
  if (at.wants(2)) {
    value part = views_over(place, root, at.given, true);
    if (at.x.count() > 3) part = only_where(at.x[3], part);
    const bool contested = !how.distinct && may_repeat(place);
    if (contested) part = only_where(is_last_write(place, root.size()), part);
    at.pass(2, part, contested || at.x.count() > 3 ? gaps::unused : gaps::none);
  }
  if (!at.wants(0)) return;
  values x = at.x;
  x[0] = at.given;
  x[1] = views_over(place, root, whole_of(at.given), false);
  x[2] = constant_like(at.given, 0);
  at.pass(0, at.nodes().add(how, x), gaps::unused);
}

/// The rows of a scatter's result, for its indices.
class scattered_rows {
 public:
  scattered_rows(const backward_step& at, value index) : at_(at), all_(index) {
    const value rows = known_integer(at.nodes(), at.result.extent(0));
    exists_ = both(constant_like(index, 0) <= index, index < rows);
    index_ = only_where(exists_, index);
  }

  [[nodiscard]] value of(value table) const { return rows_at(table, index_); }

  /// The cotangent of `terms`. Of those that equal an extreme, the first gets it, if it `counts`.
  [[nodiscard]] value share_of(value terms, write_mode mode, value counts = {}) const {
    value wins = in_each_row(exists_, terms);
    if (mode == write_mode::add) return only_where(wins, of(at_.given));
    wins = both(wins, equal(terms, of(at_.result)));
    if (counts) wins = both(wins, counts);
    const element_type type = all_.size() < INT32_MAX ? element_type::i32 : element_type::i64;
    const value order = in_each_row(positions_in(at_.nodes(), all_.shape(), type), terms);
    const value never = identity_like(order, write_mode::minimum);
    const value first = at_.nodes().add(
        op::scatter_reduce{write_mode::minimum},
        {broadcast_to(never, at_.result.shape()), index_, selected(wins, order, never)});
    return only_where(equal(of(first), order), of(at_.given));
  }

 private:
  static value in_each_row(value x, value terms) {
    dims shape = x.shape();
    shape.resize(terms.shape().size(), 1);
    return reshaped(x, shape);
  }

  const backward_step& at_;
  value all_, exists_, index_;
};

inline void pull_back(const op::scatter_reduce& how, backward_step& at) {
  const bool adds = how.mode == write_mode::add;
  const scattered_rows rows(at, at.x[1]);
  const value stays = equal(at.x[0], at.result);
  if (at.wants(0))
    at.pass(0, adds ? at.given : only_where(stays, at.given), adds ? gaps::none : gaps::unused);
  if (at.wants(2))
    at.pass(2, rows.share_of(at.x[2], how.mode, negation(rows.of(stays))), gaps::unused);
}

inline void pull_back(const op::segment_reduce& how, backward_step& at) {
  if (at.result.size() > 0)
    at.pass(1, scattered_rows(at, at.x[0]).share_of(at.x[1], how.mode), gaps::masked);
}

/// Sends `parts` back to the places that `index` names along `axis`. No two are equal.
inline void unsort(backward_step& at, value parts, value index, int axis) {
  const value zeros = zero_cotangent(at.x[0]);
  const gaps more = parts.size() < zeros.size() ? gaps::unused : gaps::none;
  if (compares_indices(at, index.extent(axis)))
    return at.pass(0, sums_by_comparing(parts, index, axis, zeros.shape()), more);
  const value place = at.nodes().add(op::gather{axis, true}, {whole_of(zeros), index});
  at.pass(0, at.nodes().add(op::write{.distinct = true}, {zeros, place, parts}), more);
}

inline void pull_back(op::sort how, backward_step& at) {
  how.positions = true;
  unsort(at, at.given, at.nodes().add(how, at.x), how.axis);
}

inline void pull_back(op::top_k how, backward_step& at) {
  how.positions = true;
  unsort(at, at.given, at.nodes().add(how, at.x), how.axis);
}

/// The two elements around the quantile share its cotangent.
inline void pull_back(const op::quantile& how, backward_step& at) {
  builder& nodes = at.nodes();
  const int axis = how.axis;
  const value order = nodes.add(op::sort{.axis = axis, .positions = true}, {at.x[0]});
  const value own = places_along(nodes, order.shape(), axis), fraction = at.x[2];
  const auto is_at = [&](value rank) {
    return equal(own, with_unit_axis(nodes.add(op::gather{axis}, {order, rank}), axis));
  };
  const value next =
      mapped(operation::minimum, {at.x[1] + 1, known_integer(nodes, order.extent(axis) - 1)});
  const value weight = only_where(is_at(at.x[1]), constant_like(fraction, 1) - fraction) +
                       only_where(is_at(next), fraction);
  at.pass(0, mapped(operation::scale, {weight, with_unit_axis(at.given, axis)}), gaps::unused);
}

}  // namespace sinew::detail
