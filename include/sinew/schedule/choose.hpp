// Chooses between the reduce schedule and the map schedules, for a phase that is not tiled.
#pragma once

#include "sinew/schedule/map.hpp"
#include "sinew/schedule/scan.hpp"
#include "sinew/schedule/transpose.hpp"

namespace sinew::detail {

/// `period` is the length of the narrow rows that were joined into the grid's last axis, or 1.
inline schedule_choice choose_schedule(const phase& work, const terms& grid, std::int64_t period,
                                       const schedule_target& target) {
  const nest_analysis nests(work, grid);
  schedule_choice choice(grid);
  unroll_short_axes(choice, nests, grid);
  if (reduce_scheduler reductions(choice, nests, grid, target); reductions.applies()) {
    reductions.run();
    shorten_scans(choice, nests, target);
    if (is_pure_scan(work)) choose_scan_parts(choice, work.stores[0].axes[0], target);
    return choice;
  }
  if (const crossing crossed = crossing::of(work, nests, grid); crossed.along) {
    (target.device.gpu_schedules ? schedule_transpose_for_gpu : schedule_transpose_for_cpu)(
        choice, nests, crossed, target);
  } else if (const term row = target.device.gpu_schedules ? shared_row_axis(work, nests) : term()) {
    schedule_shared_rows(choice, nests, row, target);
  } else if (target.device.gpu_schedules) {
    schedule_map_for_gpu(choice, nests, grid, target);
  } else {
    schedule_map_for_cpu(choice, nests, grid, period, target);
  }
  // A short axis that was not unrolled is a loop too.
  finish_reductions(choice.inner, nests);
  return choice;
}

}  // namespace sinew::detail
