// Applies the derivative's rule of one node, for either mode.
#pragma once

#include <fmt/core.h>

#include "sinew/passes/autodiff/activity.hpp"
#include "sinew/passes/autodiff/context.hpp"
#include "sinew/passes/derivatives/table.hpp"

namespace sinew::detail {

/// A function under differentiation: its nodes, and the copies that its derivative reads.
struct traced_function {
  builder& nodes;
  const cost_context& costs;
  const gradient_options& options;
  value y;
  values roots;
  activity is_active{y, roots};
  replay primal{y};
  estimator estimates{nodes.nodes, costs.model};

  /// The step of `id`, before its rule has run.
  backward_step step_of(int id, const cotangent& given) {
    const int made = operation_of(nodes.nodes, id), source = nodes.nodes[made].operands[0];
    backward_step at{primal.operands_of(made), primal[id], given.total, given.holes,
                     is_active.wanted_by(id)};
    at.is_too_large =
        nodes.nodes[source].bytes() > costs.scratch_bytes && estimates.outgrows_sources(source);
    return at;
  }

  void apply_rule(int id, backward_step& at) const {
    const node made = nodes.nodes[operation_of(nodes.nodes, id)];
    if (made.is(node_kind::custom_gradient)) return apply_custom_rule(at);
    if (made.is(node_kind::kernel_call)) {
      throw error(fmt::format(
          "the kernel \"{}\" has no derivative. Give it one with custom_vjp, or pass its arguments "
          "through stop_gradient.",
          options.kernel_names[made.as<op::kernel_call>().index]));
    }
    const bool takes_functor =
        (made.is(node_kind::reduce) || made.is(node_kind::scan)) && made.operands.count() > 2;
    if (takes_functor && at.wants(2)) {
      throw error(
          "the functor of a reduce or a scan has no derivative in a value that it captures. Apply "
          "that value to the elements, or use loop.");
    }
    const derivative_rule rule = derivative_of(made.kind);
    if (rule == nullptr) {
      throw error(fmt::format("{} has no derivative: {}.", row_of(made.kind).name,
                              reason_for_no_rule(made.kind)));
    }
    rule(made, at);
  }

 private:
  static void apply_custom_rule(backward_step& at) {
    using custom = op::custom_gradient;
    const value stand_in = at.x[custom::cotangent_at];
    if (at.wants(custom::value_at)) {
      throw error(
          "a function of custom_vjp has no derivative in a value that it captures. Pass that value "
          "as an argument.");
    }
    for (const int i : at.wanted)
      at.pass(i, substituted(at.x[i + 1], {at.x[custom::result_at], stand_in},
                             {at.result, cast_to(at.given, stand_in.type())}));
  }
};

}  // namespace sinew::detail
