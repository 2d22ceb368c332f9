// Joining phases: reductions over one range share a pass, and consumers follow in the same kernel.
#pragma once

#include <optional>

#include "sinew/plan/overwrite.hpp"
#include "sinew/schedule/scan.hpp"

namespace sinew::detail {

/// A group keeps rows this long to itself when rows are many, rather than have them stored.
inline constexpr std::int64_t max_kept_row = 1 << 17;
inline constexpr std::int64_t many_rows = 256;

/// Replaces the loads of what `producer` stores by the stored formulas. Fails unless each load is
/// at the very position of the store, where no other grid point is involved.
inline bool forward(const stage& producer, phase& consumer) {
  bool possible = true;
  rewriter rule([&](term each, rewriter&) {
    if (each->kind != term_kind::load || !producer.writes.contains(static_cast<int>(each->value)))
      return term();
    const store& source = store_to(producer, static_cast<int>(each->value));
    const bool partial =
        std::ranges::count(producer.aliases, source.array, &in_place_alias::array) != 0 ||
        source.atomic();
    possible &= !partial && each->operands[0] == source.position;
    return source.value;
  });
  rewrite(consumer, rule);
  return possible;
}

/// A scan's axis is the innermost of its stage, wherever it lies in memory. This gives the same
/// order to the axes of `follower`, if that is a map of the same shape.
inline void follow_scan(const stage& scans, stage& follower) {
  const auto scanned = std::ranges::find_if(scans.work.stores, [&](const store& each) {
    return follower.reads.contains(each.array) && !scans_under({each.value}).empty();
  });
  const bool is_map =
      std::ranges::all_of(follower.work.stores,
                          [&](const store& each) { return each.axes == follower.grid; }) &&
      std::ranges::none_of(all_under(follower.work.roots()),
                           [](term each) { return each->how.axes > 0; });
  if (scanned == scans.work.stores.end() || !is_map) return;
  terms in_memory = scanned->axes;
  in_memory.sort_by([&](term each) { return -linear(scanned->position).coefficient_of(each); });
  if (extents_of(in_memory) != extents_of(follower.grid)) return;
  rewriter rule = substitution(follower.grid, in_memory);
  rewrite(follower.work, rule);
  follower.grid = scanned->axes;
  for (store& each : follower.work.stores) each.axes = scanned->axes;
}

/// Whether a reduction or a scan takes in the results of a scan. Only a store's loop can run a
/// scan.
inline bool buries_scan(const phase& work) {
  terms inputs;
  for (const term each : all_under(work.roots())) {
    if (each->how.axes > 0) inputs.append(inputs_of(each));
  }
  return !scans_under(inputs).empty();
}

/// Whether the grid of `joined` leaves each of its points little enough to do alone.
inline bool keeps_device_busy(const stage& joined) {
  const std::int64_t rows = points_of(joined.grid);
  const std::int64_t most = rows >= many_rows ? max_kept_row : tiny_size;
  const int shared = joined.grid.count();
  if (is_pure_scan(joined.work, shared)) return true;
  const nest_analysis analysis(joined.work, {});
  for (const nest& each : analysis.nests) {
    // A reduction that is not around the whole grid would be repeated at each of its points.
    const int outer = each.axes.count() - (each.reduce ? each.reduce->how.axes : 0);
    const bool long_reduction = each.reduce && points_of(axes_of(each.reduce)) > small_extent;
    if (long_reduction && outer < shared) return false;
    if (!each.reduce && each.points() / rows > most) return false;
    if (!long_reduction) continue;
    // Under a store's own axes a long reduction would have one grid point's lanes for all rows.
    for (const store& target : joined.work.stores) {
      if (target.axes.count() > shared && outer > shared &&
          each.axes[shared] == target.axes[shared] &&
          all_under({target.value, target.position}).contains(each.reduce)) {
        return false;
      }
    }
    // Only a reduction that waits for no other can be split over groups.
    for (const term inner : all_under(inputs_of(each.reduce))) {
      const bool earlier = inner->kind == term_kind::reduce && (inner->levels >> shared) == 0 &&
                           inner->operands[0]->value <= each.reduce->operands[0]->value;
      if (earlier && each.points() / rows > most) return false;
    }
  }
  return true;
}

/// Whether both stages are so large that a launch does not matter, and have no data in common. Each
/// is then better off with a schedule of its own.
inline bool are_large_and_unrelated(const stage& first, const stage& second) {
  constexpr std::int64_t large = 1 << 22;
  const auto is_large = [](const stage& each) {
    return nest_analysis(each.work, {}).heaviest().points() >= large;
  };
  if (std::ranges::any_of(first.writes, [&](int array) { return second.reads.contains(array); }) ||
      !is_large(first) || !is_large(second))
    return false;
  const terms theirs = loads_under(second.work.roots());
  return std::ranges::none_of(loads_under(first.work.roots()), [&](term each) {
    return each->levels != 0 && theirs.contains(each);
  });
}

/// `first` and `second` as one phase, if that is right and no slower.
inline std::optional<stage> merged(const planning& context, const stage& first, stage second) {
  if (first.kind != stage_kind::phase || first.work.on_demand() || second.work.on_demand())
    return {};
  // Few cores share such a write, and other work would wait with it.
  if (first.work.writes_in_order() || second.work.writes_in_order()) return {};
  for (const int array : second.reads) {
    if (first.writes.contains(array) && context.materialized.contains(array)) return {};
  }
  for (const in_place_alias& each : second.aliases) {
    if (first.writes.contains(each.from)) return {};
  }
  for (const in_place_alias& each : first.aliases) {
    if (std::ranges::count(second.aliases, each.from, &in_place_alias::from) != 0) return {};
  }
  if (are_large_and_unrelated(first, second)) return {};
  follow_scan(first, second);
  if (!forward(first, second.work) || buries_scan(second.work)) return {};
  stage joined = first;
  joined.grid.truncate(common_prefix(first.grid, second.grid));
  joined.work.stores.append(second.work.stores);
  joined.aliases.append(second.aliases);
  // A GPU combines only the atomics of neighbouring threads, so each needs a grid point of its own.
  for (const store& each : joined.work.stores) {
    if (context.traits.gpu_schedules && each.atomic() && each.axes.count() > joined.grid.count())
      return {};
  }
  list_accesses(joined);
  const auto numbers = std::ranges::count(all_under(joined.work.roots()), term_kind::number,
                                          [](term each) { return each->kind; });
  if (joined.reads.count() + joined.writes.count() + numbers > context.max_leaves * 3 / 2)
    return {};
  if (!keeps_device_busy(joined)) return {};
  for (const in_place_alias& each : joined.aliases) {
    if (!can_overwrite(joined, store_to(joined, each.array), each.from)) return {};
  }
  return joined;
}

}  // namespace sinew::detail
