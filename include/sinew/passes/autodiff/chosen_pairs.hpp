// Extremes of pair formulas, such as the distance to the nearest point. Their gradient is that of
// the formula at the chosen pairs alone, and costs nothing for all the others.
#pragma once

#include "sinew/passes/derivatives/reductions.hpp"

namespace sinew::detail {

/// Writes a formula again, for the places that an index chooses along one of its axes.
class formula_at_index {
 public:
  formula_at_index(estimator& estimates, value index) : estimates_(estimates), index_(index) {}

  /// `take_along(x, index)`, with the gather moved down to what `x` is made from.
  value operator()(value x, int axis) {
    dims places;
    for (int a = 0; a < x.rank(); ++a) places.push_back(a == axis ? chosen : a);
    return at(x, places, index_.shape());
  }

 private:
  static constexpr std::int64_t chosen = -2;

  /// An array of `shape`. Each axis of `x` runs along the axis that `places` names, or is `chosen`.
  value at(value x, const dims& places, const dims& shape) {  // NOLINT(misc-no-recursion)
    lookup_key key{x.id};
    key.append(places);
    key.append(shape);
    if (const value* known = known_.find(key)) return *known;
    const placed_value under = placed(x);
    dims own = under.places;
    for (std::int64_t& place : own) place = place < 0 ? -1 : places[place];
    const value made = own.contains(chosen)
                           ? choosing(under.source, own, shape)
                           : x.owner->add(op::permute{own}, {under.source}, {.shape = shape});
    return known_[key] = made;
  }

  value choosing(value x, const dims& places, const dims& shape) {  // NOLINT(misc-no-recursion)
    builder& nodes = *x.owner;
    const node old = x.data();
    if (!estimates_.outgrows_sources(x.id)) return gathered(x, places, shape);
    if (old.is(node_kind::map) || old.is(node_kind::cast)) {
      values operands;
      for (const int each : old.operands) operands.push_back(at(nodes[each], places, shape));
      return add_like(nodes, old, operands, {old.type, shape});
    }
    if (old.is(node_kind::contract))
      return choosing(old.as<op::contract>().by_tiles({x.operand(0), x.operand(1)}), places, shape);
    if (!old.is(node_kind::component) || old.as<op::component>().positions)
      return gathered(x, places, shape);
    const node reduce = x.operand(0).data();
    auto how = reduce.as<op::reduce>();
    values operands;
    for (const int each : reduce.operands) operands.push_back(nodes[each]);
    dims inner = places, longer = shape, axes;
    for (const std::int64_t axis : how.axes) {
      inner.insert(static_cast<int>(axis), axes.push_back(longer.count()));
      longer.push_back(operands[0].extent(static_cast<int>(axis)));
    }
    operands[0] = at(operands[0], inner, longer);
    how.axes = axes;
    return nodes.add(op::component{}, {nodes.add(how, operands)});
  }

  [[nodiscard]] value gathered(value x, const dims& places, const dims& shape) const {
    dims padded = index_.shape();
    padded.resize(shape.size(), 1);
    value position = constant_like(index_, 0);
    for (int a = 0; a < x.rank(); ++a) {
      if (places[a] == -1) continue;
      position = position * known_integer(*x.owner, x.extent(a)) +
                 (places[a] == chosen ? reshaped(index_, padded)
                                      : places_along(*x.owner, shape, static_cast<int>(places[a])));
    }
    return broadcast_to(rows_at(reshaped(x, {x.size()}), position), shape);
  }

  estimator& estimates_;
  value index_;
  key_map<value> known_;
};

/// `y`, marked with that gradient if it holds the extremes of a pair formula along one axis.
inline value with_gradient_of_chosen_pairs(value y, estimator& estimates) {
  builder& nodes = *y.owner;
  const bool is_top_k = y.is(node_kind::top_k);
  if (!is_floating(y.type()) || (!is_top_k && !y.is(node_kind::component))) return y;
  const value source = is_top_k ? y.operand(0) : y.operand(0).operand(0);
  if (!estimates.outgrows_sources(source.id)) return y;
  int axis = 0;
  value index;
  if (is_top_k) {
    auto how = y.data().as<op::top_k>();
    how.positions = true;
    axis = how.axis;
    index = nodes.add(how, {source});
  } else {
    const auto how = y.operand(0).data().as<op::reduce>();
    if (how.axes.size() != 1 ||
        (how.reducer != reducer_kind::first_minimum && how.reducer != reducer_kind::first_maximum))
      return y;
    axis = static_cast<int>(how.axes[0]);
    index = with_unit_axis(nodes.add(op::component{true}, {y.operand(0)}), axis);
  }
  const value again = reshaped(formula_at_index(estimates, index)(source, axis), y.shape());
  const value same = nodes.add(op::independent{{}, -nodes.nodes.count()}, {zero_cotangent(y)});
  return nodes.add(op::custom_gradient{},
                   {nodes.add(op::stop_gradient{}, {y}), same, same, again, same});
}

}  // namespace sinew::detail
