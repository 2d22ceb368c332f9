// The transpose schedule serves maps that load along one axis what they store along another.
#pragma once

#include "sinew/schedule/choice.hpp"
#include "sinew/schedule/nest.hpp"

namespace sinew::detail {

/// The loads of a map that are strided along its last axis, and contiguous `along` another.
struct crossing {
  term along{};
  terms loads{};

  static crossing of(const phase& work, const nest_analysis& nests, const terms& grid) {
    crossing found;
    const bool is_map = nests.nests.count() == work.stores.count() && !nests.atomic &&
                        nests.heaviest().axes == grid;
    if (!is_map || grid.count() < 2 || points_of(grid) < tuning::large_work ||
        extent_of(grid.back()) <= small_extent || !nests.stores_follow(grid.back()))
      return found;
    for (const term load : loads_under(work.roots())) {
      const linear position(load->operands[0]);
      const access read{.position = load->operands[0], .axes = grid};
      if (std::abs(position.coefficient_of(grid.back())) <= small_extent ||
          nest_analysis::footprint(read) * 4 < points_of(grid) ||
          !loads_under({read.position}).empty())
        continue;
      for (const term each : grid) {
        if (position.coefficient_of(each) != 1 || extent_of(each) <= small_extent) continue;
        if (!found.along) found.along = each;
        if (found.along == each) found.loads.push_back(load);
      }
    }
    return found;
  }
};

/// A group copies a square tile of each crossed load into local memory, so that both its loads and
/// its stores are contiguous.
inline void schedule_transpose_for_gpu(schedule_choice& choice, const nest_analysis& nests,
                                       const crossing& crossed, const schedule_target& target) {
  axis_schedule& columns = choice.grid.back();
  axis_schedule& rows = choice.of_grid(crossed.along);
  const int group = choice.group_size = default_group_size(target);
  std::int64_t bytes = 0;
  for (const term each : crossed.loads) bytes += bytes_of(each->type);
  int side = tuning::transpose_side;
  while (side > small_extent && (side * (side + 1) * bytes > target.device.local_memory_bytes / 2 ||
                                 side * side > group * small_extent))
    side /= 2;
  const bool aligned =
      extent_of(columns.axis) % tuning::gpu_vector == 0 &&
      std::ranges::all_of(nests.accesses, [&](const access& each) {
        return !each.writes || nest_analysis::is_aligned(each, columns.axis, tuning::gpu_vector);
      });
  if (aligned) vectorise_for_gpu(columns);
  const auto tile_of = [&](term axis) {
    return std::min(side, power_of_two_above(extent_of(axis)));
  };
  columns.threads = std::min(tile_of(columns.axis) / columns.vector, group);
  rows.threads = group / columns.threads;
  rows.thread_stride = columns.threads;
  rows.unroll = std::max(tile_of(rows.axis) / rows.threads, 1);
  for (const term each : crossed.loads) {
    const bool vectors = nest_analysis::is_aligned({.position = each->operands[0]}, crossed.along,
                                                   tuning::gpu_vector);
    columns.staged.push_back({.source = each,
                              .along = crossed.along,
                              .width = vectors ? tuning::gpu_vector : 1,
                              .read_across = true});
  }
}

/// A thread loads a square of vectors, and transposes it with shuffles.
inline void schedule_transpose_for_cpu(schedule_choice& choice, const nest_analysis& nests,
                                       const crossing& crossed, const schedule_target& target) {
  axis_schedule& rows = choice.of_grid(crossed.along);
  // The square must fit the registers. Each copy repeats the whole formula, so a long one takes a
  // smaller square.
  const bool is_full =
      target.device.vector_registers > tuning::cpu_vector &&
      nests.operations <= nests.heaviest().points() * tuning::max_square_operations;
  rows.unroll = rows.run_length = choice.grid.back().vector =
      is_full ? tuning::cpu_vector : tuning::cpu_vector / 2;
  rows.shifts_inwards = true;
  chunk_for_cpu(choice, nests.operations, target);
}

}  // namespace sinew::detail
