// Activity analysis: which nodes lie on a differentiable path from the arguments to the result.
#pragma once

#include "sinew/passes/autodiff/replay.hpp"

namespace sinew::detail {

/// For each scope, the node of its loop among those up to `last`, or -1.
inline list<int> loops_of_scopes(const graph& nodes, int last) {
  list<int> loops = list<int>::filled(nodes.scopes.count(), -1);
  for (int id = 0; id <= last; ++id) {
    if (nodes[id].is(node_kind::loop))
      loops[nodes[nodes[id].operands[op::loop::counter_at]].scope] = id;
  }
  return loops;
}

/// The node that `variable` takes its next value from, or -1 while its loop is open.
inline int next_of(const graph& nodes, const list<int>& loops, int variable) {
  const int loop = loops[nodes[variable].scope];
  if (loop < 0) return -1;
  const list<int>& operands = nodes[loop].operands;
  int at = op::loop::first_variable_at;
  while (operands[at] != variable) at += 2;
  return operands[at + 1];
}

/// The node whose operation gives the value of `id`.
inline int operation_of(const graph& nodes, int id) {
  const bool reads = nodes[id].is(node_kind::component) || nodes[id].is(node_kind::result);
  return reads ? nodes[id].operands[0] : id;
}

class activity {
 public:
  activity(value y, const values& roots)
      : graph_(y.owner->nodes),
        loops_(loops_of_scopes(graph_, y.id)),
        active_(list<int>::filled(y.id + 1, 0)) {
    for (const value each : roots) roots_.push_back(each.id);
    // Loops make cycles, so this takes one search down from the result, and one back up.
    const int first = std::ranges::min(roots_);
    list<list<int>> users(active_.size());
    list<int> reached{y.id};
    for (int next = 0; next < reached.count(); ++next) {
      for (const int source : sources_of(reached[next])) {
        if (source < first) continue;
        if (users[source].empty() && source != y.id) reached.push_back(source);
        users[source].push_back(reached[next]);
      }
    }
    reached = roots_;
    while (!reached.empty()) {
      const int id = reached.back();
      reached.pop_back();
      if (id <= y.id && std::exchange(active_[id], 1) == 0) reached.append(users[id]);
    }
  }

  bool operator[](int id) const { return id < active_.count() && active_[id] != 0; }
  [[nodiscard]] bool is_root(int id) const { return roots_.contains(id); }

  /// Whether the loop carries an active value.
  [[nodiscard]] bool carries(const loop_parts& loop) const {
    return std::ranges::any_of(loop.variables, [&](value each) { return (*this)[each.id]; });
  }

  /// The places of the active operands of the operation that gives `id`.
  [[nodiscard]] list<int> wanted_by(int id) const {
    const node& made = graph_[operation_of(graph_, id)];
    list<int> places;
    for (int i = 0; i < made.operands.count(); ++i) {
      if (is_differentiable(made, i) && (*this)[made.operands[i]]) places.push_back(i);
    }
    return places;
  }

  /// The nodes to which `id` may pass a cotangent.
  [[nodiscard]] list<int> sources_of(int id) const {
    const node& each = graph_[id];
    if (!is_floating(widened(each.type)) || is_root(id)) return {};
    if (follows_loop(graph_, id)) return {source_of_result(graph_, each)};
    const node& made = graph_[operation_of(graph_, id)];
    list<int> sources;
    for (int i = 0; i < made.operands.count(); ++i) {
      if (is_differentiable(made, i)) sources.push_back(made.operands[i]);
    }
    if (each.is(node_kind::variable) && loops_[each.scope] >= 0)
      sources.push_back(next_of(graph_, loops_, id));
    return sources;
  }

 private:
  static bool is_differentiable(const node& user, int i) {
    using custom = op::custom_gradient;
    if (user.is(node_kind::custom_gradient))
      return i == custom::value_at || (i >= custom::first_argument_at && i % 2 == 1);
    return !user.is(node_kind::stop_gradient);
  }

  const graph& graph_;
  list<int> loops_;
  list<int> roots_;
  list<int> active_;
};

}  // namespace sinew::detail
