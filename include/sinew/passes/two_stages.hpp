// Reductions in two stages. Groups share only the first axis of a reduction, which is too little
// when a costly formula is reduced along several axes to a few results, as a loss is. So the first
// stage keeps the leading axes as its rows.
#pragma once

#include "sinew/passes/rewrite.hpp"

namespace sinew::detail {

/// Whether `each` reduces many elements along several axes, and its results can be reduced again.
inline bool may_take_two_stages(const graph& nodes, const node& each) {
  constexpr std::int64_t min_elements = 1 << 22;
  if (!each.is(node_kind::reduce)) return false;
  const auto how = each.as<op::reduce>();
  return how.axes.size() > 1 && nodes[each.operands[0]].size() >= min_elements && how.k == 0 &&
         how.reducer != reducer_kind::variance;
}

/// How many of the leading `axes` of `shape` the first stage keeps.
inline int axes_to_keep(const dims& shape, const dims& axes) {
  constexpr std::int64_t enough_rows = 4096, min_row = 256;
  int kept = 0;
  for (std::int64_t rows = product(without_axes(shape, axes)); rows < enough_rows; ++kept) {
    if (reduced_length(shape, axes.part(kept + 1, axes.count())) < min_row) break;
    rows *= shape[axes[kept]];
  }
  return reduced_length(shape, axes.part(0, kept)) > 1 ? kept : 0;
}

inline void reduce_in_two_stages(graph_rewrite& pass, const cost_model& model) {
  const graph& old = pass.from;
  const list<int> live = old.live();
  list<int> has_positions = list<int>::filled(old.count(), 0);
  for (int id = 0; id < old.count(); ++id) {
    if (live[id] != 0 && old[id].is(node_kind::component) && old[id].as<op::component>().positions)
      has_positions[old[id].operands[0]] = 1;
  }
  estimator estimates(old, model);
  pass.run([&](int id, values& x) {
    if (!may_take_two_stages(old, old[id]) || has_positions[id] != 0) return value();
    const int source = old[id].operands[0];
    if (!estimates.outgrows_sources(source) && estimates.work_of(source).longest_reduction == 0)
      return value();
    auto how = old[id].as<op::reduce>();
    const dims axes(how.axes.begin(), how.axes.end());
    const int kept = axes_to_keep(old[source].shape, axes);
    if (kept == 0 || old[source].is_stored()) return value();
    const dims first = axes.part(kept, axes.count()), second = axes.part(0, kept);
    how.axes = first;
    x[0] = pass.to.add(op::materialize{}, {pass.to.add(op::component{}, {pass.to.add(how, x)})});
    how.axes = second;
    // The first stage of a mean has divided by the whole count.
    if (how.reducer != reducer_kind::mean) return pass.to.add(how, x);
    return pass.to.add(op::reduce{reducer_kind::sum, second}, {x[0]});
  });
}

}  // namespace sinew::detail
