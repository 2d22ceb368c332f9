// Reverse mode: one walk from the result down to the arguments. A loop becomes a loop that runs its
// body backwards.
#pragma once

#include "sinew/passes/autodiff/tapes.hpp"

namespace sinew::detail {

class reverse_mode {
 public:
  /// Every tape that was written, in the forward pass and inside backward ones.
  list<loop_tape> tapes;

  /// Writes the forward pass.
  explicit reverse_mode(traced_function& f) : f_(f), nodes_(f.nodes), graph_(f.nodes.nodes) {
    f.primal.for_each_dependent(f.roots, [&](int id) { copy_forward(id); });
  }

  /// The gradient for each root.
  values operator()(const cotangent& given) {
    cotangents sums(static_cast<std::size_t>(graph_.count()));
    if (f_.is_active[f_.y.id]) sums[f_.y.id] = given;
    sweep(sums, f_.y.id, {});
    values gradients;
    for (const value each : f_.roots) gradients.push_back(total_of(sums, each));
    return gradients;
  }

 private:
  using cotangents = list<cotangent>;

  static value total_of(const cotangents& sums, value x) {
    return sums[x.id].total ? sums[x.id].total : zero_cotangent(x);
  }

  /// A `when` needs no tape, and a loop without a bound has no room for one.
  static bool has_tapes(const loop_parts& loop) { return !loop.conditional && is_bounded(loop); }

  void copy_forward(int id) {  // NOLINT(misc-no-recursion)
    if (!graph_[id].is(node_kind::loop)) return f_.primal.copy(id);
    const loop_parts old(nodes_[id]);
    if (!f_.is_active.carries(old) || !has_tapes(old)) return f_.primal.copy(id);
    loop_builder loop = f_.primal.open(old);
    f_.primal.copy_body(old);
    const int first = tapes.count();
    for (const value each : kept_values(f_, old))
      tapes.push_back({id, each.id, recorded_in(loop, f_.primal[each], old.max_steps)});
    f_.primal.close(old, loop);
    for (int i = first; i < tapes.count(); ++i) tapes[i].rows = loop.after(tapes[i].variable);
  }

  /// Passes on the cotangents of the nodes up to `last`, except those of `ends`.
  void sweep(cotangents& sums, int last, const list<int>& ends) {  // NOLINT(misc-no-recursion)
    for (int id = last; id >= 0; --id) {
      if (graph_[id].is(node_kind::loop)) run_backwards(sums, loop_parts(nodes_[id]));
      if (!sums[id].total || graph_[id].is(node_kind::variable) || f_.is_active.is_root(id) ||
          ends.contains(id))
        continue;
      if (follows_loop(graph_, id)) {
        sums[source_of_result(graph_, graph_[id])].add(sums[id]);
      } else if (!add_in_place(sums, id)) {
        pass_on(sums, id);
      }
    }
  }

  void pass_on(cotangents& sums, int id) {
    const list<int> operands = graph_[operation_of(graph_, id)].operands;
    backward_step at = f_.step_of(id, sums[id]);
    cotangent& first = sums[operands[0]];
    const bool is_stored = first.total && lies_in_memory(first.total);
    if (is_stored) at.stored_sum = first.total;
    f_.apply_rule(id, at);
    if (is_stored && !at.stored_sum) {
      first = {at.passed[0].total, std::min(first.holes, at.passed[0].holes)};
      at.passed[0] = {};
    }
    for (int i = 0; i < operands.count(); ++i) {
      if (at.passed[i].total) sums[operands[i]].add(at.passed[i]);
    }
  }

  /// Whether no two elements of `view` are the same element of its source.
  [[nodiscard]] bool is_injective(const node& view) const {
    if (view.is(node_kind::gather)) return graph_[view.operands[1]].size() == 1;
    if (view.is(node_kind::permute)) return view.size() == graph_[view.operands[0]].size();
    if (!view.is(node_kind::range)) return view.is(node_kind::reshape);
    const border_kind border = view.as<op::range>().border;
    return border == border_kind::none ||
           (border == border_kind::constant && view.operands.count() == 2);
  }

  /// A small part of an array adds its cotangent to that part of a stored sum, at the cost of what
  /// it covers.
  bool add_in_place(cotangents& sums, int id) {
    constexpr std::int64_t min_ratio = 4;
    value root = nodes_[id];
    while (is_injective(root.data())) root = root.operand(0);
    cotangent& sum = sums[root.id];
    if (root.id == id || !sum.total || !lies_in_memory(sum.total) ||
        min_ratio * graph_[id].size() > root.size())
      return false;
    const value old = part_of_copy(id, root.id, sum.total);
    sum.total =
        written(sum.total, part_of_copy(id, root.id, whole_of(sum.total)), old + sums[id].total);
    sum.holes = std::min(sum.holes, std::max(sums[id].holes, gaps::unused));
    return true;
  }

  /// The chain of views from `root` up to `id`, applied to `array`.
  value part_of_copy(int id, int root, value array) {  // NOLINT(misc-no-recursion)
    if (id == root) return array;
    const node view = graph_[id];
    values x = f_.primal.operands_of(id);
    x[0] = part_of_copy(view.operands[0], root, array);
    return add_like(nodes_, view, x, view);
  }

  /// The active values that a loop reads from outside.
  struct loop_inputs {
    list<int> ids;
    gaps holes = gaps::unused;  ///< Those that the body can make.
  };

  /// The cotangent of each input is summed over the steps in an array. So a view or a pair formula
  /// is no input, and the walk goes on to what it is made from.
  loop_inputs inputs_of(const loop_parts& loop) {
    loop_inputs found;
    list<int> seen = list<int>::filled(loop.loop.id, 0), reached;
    for (int i = 0; i < loop.variables.count(); ++i) {
      seen[loop.variables[i].id] = 1;
      if (f_.is_active[loop.variables[i].id]) reached.push_back(loop.nexts[i].id);
    }
    for (int next = 0; next < reached.count(); ++next) {
      const int id = reached[next];
      if (!f_.is_active[id] || std::exchange(seen[id], 1) == 1) continue;
      const node& each = graph_[id];
      if (!graph_.encloses(loop.body, each.scope) && !is_formula_of_inputs(id)) {
        found.ids.push_back(id);
        continue;
      }
      if (is_map(nodes_[id], operation::select) || each.is(node_kind::prefix) ||
          graph_.scopes[each.scope].conditional)
        found.holes = gaps::masked;
      reached.append(f_.is_active.sources_of(id));
    }
    if (loop.may_take_no_step()) found.holes = gaps::masked;
    return found;
  }

  bool is_formula_of_inputs(int id) {
    const node& each = graph_[id];
    return each.is_view() ||
           (!each.is_array() && !f_.is_active.is_root(id) && f_.estimates.outgrows_sources(id));
  }

  /// The cotangents of a loop's results wait at its variables.
  void run_backwards(cotangents& sums, const loop_parts& old) {  // NOLINT(misc-no-recursion)
    if (std::ranges::none_of(old.variables, [&](value each) { return !!sums[each.id].total; }))
      return;
    loop_inputs inputs = inputs_of(old);
    values carried;
    for (const value each : old.variables) {
      if (f_.is_active[each.id]) carried.push_back(each);
      inputs.holes = std::max(inputs.holes, sums[each.id].holes);
    }
    const value steps = f_.primal.steps_of(old);
    loop_builder loop(steps, old.conditional, old.max_steps);
    restore_step(old, steps - 1 - loop.counter());

    cotangents inner(static_cast<std::size_t>(old.loop.id));
    values of_inputs, of_carried;
    for (const int id : inputs.ids)
      inner[id] = {of_inputs.push_back(loop.carry(total_of(sums, nodes_[id]))), inputs.holes};
    for (const value each : carried) of_carried.push_back(loop.carry(total_of(sums, each)));
    for (int i = 0; i < carried.count(); ++i) {
      const value next = old.nexts[old.variables.find(carried[i])];
      if (f_.is_active[next.id])
        inner[next.id].add({reshaped(of_carried[i], next.shape()), inputs.holes});
    }
    sweep(inner, old.loop.id - 1, inputs.ids);
    for (int i = 0; i < of_inputs.count(); ++i)
      loop.assign(of_inputs[i], inner[inputs.ids[i]].total);
    for (int i = 0; i < carried.count(); ++i)
      loop.assign(of_carried[i], total_of(inner, carried[i]));
    loop.close();

    for (int i = 0; i < of_inputs.count(); ++i) {
      cotangent& sum = sums[inputs.ids[i]];
      sum = {loop.after(of_inputs[i]),
             sum.total ? std::min(sum.holes, inputs.holes) : inputs.holes};
    }
    for (int i = 0; i < carried.count(); ++i) {
      sums[carried[i].id] = {};
      const value initial = carried[i].operand(0);
      if (f_.is_active[initial.id]) sums[initial.id].add({loop.after(of_carried[i]), inputs.holes});
    }
  }

  /// Copies the forward step `t` of `old` into the body of its backward loop.
  void restore_step(const loop_parts& old, value t) {  // NOLINT(misc-no-recursion)
    replay& primal = f_.primal;
    list<int> restored;
    if (has_tapes(old)) {
      for (const loop_tape& each : tapes) {
        if (each.loop != old.loop.id || each.rows.operand(0) != primal[old.loop]) continue;
        primal.set(restored.push_back(each.kept), rows_at(each.rows, t));
      }
    } else if (old.conditional) {
      for (const value each : old.variables) primal.set(each.id, primal[each.operand(0)]);
    } else {
      loop_builder again = primal.open(old, t, old.max_steps);
      primal.copy_body(old);
      primal.close(old, again, false);
      for (const value each : old.variables) primal.set(each.id, again.after(primal[each]));
    }
    primal.set(old.counter.id, t);
    primal.for_each_in(old, [&](int id) {
      if (!restored.contains(id)) copy_forward(id);
    });
  }

  traced_function& f_;
  builder& nodes_;
  const graph& graph_;
};

}  // namespace sinew::detail
