// A cooperative loop runs the kernels of each step, which are too large for one group, inside one
// long launch. Waiting for the other groups costs a fraction of a launch.
#pragma once

#include <optional>

#include "sinew/plan/phase_kernel.hpp"
#include "sinew/plan/resident.hpp"

namespace sinew::detail {

/// The target of the kernels of a step of `loop`.
inline schedule_target cooperative_target(const planning& context, const stage& loop) {
  schedule_target target = target_of(context);
  target.cooperative = true;
  // More threads keep more loads in flight, but have fewer registers and slower barriers.
  const bool streams = std::ranges::any_of(loop.body, [&](const stage& each) {
    return nest_analysis(each.work, {}).heaviest().points() >=
           context.traits.compute_units * tuning::threads_per_unit * tuning::streamed_elements;
  });
  target.group_size = context.traits.gpu_schedules ? tuning::gpu_group * (streams ? 4 : 2) : 1;
  target.max_group_size = std::min(target.max_group_size, target.group_size);
  // No launch hides the time of a core's small phase.
  if (!context.traits.gpu_schedules) target.large_work = tiny_size;
  return target;
}

/// Returns the kernels of a step. Adjacent small phases share one, in which a single group runs
/// them all.
inline list<kernel_ir> kernels_of_step(planning& context, const stages& step,
                                       const schedule_target& target) {
  list<kernel_ir> kernels;
  for (int at = 0, end = 0; at < step.count(); at = end) {
    while (end < step.count() && is_small(step[end], context.traits)) ++end;
    if (end - at > 1) {
      kernels.push_back(sequence_kernel(context, step.part(at, end), target));
    } else {
      kernels.append(kernels_of_phase(context, step[at], target));
      end = at + 1;
    }
  }
  return kernels;
}

/// Returns nothing unless the body of `loop` holds only phases whose kernels agree on a group size.
/// The kernel has at most one group for each compute unit, so all of them usually run at once.
inline std::optional<kernel_ir> cooperative_kernel(planning& context, const stage& loop) {
  if (std::ranges::count(loop.body, stage_kind::phase, &stage::kind) < loop.body.count()) return {};
  stage shell = loop;
  shell.body.clear();
  shell.carried.clear();
  kernel_step steps = repeat_of(context, shell, loop_depth::outermost);
  const schedule_target target = cooperative_target(context, loop);
  const int group_size = default_group_size(target);
  std::int64_t groups = 1;
  for (const kernel_ir& part : kernels_of_step(context, loop.body, target)) {
    if (part.group_size != group_size && (part.group_size > 1 || part.groups() > 1)) return {};
    groups = std::clamp<std::int64_t>(part.groups(), groups, team_size(context.traits));
    steps.body.push_back({.kind = step_kind::sub_kernel, .part = {part}});
  }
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
