// Bufferization: gives an array of its own to each value that is written into, carried by a loop,
// passed to a foreign kernel or assigned to a container.
#pragma once

#include "sinew/passes/last_write.hpp"
#include "sinew/passes/rewrite.hpp"

namespace sinew::detail {

class bufferizer {
 public:
  bufferizer(graph_rewrite& pass, const cost_model& model)
      : pass_(pass), nodes_(pass.to), model_(model) {}

  void run() {
    pass_.run([&](int id, values& x) { return replace(pass_.from[id], x); });
    for (tape_output& each : nodes_.nodes.outputs) {
      // A container has its own shape, so it can take an array that was reshaped.
      const value array = under_reshape(nodes_[each.node]);
      each.node = claimed(array.data().is_array() ? array : nodes_[each.node], 0).id;
    }
  }

 private:
  value replace(const node& old, values& x) {
    if (old.is(node_kind::loop)) return loop(x);
    if (old.is(node_kind::variable)) x[0] = storable(x[0], nodes_.nodes.scopes[old.scope].parent);
    if (old.role == op_role::call) {
      for (value& each : x) each = storable(each, old.scope);
    }
    if (old.is(node_kind::write)) {
      const auto how = old.as<op::write>();
      const bool contested = how.mode == write_mode::assign && !how.distinct && may_repeat(x[1]) &&
                             !repeated_scalar(x[2]);
      const bool in_order = contested && assigns_in_order(model_, x);
      if (const value gathered = contested && !in_order && x.count() == 3 ? as_gather(x) : value())
        return gathered;
      x[0] = storable(x[0], old.scope);
      if (in_order) {
        x[1] = rows_at(x[1].operand(0), operand_in_order(model_, x[1].operand(1)));
        x[2] = operand_in_order(model_, x[2]);
        return nodes_.add(op::write{write_mode::assign_in_order}, x);
      }
      if (contested) x.push_back(is_last_write(x[1], old.size()));
    }
    return {};
  }

  /// A count or an exit that the device decides becomes a limit in memory, which `stop` lowers.
  value loop(values x) {
    value& count = x[op::loop::count_at];
    value& condition = x[op::loop::condition_at];
    const int body = x[op::loop::counter_at].data().scope;
    const int slot = count.is(node_kind::number) ? count.data().as<op::number>().slot : -1;
    const bool stops =
        !condition.is(node_kind::constant) || condition.data().as<op::constant>().word == 0;
    if (stops) {
      const scope_switch inside(nodes_, body);
      condition = nodes_.add(op::stop{}, {x[op::loop::counter_at], condition});
    }
    if (stops || slot < 0)
      count = copy_of(mapped(operation::maximum, {count, constant_like(count, 0)}), nodes_.scope);
    for (int i = op::loop::first_variable_at + 1; i < x.count(); i += 2) x[i] = claimed(x[i], body);
    return nodes_.add(op::loop{slot}, x);
  }

  /// A node with the values of `x` that has no other role.
  value copy_of(value x, int scope) {
    const scope_switch own(nodes_, scope);
    return nodes_.add(op::copy{++copies_}, {x});
  }

  /// `x`, or a copy where storing `x` itself would burden its other users or its own scope.
  value storable(value x, int scope) {
    // Filling an array again is cheaper than copying it.
    const bool generated = nodes_.nodes[nodes_.nodes.under_views(x.id)].is_source();
    return x.data().is_array() || (!generated && x.data().scope == scope) ? x : copy_of(x, scope);
  }

  /// `x` as the new value of one container: an array that is made in `scope`, and for no other.
  value claimed(value x, int scope) {
    claimed_.resize(nodes_.nodes.nodes.size());
    const node& data = x.data();
    const bool shared = data.is_source() || data.scope != scope || data.is(node_kind::input) ||
                        data.is(node_kind::variable) || std::exchange(claimed_[x.id], 1) == 1;
    return shared ? copy_of(x, scope) : x;
  }

  graph_rewrite& pass_;
  builder& nodes_;
  const cost_model& model_;
  list<int> claimed_;
  int copies_ = 0;
};

}  // namespace sinew::detail
