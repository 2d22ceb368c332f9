// The map schedule serves grids whose points hold no long loop: elementwise work, views and
// stencils.
#pragma once

#include <numeric>

#include "sinew/schedule/choice.hpp"
#include "sinew/schedule/nest.hpp"

namespace sinew::detail {

/// Unrolls a few adjacent rows of windows or of a short product in each thread, which then loads
/// their common elements once.
inline void unroll_window_rows(schedule_choice& choice, const nest_analysis& nests,
                               const axis_schedule& fast, const schedule_target& target) {
  const std::int64_t outputs = nests.nests[0].points();
  std::int64_t taps = 0;
  for (const nest& each : nests.nests)
    taps += each.reduce ? each.points() / outputs * fast.vector * fast.unroll : 0;
  for (axis_schedule& plan : choice.grid) {
    if (&plan == &fast) continue;
    const bool overlaps = nests.overlaps(plan.axis, choice.inner);
    if (!overlaps && (std::min(extent_of(plan.axis), extent_of(fast.axis)) <= small_extent ||
                      !nests.shares_terms(plan.axis, fast.axis, choice.inner)))
      continue;
    // The shared terms of a product are used at once, and need not stay in registers.
    const std::int64_t most = overlaps ? tuning::max_window_rows : tuning::max_tile_unroll;
    const std::int64_t room = overlaps ? tuning::max_window_taps : tuning::max_product_taps;
    plan.run_length = plan.unroll =
        balanced_part(extent_of(plan.axis),
                      std::clamp<std::int64_t>(
                          room / std::max<std::int64_t>(taps, 1), 1,
                          loads_per_thread(outputs / fast.vector, static_cast<int>(most), target)));
    plan.shifts_inwards = plan.run_length > 1;
    return;
  }
}

/// Returns the axis of short rows that `work` reduces and then stores, if a few threads should
/// share each row. A thread that stored a whole one would write half a sector at a time.
inline term shared_row_axis(const phase& work, const nest_analysis& nests) {
  if (work.stores[0].axes.count() != 1 || !nests.scans.empty() || nests.atomic ||
      nests.heaviest().points() < tuning::large_work)
    return {};
  const term row = work.stores[0].axes[0];
  const bool has_free_order = std::ranges::all_of(nests.nests, [&](const nest& each) {
    return !each.reduce || (axes_of(each.reduce) == terms{row} && !each.reduce->how.is_shared &&
                            each.reduce->how.keep == 0);
  });
  return has_free_order && extent_of(row) > 2 * tuning::gpu_vector &&
                 extent_of(row) % tuning::gpu_vector == 0 && nests.aligned(row, tuning::gpu_vector)
             ? row
             : term();
}

inline void schedule_shared_rows(schedule_choice& choice, term row, const schedule_target& target) {
  choice.group_size =
      std::min(static_cast<int>(small_extent) / tuning::gpu_vector, default_group_size(target));
  choice.of_inner(row) = {.axis = row,
                          .threads = choice.group_size,
                          .vector = tuning::gpu_vector,
                          .literal_extent = true,
                          .single_tile = true,
                          .aligned = true};
  map_spare_threads(choice, default_group_size(target));
  if (!choice.grid.empty()) choice.grid.back().unroll = 2;
}

inline void schedule_map_for_gpu(schedule_choice& choice, const nest_analysis& nests,
                                 const terms& grid, const schedule_target& target) {
  if (grid.empty()) return;
  const int group = default_group_size(target);
  axis_schedule& fast = choice.of_grid(nests.fastest(grid));
  const bool large = nests.heaviest().points() >= tuning::large_work;
  // Data that is strided along the fast axis, as in a transpose, needs a two-dimensional block of
  // threads.
  const bool crossed = std::ranges::any_of(nests.accesses, [&](const access& each) {
    return grid.count() > 1 && nest_analysis::footprint(each) >= points_of(grid) &&
           stride_along(each.position, fast.axis) > small_extent;
  });
  // The hardware coalesces atomics only if adjacent threads apply them to adjacent elements.
  const bool vectors =
      !nests.atomic && (choice.inner.empty() ? nests.aligned(fast.axis, tuning::gpu_vector)
                                             : nests.slides(fast.axis, tuning::gpu_vector));
  if (large && !crossed && vectors) {
    vectorise_for_gpu(fast, lanes_for_gpu(nests, fast.axis));
    if (target.cooperative)
      fast.unroll =
          loads_per_thread(extent_of(fast.axis) / fast.vector, tuning::row_vector_loads, target);
  } else if (large && !crossed) {
    const std::int64_t each = nests.heaviest().points() / points_of(grid);
    fast.unroll = power_of_two_below(std::min(
        tuning::row_scalar_loads / std::max<std::int64_t>(each, 2), extent_of(fast.axis) / group));
  }
  const int wanted = crossed ? std::min(group, 16) : group;
  fast.threads = grid.count() == 1
                     ? wanted
                     : std::min(wanted, power_of_two_above(extent_of(fast.axis) / fast.vector));
  choice.group_size = fast.threads;
  map_spare_threads(choice, group);
  if (large && !target.short_of_arguments) unroll_window_rows(choice, nests, fast, target);
}

/// `period` is the length of the rows that were joined into the last axis, if they are narrow.
inline void schedule_map_for_cpu(schedule_choice& choice, const nest_analysis& nests,
                                 const terms& grid, std::int64_t period,
                                 const schedule_target& target) {
  terms wide;
  for (const term each : grid) {
    if (extent_of(each) >= tuning::cpu_vector) wide.push_back(each);
  }
  if (!wide.empty()) {
    axis_schedule& fast = choice.of_grid(nests.fastest(wide));
    fast.vector = tuning::cpu_vector;
    // If a tile holds whole rows, the operands that repeat with the rows are loop-invariant.
    fast.peel = period > 1 && nests.heaviest().points() >= tuning::large_work;
    if (fast.peel) fast.unroll = static_cast<int>(period / std::gcd(period, fast.vector));
  }
  chunk_for_cpu(choice, nests.operations, target);
}

}  // namespace sinew::detail
