// Adds the nodes of a tape that have no complex numbers.
#pragma once

#include "sinew/graph/moving_axes.hpp"

namespace sinew::detail {

/// `recorded` is a node of the tape, whose operands are `x`.
inline moving_value decoded_real(builder& nodes, const node& recorded, const moving_values& x) {
  values plain;
  bool moves = recorded.is(node_kind::moving_range);
  for (const moving_value& each : x) {
    moves |= !each.lengths.empty();
    plain.push_back(each.all);
  }
  // The positions of a reduction depend on the lengths under it.
  moves |= recorded.is(node_kind::component) && plain[0].operand(0).is(node_kind::prefix);
  if (moves) return moving_decoder(nodes, recorded, x)();

  if (recorded.is(node_kind::counter)) nodes.open_scope(recorded.as<op::counter>().conditional);
  if (recorded.is(node_kind::loop)) nodes.close_scope();
  nodes.awaits_differentiation |= recorded.is(node_kind::independent);
  // A container may first be touched in a deeper loop than one that carries it.
  int scope = nodes.scope;
  if (recorded.is(node_kind::variable)) {
    const int depth = recorded.as<op::variable>().depth;
    while (nodes.nodes.scopes[scope].depth > depth) scope = nodes.nodes.scopes[scope].parent;
  }
  const scope_switch own(nodes, scope);
  return {add_like(nodes, recorded, plain, recorded)};
}

/// The same for an operation that no tape holds.
template <class Op>
moving_value decoded_real(const Op& op, const signature& result, const moving_values& x) {
  node recorded{result, Op::kind};
  write_attributes(op, recorded.attributes);
  return decoded_real(*x[0].all.owner, recorded, x);
}

}  // namespace sinew::detail
