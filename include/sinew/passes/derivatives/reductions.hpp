// The derivatives of reductions and scans. They reuse the results of the forward pass.
#pragma once

#include "sinew/passes/derivatives/elementwise.hpp"
#include "sinew/passes/derivatives/views.hpp"

namespace sinew::detail {

/// `shape` with an extent of 1 along `axes`.
inline dims with_unit_extents(dims shape, axis_list axes) {
  for (const std::int64_t axis : axes) shape[axis] = 1;
  return shape;
}

/// A formula's value for arrays of arguments, and its slope in one of them, which is none if 0.
struct dual {
  value at;
  value slope{};
};

/// Applies a functor's `formula` to `sides`, and differentiates it in the one numbered `side`.
inline dual applied(value formula, const values& sides, int side) {  // NOLINT(misc-no-recursion)
  builder& nodes = *formula.owner;
  const node made = formula.data();
  if (made.is(node_kind::argument)) {
    const int own = made.as<op::argument>().side;
    return {sides[own], own == side ? constant_like(sides[own], 1) : value()};
  }
  if (!made.is(node_kind::map) && !made.is(node_kind::cast)) return {formula};
  values x, slopes;
  for (const int operand : made.operands) {
    const dual each = applied(nodes[operand], sides, side);
    x.push_back(each.at);
    slopes.push_back(each.slope);
  }
  const value result = add_like(nodes, made, x, {made.type, x[0].shape()});
  cotangent slope;
  for (int i = 0; i < x.count() && is_floating(made.type); ++i) {
    if (!slopes[i]) continue;
    const backward_step at{x, result, cast_to(slopes[i], made.type), gaps::unused};
    const cotangent share =
        made.is(node_kind::map) ? chain_rule(made.as<op::map>(), at)(i) : cotangent{at.given};
    if (share.total) slope.add(share);
  }
  return {result, slope.total};
}

/// Each result of a scan is a step from the one before. So the cotangents of the results follow a
/// linear recurrence from the far end, whose factors are the slopes of those steps.
inline void pull_back(const op::scan& how, backward_step& at) {
  using enum reducer_kind;
  builder& nodes = at.nodes();
  const int axis = how.axis;
  const std::int64_t length = at.result.extent(axis);
  if (at.result.size() == 0) return;
  if (how.reducer == sum)
    return at.pass(0, flipped(running_sums(flipped(at.given, axis), axis), axis));

  const value x = cast_to(at.x[0], at.given.type()), y = cast_to(at.result, at.given.type());
  const value before = part_of(y, axis, -1, length, border_kind::constant);
  value of_before = x, of_own = before;  // as for a product
  if (how.reducer == minimum || how.reducer == maximum) {
    const value stays = either(how.reducer == minimum ? before <= x : x <= before,
                               mapped(operation::isnan, {before}));
    of_before = cast_to(stays, x.type());
    of_own = cast_to(negation(stays), x.type());
  } else if (how.reducer == logsumexp) {
    of_before = only_where(negation(mapped(operation::isinf, {before})),
                           mapped(operation::exp, {before - y}));
    of_own = only_where(negation(mapped(operation::isinf, {x})), mapped(operation::exp, {x - y}));
  } else if (how.reducer == custom) {
    const auto slope_in = [&](int side) {
      const value slope = applied(at.x[2], {before, x}, side).slope;
      return slope ? broadcast_to(slope, x.shape()) : zero_cotangent(x);
    };
    of_before = slope_in(0);
    of_own = slope_in(1);
  }
  const value factors = part_of(of_before, axis, 1, length, border_kind::constant);
  const value total = flipped(
      nodes.add(op::scan{recurrence, axis}, {flipped(factors, axis), flipped(at.given, axis)}),
      axis);
  if (how.reducer == recurrence) {
    if (at.wants(0)) at.pass(0, at.times(total, before), gaps::unused);
    if (at.wants(1)) at.pass(1, total);
    return;
  }
  const value is_first = equal(places_along(nodes, x.shape(), axis), 0);
  at.pass(0, selected(is_first, total, at.times(total, of_own)), gaps::unused);
}

/// A reduction without a formula for its slopes is the last result of a scan. That divides by
/// nothing, so a product may have zeros.
inline void pull_back_as_scan(const op::reduce& how, backward_step& at) {
  const dims shape = at.x[0].shape(), rest = at.result.shape();
  const std::int64_t length = reduced_length(shape, how.axes);
  dims places, moved = rest;
  for (int a = 0, kept = 0; a < shape.count(); ++a) {
    places.push_back(has_axis(how.axes, a) ? moved.count() : kept++);
    if (has_axis(how.axes, a)) moved.push_back(shape[a]);
  }
  const int last = rest.count();
  const op::scan scan{how.reducer, last};
  values x = at.x;
  x[0] = reshaped(at.nodes().add(op::permute{places}, {x[0]}, {.shape = moved}),
                  spliced(rest, last, 0, {length}));
  const value given =
      part_of(with_unit_axis(at.given, last), last, 1 - length, length, border_kind::constant);
  backward_step rows{x, at.nodes().add(scan, x), given, std::max(at.holes, gaps::unused), {0}};
  pull_back(scan, rows);
  if (rows.passed[0].total)
    at.pass(0, unplaced(reshaped(rows.passed[0].total, moved), places, shape), gaps::unused);
}

inline void pull_back(const op::reduce& how, backward_step& at) {
  using enum reducer_kind;
  const value x = at.x[0];
  if (x.size() == 0) return;
  const dims kept = with_unit_extents(x.shape(), how.axes);
  const value given = reshaped(at.given, kept), y = reshaped(at.result, kept);
  if (how.reducer == sum) return at.pass(0, given);
  if (how.reducer == norm)
    return at.pass(0, at.times(at.over(given, selected(equal(y, 0), constant_like(y, 1), y)), x));
  if (how.reducer == logsumexp) {
    // A weight of 0 is a gap, since its score may be the logarithm of 0.
    return at.pass(0, at.times(given, mapped(operation::exp, {x - y})), gaps::unused);
  }
  if (how.reducer == product || how.reducer == custom) return pull_back_as_scan(how, at);
  require(how.reducer == first_minimum || how.reducer == first_maximum, "reduce",
          "only later passes make this reducer, so it has no derivative", at.x);
  dims along = dims::filled(x.rank(), 1);
  for (const std::int64_t axis : how.axes) along[axis] = x.extent(static_cast<int>(axis));
  const value first = at.nodes().add(op::component{true}, {at.nodes().add(how, at.x)});
  at.pass(
      0,
      only_where(equal(positions_in(at.nodes(), along, element_type::i64), reshaped(first, kept)),
                 given),
      gaps::unused);
}

/// The cotangent of each term of a mean along `axes`, with those axes kept.
inline value share_of_mean(const backward_step& at, axis_list axes) {
  const auto length = static_cast<double>(reduced_length(at.x[0].shape(), axes));
  const value count =
      at.x.count() > 1 ? cast_to(at.x[1], at.given.type()) : known_real_like(at.given, length);
  return reshaped(at.given / count, with_unit_extents(at.x[0].shape(), axes));
}

inline void pull_back(const op::mean& how, backward_step& at) {
  at.pass(0, share_of_mean(at, how.axes));
}

inline void pull_back(const op::variance& how, backward_step& at) {
  const value share = share_of_mean(at, how.axes), x = cast_to(at.x[0], share.type());
  const value middle = reshaped(at.nodes().add(op::mean{how.axes}, {x}), share.shape());
  at.pass(0, at.times(share * 2, x - middle));
}

}  // namespace sinew::detail
