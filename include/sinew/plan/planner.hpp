// The planner's one entry: a pure function from a graph to a plan.
#pragma once

#include "sinew/passes/pipeline.hpp"
#include "sinew/plan/blocks.hpp"
#include "sinew/plan/loops.hpp"
#include "sinew/plan/memory.hpp"
#include "sinew/plan/partition.hpp"

namespace sinew::detail {

inline void number_kernels(list<plan_step>& steps, int& count) {
  for (plan_step& step : steps) {
    if (step.is_built()) step.compiled = count++;
    number_kernels(step.body, count);
    number_kernels(step.settle, count);
  }
}

/// `recorded` is a graph as the builder or the decoder gave it. Without `blas`, no product goes to
/// CLBlast.
inline plan make_plan(const graph& recorded, const device_traits& traits,
                      const plan_options& options = {}, const blas_query& blas = {}) {
  cost_context after_passes{{traits},
                            std::min(scratch_budget(recorded), options.max_scratch_bytes)};
  std::string listing;
  const graph nodes =
      run_passes(recorded, after_passes, blas, options.list_graphs ? &listing : nullptr,
                 options.pinned, options.gradients);
  // Half of the 128 arguments that OpenCL promises. Sizes take some of the rest.
  constexpr int usual_leaves = 64;
  for (int max_leaves = usual_leaves; max_leaves >= 4; max_leaves /= 2) {
    planning context{
        .traits = traits, .max_leaves = max_leaves, .scratch_bytes = after_passes.scratch_bytes};
    context.short_of_arguments = max_leaves < usual_leaves;
    plan made;
    if (options.check_indices)
      made.report = context.add(element_type::i32, {std::ssize(fault_texts)});
    cost_context costs = after_passes;
    const fusion fused(nodes, max_leaves, costs);
    list<int> array_of;
    partition parts(nodes, fused, context, array_of, made.report);
    list<int> inputs;
    for (int id = 0; id < nodes.count(); ++id) {
      if (nodes[id].is(node_kind::input)) inputs.push_back(array_of[id]);
    }
    list<int> replaced;
    for (const tape_output& each : nodes.outputs) {
      made.outputs.push_back(array_of[each.node]);
      if (each.replaces >= 0) replaced.push_back(array_of[each.replaces]);
    }
    const stages work = parts.of_scope(0, made.outputs);
    step_planner launches(context, options);
    made.steps =
        launches(buffer_assignment(context, work, replaced, made.outputs)(work), made.outputs);
    if (!launches.fits()) continue;
    made.known_numbers = nodes.known_numbers;
    made.pinned = options.pinned;
    made.choices = costs.notes;
    made.graphs = listing;
    made.scopes = nodes.scopes.count();
    made.inputs = inputs.count();
    made.arrivals = context.arrivals;
    number_kernels(made.steps, made.kernels);
    block_assignment(made, context)(inputs);
    return made;
  }
  throw device_error(
      "this expression passes the device's limits on kernel arguments or local memory. Assign a "
      "part of it first.");
}

}  // namespace sinew::detail
