// What a loop keeps of each step, so that its backward pass can run the steps in reverse.
#pragma once

#include "sinew/passes/autodiff/local_rule.hpp"

namespace sinew::detail {

/// Whether the host knows a bound on the steps. A huge one only says that the loop ends early.
inline bool is_bounded(const loop_parts& loop) {
  return loop.max_steps >= 0 && loop.max_steps <= std::int64_t{1} << (loop.may_stop() ? 20 : 28);
}

/// The nodes of a step that are worth keeping. Those that the backward pass does not read are
/// pruned later. Beside the variables, they are the small parts that it reads of large arrays, and
/// results that are small for their cost.
inline values kept_values(const traced_function& f, const loop_parts& loop) {
  constexpr std::int64_t ratio = 4;
  const graph& nodes = f.nodes.nodes;
  std::int64_t largest = 0;
  for (const value each : loop.variables) largest = std::max(largest, each.size());
  const auto is_costly = [&](const node& each) {
    if (each.is(node_kind::component))
      return reduced_length(nodes, nodes[each.operands[0]]) > max_short_reduction;
    if (!each.is(node_kind::contract))
      return each.is(node_kind::conv) || each.is(node_kind::softmax_mean);
    const values x{f.nodes[each.operands[0]], f.nodes[each.operands[1]]};
    return product(each.as<op::contract>().extents_of_labels(x)) >
           max_short_reduction * each.size();
  };
  values kept = loop.variables;
  f.primal.for_each_in(loop, [&](int id) {
    const node &each = nodes[id], &root = nodes[nodes.under_views(id)];
    const bool is_small_part = (each.is(node_kind::range) || each.is(node_kind::gather)) &&
                               root.is_array() && root.scope == loop.body &&
                               ratio * each.size() <= root.size();
    if (is_small_part || (each.size() <= ratio * largest && is_costly(each)))
      kept.push_back(f.nodes[id]);
  });
  return kept;
}

/// An array with a row for each step of a loop.
struct loop_tape {
  int loop = 0;      ///< The node of the traced loop.
  int kept = 0;      ///< The node whose values it holds.
  value variable{};  ///< The array, while the loop runs.
  value rows{};      ///< The array afterwards.
};

/// Adds a variable to `loop` that receives `x` at each step.
inline value recorded_in(loop_builder& loop, value x, std::int64_t steps) {
  builder& nodes = *x.owner;
  const signature all{x.type(), spliced(x.shape(), 0, 0, {steps})};
  value room;
  {
    const scope_switch before(nodes, nodes.nodes.scopes[nodes.scope].parent);
    room = nodes.add(op::undefined{nodes.nodes.count()}, {}, all);
  }
  const value rows = loop.carry(room);
  loop.assign(rows, written(rows, rows_at(whole_of(rows), loop.counter()), x));
  return rows;
}

}  // namespace sinew::detail
