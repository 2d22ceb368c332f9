// Differentiation: replaces each `pullback` and `pushforward` by ordinary operations, which are
// then planned like any others. An inner gradient comes first in the graph, so gradients nest.
#pragma once

#include "sinew/passes/autodiff/chosen_pairs.hpp"
#include "sinew/passes/autodiff/forward.hpp"
#include "sinew/passes/simplify.hpp"

namespace sinew::detail {

inline void write_derivatives(graph_rewrite& pass, const cost_context& costs,
                              const gradient_options& options) {
  builder& nodes = pass.to;
  list<values> results(pass.from.nodes.size());
  estimator estimates(nodes.nodes, costs.model);
  pass.run([&](int id, const values& x) {
    const node& old = pass.from[id];
    if (old.is(node_kind::pushforward)) {
      traced_function f{nodes, costs, options, x[0], {x[1]}};
      return cast_to(forward_mode(f)(x[2]), old.type);
    }
    if (old.is(node_kind::pullback)) {
      traced_function f{nodes, costs, options, x[0],
                        x.part(op::pullback::first_argument_at, x.count())};
      const value given = cast_to(x[1], widened(x[1].type()));
      const pulled_back back =
          pull_back_through(f, {given, given.rank() == 0 ? gaps::none : gaps::unused});
      results[id] = {back.y, given};
      results[id].append(back.gradients);
      return given;
    }
    if (old.is(node_kind::result) && !results[old.operands[0]].empty())
      return cast_to(results[old.operands[0]][old.as<op::result>().operand], old.type);
    // A sum of products has a better derivative than its parts.
    const value simpler = simplified(old, x);
    return with_gradient_of_chosen_pairs(simpler ? simpler : add_like(nodes, old, x, old),
                                         estimates);
  });
}

inline void differentiate(graph_rewrite& pass, const cost_context& costs,
                          const gradient_options& options) {
  graph_rewrite derivatives(pass.from);
  derivatives.to.tracks_weak_floats = derivatives.to.awaits_differentiation = true;
  write_derivatives(derivatives, costs, options);
  graph_rewrite needed(derivatives.to.nodes);
  needed.to.tracks_weak_floats = true;
  prune(needed);
  pass.to.nodes = std::move(needed.to.nodes);
}

}  // namespace sinew::detail
