// Copies a traced function within its own graph, with some of its nodes replaced.
#pragma once

#include "sinew/base/callback.hpp"
#include "sinew/graph/op_table.hpp"

namespace sinew::detail {

/// The operands of a `loop` node, by name.
struct loop_parts {
  value loop, count, counter, condition;
  values variables, nexts;
  int body = 0;
  bool conditional = false;
  std::int64_t max_steps = -1;

  explicit loop_parts(value node)
      : loop(node),
        count(node.operand(op::loop::count_at)),
        counter(node.operand(op::loop::counter_at)),
        condition(node.operand(op::loop::condition_at)),
        body(counter.data().scope),
        conditional(counter.data().as<op::counter>().conditional),
        max_steps(conditional ? 1 : bound_of(counter)) {
    if (max_steps < 0) max_steps = bound_of(count);
    for (int i = op::loop::first_variable_at; i < node.data().operands.count(); i += 2) {
      variables.push_back(node.operand(i));
      nexts.push_back(node.operand(i + 1));
    }
  }

  /// A counter stays below its loop's bound, so it bounds an inner loop too. Otherwise gives -1.
  static std::int64_t bound_of(value x) {
    return x.is(node_kind::counter) ? x.data().as<op::counter>().max_steps : -1;
  }

  [[nodiscard]] bool may_take_no_step() const { return bound_of(counter) <= 0; }
  [[nodiscard]] bool may_stop() const {
    return !condition.is(node_kind::constant) || condition.data().as<op::constant>().word == 0;
  }
};

/// Whether `id` reads the result of a loop.
inline bool follows_loop(const graph& nodes, int id) {
  return nodes[id].is(node_kind::result) && nodes[nodes[id].operands[0]].is(node_kind::loop);
}

class replay {
 public:
  using visitor = callback<void(int id)>;

  /// Copies only what `y` is made from.
  explicit replay(value y)
      : nodes_(*y.owner), needed_(list<int>::filled(y.id + 1, 0)), copies_(needed_.size()) {
    needed_[y.id] = 1;
    for (int id = y.id; id >= 0; --id) {
      if (needed_[id] == 0) continue;
      for (const int operand : nodes_.nodes[id].operands) needed_[operand] = 1;
    }
  }

  /// The latest copy of `id`, or else that node itself.
  value operator[](int id) const {
    return id < copies_.count() && copies_[id] ? copies_[id] : nodes_[id];
  }
  value operator[](value old) const { return (*this)[old.id]; }
  void set(int id, value copy) {
    if (id < copies_.count()) copies_[id] = copy;
  }

  [[nodiscard]] values operands_of(int id) const {
    values x;
    for (const int operand : nodes_.nodes[id].operands) x.push_back((*this)[operand]);
    return x;
  }

  /// Copies `id` as it is.
  void copy(int id) {  // NOLINT(misc-no-recursion)
    const node old = nodes_.nodes[id];
    if (!old.is(node_kind::loop)) return set(id, add_like(nodes_, old, operands_of(id), old));
    const loop_parts parts(nodes_[id]);
    loop_builder loop = open(parts);
    copy_body(parts);
    close(parts, loop);
  }

  /// Visits what depends on `roots`, in order. It passes over the bodies of loops.
  void for_each_dependent(const values& roots, const visitor& visit) const {
    list<int> depends = list<int>::filled(needed_.count(), 0);
    for (int id = 0; id < needed_.count(); ++id) {
      if (needed_[id] == 0) continue;
      for (const int operand : nodes_.nodes[id].operands) depends[id] |= depends[operand];
      if (depends[id] != 0 && nodes_.nodes.encloses(nodes_.nodes[id].scope, nodes_.scope))
        visit(id);
      if (roots.contains(nodes_[id])) depends[id] = 1;
    }
  }

  /// Visits the nodes of a loop's own body in order, except its counter and its variables.
  void for_each_in(const loop_parts& old, const visitor& visit) const {
    for (int id = old.counter.id + 1; id < old.loop.id; ++id) {
      const node& each = nodes_.nodes[id];
      if (needed_[id] != 0 && each.scope == old.body && !each.is(node_kind::variable)) visit(id);
    }
  }
  void copy_body(const loop_parts& old) {
    for_each_in(old, [&](int id) { copy(id); });  // NOLINT(misc-no-recursion)
  }

  /// Starts a copy of `old`, with the same variables in the same order.
  loop_builder open(const loop_parts& old) { return open(old, (*this)[old.count], old.max_steps); }
  /// The same for another count of steps. `initial` replaces the variables' first values.
  loop_builder open(const loop_parts& old, value count, std::int64_t max_steps,
                    const values& initial = {}) {
    loop_builder loop(count, old.conditional, max_steps);
    set(old.counter.id, loop.counter());
    for (int i = 0; i < old.variables.count(); ++i) {
      set(old.variables[i].id,
          loop.carry(initial.empty() ? (*this)[old.variables[i].operand(0)] : initial[i]));
    }
    return loop;
  }

  /// Ends that copy, once its body is written. Unless it `may_stop`, it takes all of its steps.
  value close(const loop_parts& old, loop_builder& loop, bool may_stop = true) {
    for (int i = 0; i < old.variables.count(); ++i)
      loop.assign((*this)[old.variables[i]], (*this)[old.nexts[i]]);
    set(old.loop.id, loop.close(may_stop ? (*this)[old.condition] : value()));
    return (*this)[old.loop];
  }

  /// The steps that the latest copy of `old` took. They are its count, if the host knows that.
  [[nodiscard]] value steps_of(const loop_parts& old) const {
    return old.may_stop() ? result_of((*this)[old.loop], op::loop::counter_at) : (*this)[old.count];
  }

 private:
  builder& nodes_;
  list<int> needed_;
  values copies_;
};

/// `y` with `replacements` in the places of `roots`.
inline value substituted(value y, const values& roots, const values& replacements) {
  replay copies(y);
  for (int i = 0; i < roots.count(); ++i) copies.set(roots[i].id, replacements[i]);
  copies.for_each_dependent(roots, [&](int id) { copies.copy(id); });
  return copies[y];
}

}  // namespace sinew::detail
