// A cooperative loop runs the kernels of each step, which are too large for one group, inside one
// long launch. A barrier across the device costs a fraction of a launch.
#pragma once

#include <optional>

#include "sinew/plan/phase_kernel.hpp"
#include "sinew/plan/region_steps.hpp"

namespace sinew::detail {

/// Returns nothing unless the body of `loop` holds only phases whose kernels agree on a group size.
/// The kernel has at most one group for each compute unit, so all of them usually run at once.
inline std::optional<kernel_ir> cooperative_kernel(planning& context, const stage& loop) {
  stage shell = loop;
  shell.body.clear();
  shell.carried.clear();
  kernel_step steps = repeat_of(context, shell, loop_depth::outermost);
  schedule_target target = target_of(context);
  target.cooperative = true;
  // More threads keep more loads in flight, but have fewer registers and slower barriers.
  const bool streams = std::ranges::any_of(loop.body, [&](const stage& each) {
    return each.kind == stage_kind::phase &&
           nest_analysis(each.work, {}).heaviest().points() >=
               context.traits.compute_units * tuning::threads_per_unit * tuning::streamed_elements;
  });
  if (!streams) target.max_group_size = std::min(target.max_group_size, 2 * tuning::gpu_group);
  const int group_size = default_group_size(target);
  std::int64_t groups = 1;
  bool possible = true;
  for (const stage& each : loop.body) {
    possible &= each.kind == stage_kind::phase;
    for (const kernel_ir& part :
         possible ? kernels_of_phase(context, each, target) : list<kernel_ir>()) {
      possible &= part.group_size == group_size || (part.group_size == 1 && part.groups() == 1);
      groups =
          std::max(groups, std::min<std::int64_t>(part.groups(), context.traits.compute_units));
      steps.body.push_back({.kind = step_kind::sub_kernel, .part = {part}});
    }
  }
  if (!possible) return {};
  for (const in_place_alias& each : loop.carried) {
    steps.body.push_back({.kind = step_kind::swap, .array = each.array, .other = each.from});
  }
  const axis_schedule units{
      .axis = axis(context.pool, split_level, groups), .chunk = 1, .single_tile = true};
  const kernel_step joined{.kind = step_kind::join_groups,
                           .array = arrivals_of(context),
                           .other = arrival_counters,
                           .body = {steps}};
  return kernel_ir{"cooperative", {units}, group_size, {joined}};
}

}  // namespace sinew::detail
