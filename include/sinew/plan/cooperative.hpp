// A cooperative launch runs several kernels that are too large for one group: those of each step of
// a loop, or a run of brief ones. Waiting for the other groups costs a fraction of a launch.
#pragma once

#include <optional>

#include "sinew/plan/phase_kernel.hpp"
#include "sinew/plan/resident.hpp"

namespace sinew::detail {

inline constexpr std::string_view cooperative_name = "cooperative";

/// Whether the groups of a launch can wait for each other.
constexpr bool has_teams(const device_traits& traits) {
  return traits.orders_groups && (traits.gpu_schedules ? traits.ptx_level > 0 : traits.is_cpu) &&
         traits.faults.max_iterations == 0;
}

/// Whether `each` would lose its tiles in a GPU's team.
inline bool suits_tiles(const stage& each) {
  return each.kind == stage_kind::phase && tile_shape::find(within_grid(each), each.grid);
}

/// Whether `each` takes the device under half the time of a launch, also in a team.
inline bool is_brief(const stage& each, const device_traits& traits) {
  const cost_model model{traits};
  return each.kind == stage_kind::phase &&
         2 * model.group_nanoseconds(weighted_operations(each.work, {}, traits)) <=
             model.launch_nanoseconds() * traits.compute_units &&
         !suits_tiles(each);
}

/// On a GPU: returns how many of the stages from `first` on should share a launch, up to `most`.
/// Gathering a team costs about one more launch, so they must have at least three of their own.
inline int brief_run(const stages& work, int first, int most, const device_traits& traits) {
  if (!has_teams(traits) || !traits.gpu_schedules) return 0;
  most = std::min(most, work.count() - first);
  int count = 0, launches = 0;
  for (bool after_small = false; count < most && is_brief(work[first + count], traits); ++count) {
    const bool small = is_small(work[first + count], traits);
    launches += std::exchange(after_small, small) && small ? 0 : 1;
  }
  return launches >= 3 ? count : 0;
}

/// The target of the kernels of `step`.
inline schedule_target cooperative_target(const planning& context, const stages& step) {
  schedule_target target = target_of(context);
  target.cooperative = true;
  // More threads keep more loads in flight, but have fewer registers and slower barriers.
  const bool streams = std::ranges::any_of(step, [&](const stage& each) {
    return nest_analysis(each.work, {}).heaviest().points() >=
           context.traits.compute_units * tuning::threads_per_unit * tuning::streamed_elements;
  });
  target.group_size = context.traits.gpu_schedules ? tuning::gpu_group * (streams ? 4 : 2) : 1;
  target.max_group_size = std::min(target.max_group_size, target.group_size);
  // No launch hides the time of a small phase.
  target.large_work =
      context.traits.gpu_schedules ? std::int64_t{2} * target.group_size : tiny_size;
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

/// Returns nothing unless `work` holds only phases whose kernels agree on a group size. The kernel
/// has at most one group for each compute unit, so all of them usually run at once.
inline std::optional<kernel_ir> cooperative_kernel(planning& context, const stages& work) {
  if (std::ranges::count(work, stage_kind::phase, &stage::kind) < work.count()) return {};
  const schedule_target target = cooperative_target(context, work);
  const int group_size = default_group_size(target);
  kernel_step joined{
      .kind = step_kind::join_groups, .array = arrivals_of(context), .other = arrival_counters};
  std::int64_t groups = 1;
  for (const kernel_ir& part : kernels_of_step(context, work, target)) {
    if (part.group_size != group_size && (part.group_size > 1 || part.groups() > 1)) return {};
    groups = std::clamp<std::int64_t>(part.groups(), groups, team_size(context.traits));
    joined.body.push_back({.kind = step_kind::sub_kernel, .part = {part}});
  }
  const axis_schedule units{
      .axis = axis(context.pool, split_level, groups), .chunk = 1, .single_tile = true};
  return kernel_ir{cooperative_name, {units}, group_size, {joined}};
}

/// The same for all the steps of `loop`.
inline std::optional<kernel_ir> cooperative_loop(planning& context, const stage& loop) {
  std::optional<kernel_ir> kernel = cooperative_kernel(context, loop.body);
  if (!kernel) return {};
  stage shell = loop;
  shell.body.clear();
  shell.carried.clear();
  kernel_step steps = repeat_of(context, shell, loop_depth::outermost);
  steps.body.append(kernel->steps[0].body);
  for (const in_place_alias& each : loop.carried)
    steps.body.push_back({.kind = step_kind::swap, .array = each.array, .other = each.from});
  kernel->steps[0].body = {steps};
  return kernel;
}

}  // namespace sinew::detail
