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

inline bool has_vector_rows(const nest_analysis& nests, term row) {
  return extent_of(row) % tuning::gpu_vector == 0 && nests.aligned(row, tuning::gpu_vector);
}

/// Returns the axis of the short rows that `work` reduces, if a few threads should share each. A
/// thread that stored a whole one would write half a sector at a time, and one that read a whole
/// run would take a single element from each cache line.
inline term shared_row_axis(const phase& work, const nest_analysis& nests) {
  const nest& heaviest = nests.heaviest();
  const terms& own = work.stores[0].axes;
  if (own.count() > 1 || (own.empty() && !heaviest.reduce) || !nests.scans.empty() ||
      nests.atomic || heaviest.points() < tuning::large_work)
    return {};
  const term row = own.empty() ? heaviest.axes.back() : own[0];
  const bool has_free_order = std::ranges::all_of(nests.nests, [&](const nest& each) {
    return !each.reduce || (axes_of(each.reduce) == terms{row} && !each.reduce->how.is_shared &&
                            each.reduce->how.keep == 0);
  });
  const bool gains = own.empty() ? nests.reads_runs(row) : has_vector_rows(nests, row);
  return has_free_order && gains && extent_of(row) > 2 * tuning::gpu_vector ? row : term();
}

inline void schedule_shared_rows(schedule_choice& choice, const nest_analysis& nests, term row,
                                 const schedule_target& target) {
  choice.group_size =
      std::min(static_cast<int>(small_extent) / tuning::gpu_vector, default_group_size(target));
  axis_schedule& plan = choice.of_inner(row) = {
      .axis = row, .threads = choice.group_size, .literal_extent = true, .single_tile = true};
  if (has_vector_rows(nests, row)) vectorise_for_gpu(plan);
  plan.unroll = static_cast<int>(plan.tiles());
  map_spare_threads(choice, default_group_size(target));
  if (!choice.grid.empty() && plan.unroll == 1) choice.grid.back().unroll = 2;
}

/// A cooperative group takes its tiles in turn, and waits for the loads of each. So a thread with
/// no other loads in flight takes several rows.
inline void unroll_rows(schedule_choice& choice, const schedule_target& target) {
  const int unroll =
      loads_per_thread(choice.groups() * choice.group_size, tuning::row_vector_loads, target);
  axis_schedule& rows = choice.grid[0];
  const auto is_plain = [](const axis_schedule& plan) { return plan.unroll == 1; };
  if (rows.vector == 1 && rows.tiles() >= unroll && std::ranges::all_of(choice.grid, is_plain))
    rows.unroll = unroll;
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
  if (large && target.cooperative && choice.inner.empty()) unroll_rows(choice, target);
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
    fast.peel = period > 1 && nests.heaviest().points() >= target.large_work;
    if (fast.peel) fast.unroll = static_cast<int>(period / std::gcd(period, fast.vector));
  }
  chunk_for_cpu(choice, nests.operations, target);
}

}  // namespace sinew::detail
