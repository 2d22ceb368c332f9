// Many atomics on a small array wait for each other. So each group combines its share in a copy of
// its own, in local memory, and adds that to the array once.
#pragma once

#include <optional>

#include "sinew/plan/watchdog.hpp"

namespace sinew::detail {

/// The value with which an atomic store of `mode` changes nothing.
inline term identity_of(write_mode mode, element_type type, term_pool& pool) {
  return reducer(
             reduce_over({.kind = reducer_of(mode), .type = type}, {}, {constant(pool, type, 0)}))
      .start()[0];
}

/// The number of groups that should keep private copies of the arrays of `work`, or 0 if none.
inline std::int64_t groups_with_private_bins(const planning& context, const phase& work,
                                             const terms& grid) {
  const device_traits& traits = context.traits;
  std::int64_t entries = 0, width = 1, bytes = 0;
  for (const store& each : work.stores) {
    if (!is_reduction(each.mode)) return 0;
    entries += context.arrays[each.array].size;
    const auto& shape = context.shapes[each.array];
    if (shape.count() > 1) width = std::max(width, context.arrays[each.array].size / shape[0]);
    bytes += context.arrays[each.array].size * bytes_of(context.arrays[each.array].type);
  }
  if (!pays_for_private_bins(traits, points_of(grid), entries, width, bytes)) return 0;
  const double for_watchdog =
      weighted_operations(work, grid, traits) / context.max_group_operations;
  return std::max(std::min(traits.compute_units * std::int64_t{traits.gpu_schedules ? 8 : 2},
                           points_of(grid) / entries / min_terms_per_bin),
                  static_cast<std::int64_t>(for_watchdog) + 1);
}

/// The kernel that runs `work` under `choice` with private copies, if that pays. The grid's axes
/// become the stores' own, and the groups share the longest of them.
inline std::optional<kernel_ir> with_private_bins(planning& context, phase work, const terms& grid,
                                                  const schedule_choice& choice) {
  const std::int64_t groups = groups_with_private_bins(context, work, grid);
  if (groups == 0 || choice.parts > 1 || !scans_under(work.roots()).empty()) return {};
  schedule loops = choice.grid;
  for (axis_schedule& each : loops) {
    each.chunk = 0;
    each.single_tile = each.tiles() == 1;
  }
  axis_schedule& longest = *std::ranges::max_element(loops, {}, &axis_schedule::tiles);
  split_into_chunks(longest, groups);
  if (longest.groups() < 2) return {};
  work = stage_over(grid, std::move(work)).work;
  work.inner = whole_schedule(loops, choice.inner);

  term_pool& pool = context.pool;
  phase clear;
  phase flush;
  for (store& each : work.stores) {
    const array_info target = context.arrays[each.array];
    const int copy = context.add(target.type, {target.size});
    context.arrays[copy].space = memory_space::local;
    const term entry = axis(pool, 0, target.size);
    const term unchanged = identity_of(each.mode, target.type, pool);
    const term found = load(copy, target.type, entry);
    clear.stores.push_back({copy, {entry}, entry, unchanged, truth(pool, true)});
    flush.stores.push_back(
        {each.array, {entry}, entry, found, ~is_equal(found, unchanged), each.mode});
    entry_for(clear.inner, entry).threads = choice.group_size;
    each.array = copy;
  }
  flush.inner = clear.inner;
  const term part = axis(pool, split_level, longest.groups());
  return kernel_ir{"scatter",
                   {{.axis = part, .chunk = 1, .single_tile = true}},
                   choice.group_size,
                   {{.work = clear}, {.work = work}, {.work = flush}}};
}

}  // namespace sinew::detail
