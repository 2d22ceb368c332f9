// The map schedule: grids whose points hold no long loop. Elementwise work, views and stencils.
#pragma once

#include <bit>
#include <numeric>

#include "sinew/base/device_traits.hpp"
#include "sinew/plan/nests.hpp"
#include "sinew/plan/tuning.hpp"

namespace sinew::detail {

inline axis_schedule& entry_for(schedule& chosen, term axis) {
  const auto found = std::ranges::find(chosen, axis, &axis_schedule::axis);
  return found != chosen.end() ? *found : chosen.push_back({.axis = axis});
}

/// A schedule in the making: for the grid, and for the axes inside a grid point.
struct schedule_choice {
  schedule grid;
  schedule inner{};
  int group_size = 1;
  std::int64_t parts = 1;  ///< the groups that share each long reduction

  /// Starts with a group for each grid point.
  explicit schedule_choice(const terms& axes) {
    for (const term each : axes) grid.push_back({.axis = each, .chunk = 1, .once = true});
  }

  axis_schedule& of_grid(term axis) { return entry_for(grid, axis); }

  axis_schedule& of_inner(term axis) { return entry_for(inner, axis); }

  [[nodiscard]] std::int64_t groups() const { return kernel_ir{"", grid}.groups(); }
};

inline int power_of_two_above(std::int64_t n) {
  return static_cast<int>(
      std::bit_ceil(static_cast<std::uint64_t>(std::min<std::int64_t>(n, 1 << 20))));
}
inline int power_of_two_below(std::int64_t n) {
  return static_cast<int>(
      std::bit_floor(static_cast<std::uint64_t>(std::clamp<std::int64_t>(n, 1, 1 << 20))));
}

/// The size of the fewest equal parts of `n` that are at most `most`.
inline int even_share(std::int64_t n, std::int64_t most) {
  return static_cast<int>(divide_up(n, divide_up(n, most)));
}

inline int usual_group(const device_traits& traits) {
  return power_of_two_below(
      std::min(tuning::gpu_group * (traits.cooperative ? 2 : 1), traits.max_group_size));
}

/// How many of `loads` each lane takes at a time: 1 until the device is full, and at most `most`.
inline int loads_per_lane(std::int64_t loads, int most, const device_traits& traits) {
  const std::int64_t each =
      traits.cooperative ? power_of_two_above(divide_up(
                               loads, std::int64_t{traits.compute_units} * usual_group(traits)))
                         : loads / traits.compute_units / tuning::items_per_unit;
  return static_cast<int>(std::clamp<std::int64_t>(each, 1, most));
}

inline axis_schedule unrolled(term axis) {
  return {.axis = axis, .unroll = static_cast<int>(extent_of(axis)), .exact = true, .once = true};
}

/// Makes `plan` move aligned vectors, with a separate tail if the extent leaves one.
inline void vectorise_for_gpu(axis_schedule& plan, int width = tuning::gpu_vector) {
  plan.vector = width;
  plan.aligned = extent_of(plan.axis) % plan.vector == 0;
  plan.peel = plan.peel || !plan.aligned;
}

/// Gives the lanes that `choice` has not used yet to grid axes without any, the last first.
inline void spread_over_grid(schedule_choice& choice, int group_size) {
  for (int a = choice.grid.count() - 1; a >= 0 && choice.group_size * 2 <= group_size; --a) {
    axis_schedule& plan = choice.grid[a];
    if (plan.lanes > 1 || plan.exact) continue;
    const int left = power_of_two_below(group_size / choice.group_size);
    plan.lanes = a == 0 ? left : std::min(left, power_of_two_above(extent_of(plan.axis)));
    plan.lane_stride = choice.group_size;
    choice.group_size *= plan.lanes;
  }
}

/// A work-item takes a few neighbouring rows of windows, and loads what they share once.
inline void share_windows(schedule_choice& choice, const nest_analysis& nests,
                          const axis_schedule& fast, const device_traits& traits) {
  const std::int64_t outputs = nests.nests[0].points();
  std::int64_t taps = 0;
  for (const nest& each : nests.nests)
    taps += each.reduce ? each.points() / outputs * fast.vector * fast.unroll : 0;
  const int rows = loads_per_lane(outputs / fast.vector, tuning::window_rows, traits);
  for (axis_schedule& plan : choice.grid) {
    if (&plan == &fast || !nests.overlaps(plan.axis, choice.inner)) continue;
    plan.run = plan.unroll = even_share(
        extent_of(plan.axis),
        std::clamp<std::int64_t>(tuning::window_taps / std::max<std::int64_t>(taps, 1), 1, rows));
    plan.moves_back = plan.run > 1;
    return;
  }
}

inline void schedule_map_for_gpu(schedule_choice& choice, const nest_analysis& nests,
                                 const terms& grid, const device_traits& traits) {
  if (grid.empty()) return;
  const int group = usual_group(traits);
  axis_schedule& fast = choice.of_grid(nests.fastest(grid));
  const bool large = nests.heaviest().points() >= tuning::large_work;
  // Data that runs across the fast axis, as in a transpose, wants a patch rather than a line.
  const bool crossed = std::ranges::any_of(nests.accesses, [&](const access& each) {
    return grid.count() > 1 && nest_analysis::footprint(each) >= points_of(grid) &&
           stride_along(each.position, fast.axis) > small_extent;
  });
  // Atomics are merged only where neighbouring lanes make them on neighbouring elements.
  const bool vectors =
      !nests.atomic && (choice.inner.empty() ? nests.aligned(fast.axis, tuning::gpu_vector)
                                             : nests.slides(fast.axis, tuning::gpu_vector));
  if (large && !crossed && vectors) {
    vectorise_for_gpu(fast);
    if (traits.cooperative)
      fast.unroll =
          loads_per_lane(extent_of(fast.axis) / fast.vector, tuning::row_vector_loads, traits);
  } else if (large && !crossed) {
    const std::int64_t each = nests.heaviest().points() / points_of(grid);
    fast.unroll = power_of_two_below(std::min(
        tuning::row_scalar_loads / std::max<std::int64_t>(each, 2), extent_of(fast.axis) / group));
  }
  const int wanted = crossed ? std::min(group, 16) : group;
  fast.lanes = grid.count() == 1
                   ? wanted
                   : std::min(wanted, power_of_two_above(extent_of(fast.axis) / fast.vector));
  choice.group_size = fast.lanes;
  spread_over_grid(choice, group);
  if (large && !traits.short_of_arguments) share_windows(choice, nests, fast, traits);
}

/// Gives `plan` at most `wanted` groups.
inline void cut_into_chunks(axis_schedule& plan, std::int64_t wanted) {
  plan.once = false;
  plan.chunk = divide_up(plan.tiles(), wanted);
  // A last vector that moves back must stay within its own chunk.
  const auto left_over = [&] { return extent_of(plan.axis) % (plan.chunk * plan.tile()); };
  while (plan.chunk < plan.tiles() && left_over() > 0 && left_over() < plan.vector) ++plan.chunk;
}

/// Gives each work-item one contiguous part of the grid, and the cores several parts each.
inline void chunk_for_cpu(schedule_choice& choice, std::int64_t operations,
                          const device_traits& traits) {
  std::int64_t wanted = std::clamp<std::int64_t>(operations / tuning::smallest_chunk, 1,
                                                 traits.compute_units * tuning::chunks_per_core);
  for (axis_schedule& plan : choice.grid) {
    if (plan.exact) continue;
    cut_into_chunks(plan, wanted);
    wanted = divide_up(wanted, plan.groups());
  }
}

/// `period` is the length of the rows that were joined into the last axis, if they are narrow.
inline void schedule_map_for_cpu(schedule_choice& choice, const nest_analysis& nests,
                                 const terms& grid, std::int64_t period,
                                 const device_traits& traits) {
  terms wide;
  for (const term each : grid) {
    if (extent_of(each) >= tuning::cpu_vector) wide.push_back(each);
  }
  if (!wide.empty()) {
    axis_schedule& fast = choice.of_grid(nests.fastest(wide));
    fast.vector = tuning::cpu_vector;
    // Whole rows in each tile make the operands that repeat with the rows the same in every turn.
    fast.peel = period > 1 && nests.heaviest().points() >= tuning::large_work;
    if (fast.peel) fast.unroll = static_cast<int>(period / std::gcd(period, fast.vector));
  }
  chunk_for_cpu(choice, nests.operations, traits);
}

}  // namespace sinew::detail
