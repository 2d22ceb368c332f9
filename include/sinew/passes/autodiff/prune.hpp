// Drops what no output needs, down to single variables of loops. Differentiation copies loops and
// keeps whatever a backward pass might read, and counts on this to remove the rest.
#pragma once

#include "sinew/passes/autodiff/activity.hpp"
#include "sinew/passes/rewrite.hpp"

namespace sinew::detail {

/// A flag for each node that `roots` need.
inline list<int> needed_by(const graph& nodes, list<int> roots) {
  const list<int> loops = loops_of_scopes(nodes, nodes.count() - 1);
  list<int> needed = list<int>::filled(nodes.count(), 0);
  while (!roots.empty()) {
    const int id = roots.back();
    roots.pop_back();
    if (id < 0 || std::exchange(needed[id], 1) == 1) continue;
    const node& each = nodes[id];
    const int used = each.is(node_kind::loop)              ? op::loop::first_variable_at
                     : each.is(node_kind::custom_gradient) ? 1
                                                           : each.operands.count();
    roots.append(each.operands.part(0, used));
    roots.push_back(loops[each.scope]);
    if (each.is(node_kind::variable)) roots.push_back(next_of(nodes, loops, id));
    if (follows_loop(nodes, id)) roots.push_back(source_of_result(nodes, each));
  }
  return needed;
}

inline void prune(graph_rewrite& pass) {
  const graph& old = pass.from;
  list<int> roots;
  for (const tape_output& each : old.outputs) roots.push_back(each.node);
  for (int id = 0; id < old.count(); ++id) {
    const bool has_effects =
        old[id].is(node_kind::kernel_call) && !old[id].as<op::kernel_call>().is_pure;
    if (has_effects || old[id].is(node_kind::input)) roots.push_back(id);
  }
  const list<int> needed = needed_by(old, roots);
  // The operands of a loop that stay, among its first `count`.
  const auto staying = [&](const node& loop, int count) {
    list<int> places;
    for (int i = 0; i < count; ++i) {
      if (i < op::loop::first_variable_at || needed[loop.operands[i - 1 + i % 2]] != 0)
        places.push_back(i);
    }
    return places;
  };
  pass.run([&](int id, values& x) {
    const node& each = old[id];
    if (needed[id] == 0) return integer_constant(pass.to, element_type::boolean, 0);
    if (follows_loop(old, id))
      return result_of(x[0], staying(old[each.operands[0]], each.as<op::result>().operand).count());
    if (each.is(node_kind::loop)) {
      values kept;
      for (const int i : staying(each, x.count())) kept.push_back(x[i]);
      x = kept;
    }
    return value();
  });
}

}  // namespace sinew::detail
