// Keeps launches shorter than a watchdog's limit. A long kernel is launched a few groups at a time,
// so each group must be short too.
#pragma once

#include <cmath>

#include "sinew/kernel/reducer.hpp"
#include "sinew/plan/stage.hpp"
#include "sinew/schedule/choice.hpp"
#include "sinew/schedule/nest.hpp"

namespace sinew::detail {

/// Returns the cost of one operation of `work`, in float operations.
inline double operation_cost(const phase& work, const device_traits& traits) {
  const bool doubles = std::ranges::any_of(
      all_under(work.roots()), [](term each) { return each->type == element_type::f64; });
  return doubles ? double_cost(traits) : 1;
}

/// Returns the cost of `work` inside the axes `outer`, in float operations. `chosen` is its
/// schedule, if it has one yet.
inline double weighted_operations(const phase& work, const terms& outer,
                                  const device_traits& traits, const schedule& chosen = {}) {
  return static_cast<double>(nest_analysis(work, outer, chosen).operations) *
         operation_cost(work, traits);
}

inline schedule whole_schedule(schedule grid, const schedule& inner) {
  grid.append(inner);
  return grid;
}

/// Returns the most parts into which the reductions of `work` can be split before their states take
/// too much memory.
inline std::int64_t max_parts(const phase& work, const terms& grid) {
  constexpr std::int64_t always_allowed = 4;
  std::int64_t bytes = 0;
  for (const term each : all_under(work.roots())) {
    if (each->how.axes == 0 || (each->levels & ~levels_of(grid) & ~levels_of(axes_of(each))) != 0)
      continue;
    for (const term entry : reducer(each).start()) bytes += bytes_of(entry->type);
  }
  return bytes == 0 ? 1
                    : std::max(tuning::max_state_bytes / bytes / points_of(grid), always_allowed);
}

/// Divides `work` among more groups until none has too much: first by smaller chunks of the grid,
/// and then by more parts of its reductions.
inline void bound_group_work(schedule_choice& choice, const phase& work, const terms& grid,
                             const planning& context) {
  const auto wanted = static_cast<std::int64_t>(std::ceil(
      weighted_operations(work, grid, context.traits, whole_schedule(choice.grid, choice.inner)) /
      context.max_group_operations));
  const auto shortfall = [&] { return divide_up(wanted, choice.groups() * choice.parts); };
  for (axis_schedule& plan : choice.grid) {
    if (shortfall() > 1 && !plan.literal_extent && !plan.single_tile)
      split_into_chunks(plan, plan.groups() * shortfall());
  }
  if (shortfall() > 1)
    choice.parts =
        std::max(choice.parts, std::min(choice.parts * shortfall(), max_parts(work, grid)));
}

/// Returns the cost of phases, and of loops of a known count around them.
inline double weighted_operations(const list<kernel_step>& steps,  // NOLINT(misc-no-recursion)
                                  const terms& outer, const device_traits& traits,
                                  const schedule& grid) {
  double operations = 0;
  for (const kernel_step& step : steps) {
    operations +=
        step.kind == step_kind::repeat
            ? static_cast<double>(step.to->high) *
                  weighted_operations(step.body, outer, traits, grid)
            : weighted_operations(step.work, outer, traits, whole_schedule(grid, step.work.inner));
  }
  return operations;
}

/// Returns the number of groups in each launch of `kernel`. A short kernel
/// takes one launch.
inline std::int64_t groups_per_launch(const kernel_ir& kernel, const device_traits& traits) {
  terms grid;
  for (const axis_schedule& each : kernel.grid) {
    // The split axis adds no work, because its parts divide a reduction's axis.
    if (each.axis->value != split_level) grid.push_back(each.axis);
  }
  grid.sort_by([](term each) { return each->value; });
  const double operations = weighted_operations(kernel.steps, grid, traits, kernel.grid);
  const double launches = operations / operations_per_launch(traits);
  if (launches <= 1) return kernel.groups();
  const auto fitting = static_cast<std::int64_t>(static_cast<double>(kernel.groups()) / launches);
  // A launch takes whole waves of groups, so that no compute unit is idle.
  const std::int64_t rounds = std::max<std::int64_t>(fitting / traits.compute_units, 1);
  return std::min(rounds * traits.compute_units, kernel.groups());
}

}  // namespace sinew::detail
