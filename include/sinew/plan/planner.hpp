// The planner's one entry: a pure function from a graph to a plan.
#pragma once

#include "sinew/passes/pipeline.hpp"
#include "sinew/plan/loops.hpp"
#include "sinew/plan/memory.hpp"
#include "sinew/plan/partition.hpp"

namespace sinew::detail {

/// Lays the arrays that `made` uses in blocks. One that is done with hands its block on.
inline void assign_blocks(plan& made, const planning& context, const list<int>& inputs) {
  const auto bytes = [&](int array) {
    return context.arrays[array].size * bytes_of(context.arrays[array].type);
  };
  list<list<int>> used;
  list<int> last_use = list<int>::filled(context.arrays.count(), -1);
  for (const plan_step& top : made.steps) {
    used.push_back({});
    for_each_plan_step({top}, [&](const plan_step& step) {
      list<int> arrays = step.arguments;
      if (step.limit >= 0) arrays.push_back(step.limit);
      for (const in_place_alias& each : step.swaps) arrays.append({each.array, each.from});
      for (const parameter& each : step.kernel.parameters) {
        if (each.from == parameter::source::array) arrays.push_back(static_cast<int>(each.value));
      }
      for (const int array : arrays)
        last_use[used.back()[used.back().include(context.buffer_of(array))]] = used.count() - 1;
    });
  }
  used.push_back({});
  for (const int array : made.outputs) used.back().push_back(context.buffer_of(array));
  for (const int array : used.back()) last_use[array] = used.count();
  made.block_of = list<int>::filled(context.arrays.count(), -1);
  list<int> busy_until;
  const auto add_block = [&](int array, int until) {
    made.block_of[array] = made.block_bytes.count();
    made.block_bytes.push_back(bytes(array));
    busy_until.push_back(until);
  };
  for (const int array : inputs) add_block(array, INT_MAX);
  for (const int array : {made.arrivals, made.report}) {
    if (array >= 0) add_block(array, INT_MAX);
  }
  for (int at = 0; at < used.count(); ++at) {
    for (const int array : used[at]) {
      for (int block = 0; block < busy_until.count() && made.block_of[array] < 0; ++block) {
        if (busy_until[block] >= at || made.block_bytes[block] != bytes(array)) continue;
        made.block_of[array] = block;
        busy_until[block] = last_use[array];
      }
      if (made.block_of[array] < 0) add_block(array, last_use[array]);
    }
  }
  for (int array = 0; array < made.block_of.count(); ++array)
    made.block_of[array] = made.block_of[context.buffer_of(array)];
}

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
    planning context{.traits = traits, .max_leaves = max_leaves};
    context.short_of_arguments = max_leaves < usual_leaves;
    plan made;
    if (options.check_indices) made.report = context.add(element_type::i32, {});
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
    made.steps = launches(buffer_assignment(context, work, replaced, made.outputs)(work));
    if (!launches.fits()) continue;
    made.known_numbers = nodes.known_numbers;
    made.pinned = options.pinned;
    made.choices = costs.notes;
    made.graphs = listing;
    made.scopes = nodes.scopes.count();
    made.inputs = inputs.count();
    made.arrivals = context.arrivals;
    number_kernels(made.steps, made.kernels);
    assign_blocks(made, context, inputs);
    return made;
  }
  throw device_error(
      "this expression passes the device's limits on kernel arguments or local memory. Assign a "
      "part of it first.");
}

}  // namespace sinew::detail
