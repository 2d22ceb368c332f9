// The passes in their order: from what the user meant to what the planner takes.
#pragma once

#include <algorithm>
#include <string>

#include "sinew/graph/verify.hpp"
#include "sinew/passes/autodiff/context.hpp"
#include "sinew/passes/bufferize.hpp"
#include "sinew/passes/chunks.hpp"
#include "sinew/passes/expand.hpp"
#include "sinew/passes/fast_math.hpp"
#include "sinew/passes/half_floats.hpp"
#include "sinew/passes/patch.hpp"
#include "sinew/passes/pin_offsets.hpp"
#include "sinew/passes/simplify.hpp"
#include "sinew/passes/two_stages.hpp"
#include "sinew/passes/weak_floats.hpp"
#include "sinew/passes/whole_writes.hpp"

namespace sinew::detail {

/// The scratch budget: the larger of 32 MiB and four times the statement's own arrays.
inline std::int64_t scratch_budget(const graph& nodes) {
  std::int64_t own = 0;
  for (const node& each : nodes.nodes) own += each.is(node_kind::input) ? each.bytes() : 0;
  for (const tape_output& each : nodes.outputs) own += nodes[each.node].bytes();
  return std::max<std::int64_t>(32 << 20, 4 * own);
}

/// If `listing` is not null, it receives the graph as it was recorded and after each pass.
inline graph run_passes(const graph& recorded, cost_context& context, const blas_query& blas,
                        std::string* listing = nullptr, const list<pinned_number>& pinned = {},
                        const gradient_options& gradients = {}) {
  graph latest;
  const graph* nodes = &recorded;
  bool composites_allowed = true;
  const auto show = [&](const char* name) {
    if (listing != nullptr) *listing += fmt::format("// {}\n{}\n", name, graph_text(*nodes));
  };
  const auto run = [&](const char* name, const callback<void(graph_rewrite&)>& apply) {
    graph_rewrite pass(*nodes);
    apply(pass);
    verify(pass.to, name, composites_allowed);
    latest = std::move(pass.to.nodes);
    nodes = &latest;
    show(name);
  };
  const auto has = [&](const callback<bool(const node&)>& wanted) {
    return std::ranges::any_of(nodes->nodes, [&](const node& each) { return wanted(each); });
  };

  show("recorded");
  if (has([](const node& each) { return each.is(node_kind::independent); }))
    run("differentiate", [&](graph_rewrite& pass) { gradients.pass(pass, context, gradients); });
  if (has([&](const node& each) { return widens_weak_float(*nodes, each); }))
    run("widen weak floats", widen_weak_floats);
  if (has([&](const node& each) { return computes_with_half_floats(*nodes, each); }))
    run("widen half floats", widen_half_floats);
  if (!pinned.empty()) run("pin offsets", [&](graph_rewrite& pass) { pin_offsets(pass, pinned); });
  run("simplify", simplify);
  composites_allowed = false;
  if (has([](const node& each) { return each.role == op_role::composite; }))
    run("expand", [&](graph_rewrite& pass) { expand(pass, context, blas); });
  if (has(is_fast)) run("fast math", apply_fast_math);
  if (has([&](const node& each) { return may_take_two_stages(*nodes, each); }))
    run("two stages", [&](graph_rewrite& pass) { reduce_in_two_stages(pass, context.model); });
  if (has(is_assignment_in_loop)) run("make writes whole", make_writes_whole);
  if (has(is_selection))
    run("patch costly choices", [&](graph_rewrite& pass) { patch_costly_choices(pass, context); });
  // Only a value that a broadcast repeats is stored in chunks.
  if (has([&](const node& each) {
        return each.is(node_kind::permute) &&
               (*nodes)[each.operands[0]].bytes() > context.scratch_bytes;
      }))
    run("chunk", [&](graph_rewrite& pass) { chunker(pass, context).run(); });
  run("bufferize", [&](graph_rewrite& pass) { bufferizer(pass, context.model).run(); });
  return latest;
}

}  // namespace sinew::detail
