// Simplification: folds chains of views, and finds the contractions however they were spelled.
#pragma once

#include "sinew/passes/placed.hpp"
#include "sinew/passes/rewrite.hpp"

namespace sinew::detail {

inline value folded_permute(value permute) {
  const placed_value all = placed(permute);
  return permute.owner->add(op::permute{all.places}, {all.source}, {.shape = permute.shape()});
}

/// The `contract` for the sum of `a * b` along `summed`, or none if an axis is in neither.
inline value contraction(const placed_value& a, const placed_value& b, const dims& extents,
                         const dims& summed, precision products) {
  for (int label = 0; label < extents.count(); ++label) {
    if (extents[label] != 1 && !a.places.contains(label) && !b.places.contains(label)) return {};
  }
  return a.source.owner->add(op::contract{extents.count(), a.places, b.places, summed, products},
                             {a.source, b.source});
}

/// The `contract` for the values of `reduce`, if that is a sum of products.
inline value sum_of_products(value reduce) {
  const value terms = reduce.operand(0);
  const auto how = reduce.data().as<op::reduce>();
  if (how.reducer != reducer_kind::sum || !is_map(terms, operation::multiply)) return {};
  const scope_switch own(*reduce.owner, reduce.data().scope);
  return contraction(placed(terms.operand(0)), placed(terms.operand(1)), terms.shape(),
                     {how.axes.begin(), how.axes.end()}, how.products);
}

/// `contract` with the views of its operands taken into its labels.
inline value folded_contract(const op::contract& contract, const values& x) {
  placed_value a = placed(x[0]), b = placed(x[1]);
  dims extents = dims::filled(contract.labels, 1);
  const auto relabel = [&](placed_value& operand, value whole, axis_list labels) {
    const dims own(labels.begin(), labels.end());
    for (int axis = 0; axis < own.count(); ++axis) {
      if (own[axis] >= 0) extents[own[axis]] = whole.extent(axis);
    }
    for (std::int64_t& place : operand.places) place = place < 0 ? -1 : own[place];
  };
  relabel(a, x[0], contract.left);
  relabel(b, x[1], contract.right);
  return contraction(a, b, extents, {contract.summed.begin(), contract.summed.end()},
                     contract.products);
}

/// What replaces `old`, whose operands are now `x`, or none.
inline value simplified(const node& old, const values& x) {
  if (old.is(node_kind::permute)) return folded_permute(add_like(*x[0].owner, old, x, old));
  if (old.is(node_kind::component)) return sum_of_products(x[0]);
  if (old.is(node_kind::contract)) return folded_contract(old.as<op::contract>(), x);
  return {};
}

inline void simplify(graph_rewrite& pass) {
  pass.run([&](int id, const values& x) { return simplified(pass.from[id], x); });
}

}  // namespace sinew::detail
