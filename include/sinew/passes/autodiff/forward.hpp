// Forward mode: one walk from the argument up to the result. A loop carries its tangents beside its
// values, and keeps nothing.
#pragma once

#include "sinew/passes/autodiff/checkpoints.hpp"

namespace sinew::detail {

class forward_mode {
 public:
  explicit forward_mode(traced_function& f)
      : f_(f), nodes_(f.nodes), tangents_(static_cast<std::size_t>(f.nodes.nodes.count())) {}

  /// The tangent of the result, for that of the one root.
  value operator()(value tangent) {
    tangents_[f_.roots[0].id] = cast_to(tangent, widened(tangent.type()));
    f_.primal.for_each_dependent(f_.roots, [&](int id) { visit(id); });
    return tangent_of(f_.y);
  }

 private:
  [[nodiscard]] value tangent_of(value x) const {
    return tangents_[x.id] ? tangents_[x.id] : zero_cotangent(x);
  }

  void visit(int id) {  // NOLINT(misc-no-recursion)
    const node old = nodes_.nodes[id];
    if (old.is(node_kind::loop)) return visit_loop(loop_parts(nodes_[id]));
    f_.primal.copy(id);
    if (!f_.is_active[id]) return;
    if (follows_loop(nodes_.nodes, id)) {
      tangents_[id] = tangents_[source_of_result(nodes_.nodes, old)];
    } else {
      tangents_[id] = old.is_view() || old.is(node_kind::write) ? moved(id) : by_transposing(id);
    }
  }

  void visit_loop(const loop_parts& old) {  // NOLINT(misc-no-recursion)
    loop_builder loop = f_.primal.open(old);
    list<int> active;
    for (int i = 0; i < old.variables.count(); ++i) {
      const value each = old.variables[i];
      if (!f_.is_active[each.id]) continue;
      active.push_back(i);
      tangents_[each.id] = loop.carry(tangent_of(each.operand(0)));
    }
    f_.primal.for_each_in(old, [&](int id) { visit(id); });
    for (const int i : active)
      loop.assign(tangents_[old.variables[i].id], tangent_of(old.nexts[i]));
    f_.primal.close(old, loop);
    for (const int i : active) {
      value& tangent = tangents_[old.variables[i].id];
      tangent = loop.after(tangent);
    }
  }

  /// A view or a write moves tangents as it moves values.
  value moved(int id) {
    const node old = nodes_.nodes[id];
    values x = f_.primal.operands_of(id);
    const value place = old.is(node_kind::write) ? x[1] : value();
    for (int i = 0; i < x.count(); ++i) {
      if (is_floating(widened(x[i].type()))) x[i] = tangent_of(nodes_[old.operands[i]]);
    }
    if (place) x[1] = views_over(place, root_of(place), whole_of(x[0]), false);
    return add_like(nodes_, old, x, {x[0].type(), old.shape});
  }

  /// A rule is linear in the cotangent that it is given, and its transpose takes tangents. That of
  /// an elementwise rule is the rule itself.
  value by_transposing(int id) {
    const list<int> operands = nodes_.nodes[operation_of(nodes_.nodes, id)].operands;
    const bool is_elementwise = nodes_[id].is(node_kind::map);
    const value stand_in =
        nodes_.add(op::independent{{}, -nodes_.nodes.count()}, {zero_cotangent(nodes_[id])});
    cotangent sum;
    for (const int i : f_.is_active.wanted_by(id)) {
      const value tangent = tangents_[operands[i]];
      if (!tangent) continue;
      backward_step at = f_.step_of(id, {is_elementwise ? tangent : stand_in, gaps::unused});
      at.wanted = {i};
      f_.apply_rule(id, at);
      value share = at.passed[i].total;
      if (share && !is_elementwise) {
        traced_function rule{nodes_, f_.costs, f_.options, share, {stand_in}};
        share = pull_back_through(rule, {tangent, gaps::unused}).gradients[0];
      }
      if (share) sum.add({share});
    }
    return sum.total;
  }

  traced_function& f_;
  builder& nodes_;
  values tangents_;
};

}  // namespace sinew::detail
