// The reduce schedule serves grids whose points hold long loops, along any axis and of any width.
#pragma once

#include "sinew/kernel/reducer.hpp"
#include "sinew/schedule/choice.hpp"
#include "sinew/schedule/nest.hpp"

namespace sinew::detail {

/// Returns the axes of `loops` inside the grid that `choice` does not unroll fully.
inline terms long_axes(const nest& loops, const terms& grid, const schedule_choice& choice) {
  terms found;
  int shared = 0;
  while (shared < std::min(grid.count(),
                           loops.axes.count() - (loops.reduce ? loops.reduce->how.axes : 0)) &&
         loops.axes[shared] == grid[shared]) {
    ++shared;
  }
  for (const term each : loops.axes.part(shared, loops.axes.count())) {
    if (extent_of(each) > small_extent && !schedule_of(choice.inner, each).literal_extent)
      found.push_back(each);
  }
  return found;
}

/// Unrolls the innermost axes of each nest while they are short. Reductions over them then run
/// in plain order, so they give the same bits wherever a statement computes them.
inline void unroll_short_axes(schedule_choice& choice, const nest_analysis& nests,
                              const terms& grid) {
  terms refused;
  terms wanted;
  for (const nest& loops : nests.nests) {
    std::int64_t copies = 1;
    for (int a = loops.axes.count() - 1; a >= 0; --a) {
      const term each = loops.axes[a];
      const bool reduced = loops.reduce && a >= loops.axes.count() - loops.reduce->how.axes;
      if (!reduced && grid.contains(each)) break;
      copies *= extent_of(each) <= small_extent ? extent_of(each) : tuning::max_unrolled + 1;
      copies = std::min<std::int64_t>(copies, tuning::max_unrolled + 1);
      const bool is_top_k = reduced && reducer(loops.reduce).is_top_k() &&
                            extent_of(each) * loops.reduce->how.keep > tuning::max_unrolled;
      // Every point of the grid reads the same along such an axis, so a loop costs little, and its
      // kernel serves every extent.
      const bool is_table =
          reduced && loops.reduce->how.axes == 1 && nests.is_table_axis(loops, grid);
      (copies <= tuning::max_unrolled && !is_top_k && !is_table ? wanted : refused).include(each);
    }
  }
  for (const term each : wanted) {
    if (!refused.contains(each)) choice.inner.push_back(unrolled(each));
  }
}

/// Strip-mines `plan`, which runs `iterations` tiles in each group, to shorten its chains of
/// additions.
inline void add_blocks(axis_schedule& plan, std::int64_t iterations) {
  plan.blocks.clear();
  if (iterations <= 2 * (plan.max_chain != 0 ? plan.max_chain : tuning::sum_block)) return;
  plan.blocks = plan.max_chain != 0 ? list<std::int64_t>{plan.max_chain}
                                    : list<std::int64_t>{tuning::sum_block, tuning::sum_block};
  while (iterations > 2 * tuning::sum_block * product(plan.blocks))
    plan.blocks.push_back(tuning::sum_block);
}

/// An arg-reduction or a top-k must visit its elements in order, so this undoes the unrolling of
/// any axis of `reduce` around another of its loops. Returns whether it changed a schedule.
inline bool keep_in_order(schedule& inner, term reduce) {
  const reducer how(reduce);
  const bool is_ordered = how.is_arg_reduction() || how.is_top_k();
  bool loop_inside = false, changed = false;
  for (int a = reduce->how.axes - 1; a >= 0; --a) {
    axis_schedule& plan = entry_for(inner, reduce->operands[a]);
    if (loop_inside && is_ordered) changed |= std::exchange(plan.unroll, 1) > 1;
    loop_inside |= !plan.single_tile || plan.tiles() > 1;
  }
  return changed;
}

/// Keeps the reductions in order where they need it, and gives long sums their blocks.
inline void finish_reductions(schedule& inner, const nest_analysis& nests) {
  // Reductions share axes, so a change for one can put a new loop inside another.
  for (bool changed = true; std::exchange(changed, false);) {
    for (const nest& each : nests.nests)
      changed |= each.reduce && keep_in_order(inner, each.reduce);
  }
  terms all = nests.scans;
  for (const nest& each : nests.nests) all.push_back(each.reduce);
  for (const term each : all) {
    if (!each || !reducer(each).needs_blocked_sum()) continue;
    for (const term axis : axes_of(each)) {
      axis_schedule& plan = entry_for(inner, axis);
      add_blocks(plan, plan.tiles());
    }
  }
}

/// Returns the number of parts for a long reduction of `points` in total. It exceeds 1 only if the
/// grid has too few chunks.
inline std::int64_t parts_for_cpu(const schedule_choice& choice, std::int64_t points,
                                  const schedule_target& target) {
  return std::max<std::int64_t>(chunks_for_cpu(points, target) / choice.groups(), 1);
}

class reduce_scheduler {
 public:
  reduce_scheduler(schedule_choice& choice, const nest_analysis& nests, const terms& grid,
                   const schedule_target& target)
      : choice_(choice), nests_(nests), grid_(grid), target_(target) {
    std::int64_t max_points = 0;
    for (const nest& each : nests.nests) {
      is_top_k_ |= each.reduce && reducer(each.reduce).is_top_k();
      if (long_axes(each, grid, choice).empty() || each.points() <= max_points) continue;
      max_points = each.points();
      long_axes_ = long_axes(each, grid, choice);
    }
    large_ = max_points >= target.large_work;
    length_ = max_points / points_of(grid);
  }

  [[nodiscard]] bool applies() const { return !long_axes_.empty(); }

  void run() {
    terms candidates = grid_;
    candidates.append(long_axes_);
    const term fast = nests_.fastest(candidates);
    const bool across = grid_.contains(fast) && !long_axes_.contains(fast);
    if (target_.device.gpu_schedules) {
      across ? columns_on_gpu(fast) : rows_on_gpu(fast);
    } else {
      across ? columns_on_cpu(fast) : rows_on_cpu(fast);
    }
    schedule_other_nests();
    finish_reductions(choice_.inner, nests_);
    choose_parts();
  }

 private:
  /// Whether `along` is scanned by far more groups than run at one time.
  [[nodiscard]] bool waits_for_other_groups(term along) const {
    const device_traits& device = target_.device;
    return !nests_.scans.empty() && device.orders_groups &&
           extent_of(along) >= device.compute_units * tuning::threads_per_unit * tuning::long_part;
  }

  /// The reduction axis is contiguous in memory, so adjacent threads read adjacent elements of a
  /// row.
  void rows_on_gpu(term fast) {
    // A group that waits for its predecessors is idle, so more and smaller ones share a unit, and
    // each has more to load between its waits.
    const int slimming = waits_for_other_groups(fast) ? 2 : 1;
    const int group = std::max(default_group_size(target_) / slimming, 1);
    axis_schedule row{.axis = fast};
    if (large_ && !is_top_k_ && !nests_.atomic && nests_.aligned(fast, tuning::gpu_vector))
      vectorise_for_gpu(row, lanes_for_gpu(nests_, fast));
    const std::int64_t vectors = divide_up(extent_of(fast), row.vector);
    const bool nested = long_axes_[0] != fast;
    const std::int64_t rows =
        nested ? points_of(grid_) * extent_of(long_axes_[0]) : points_of(grid_);
    const int max_loads = slimming * slimming *
                          (row.vector > 1 ? tuning::row_vector_loads : tuning::row_scalar_loads);
    const int loads = loads_per_thread(rows * vectors, max_loads, target_);
    row.threads = rows == 1 ? group
                            : std::clamp(power_of_two_above(divide_up(vectors, loads)),
                                         std::min(group, 4), group);
    if (is_top_k_) row.threads = std::min(row.threads, tuning::max_top_k_threads);
    if (large_ && !is_top_k_) {
      row.unroll =
          static_cast<int>(std::min<std::int64_t>(divide_up(vectors, row.threads), max_loads));
      row.single_tile = row.tiles() == 1;
      row.peel = row.peel || !row.single_tile;
      if (row.single_tile && !row.aligned && row.vector > 1)
        row.vector = 1, row.single_tile = false;
    }
    choice_.of_inner(fast) = row;
    choice_.group_size = row.threads;
    if (nested) {
      axis_schedule& outer = choice_.of_inner(long_axes_[0]);
      outer.thread_stride = row.threads;
      outer.threads = is_top_k_ ? std::min(group / row.threads, tuning::max_top_k_threads)
                                : group / row.threads;
      choice_.group_size *= outer.threads;
    }
    inner_threads_ = {.threads = choice_.group_size};
    map_spare_threads(choice_, group);
    // A short row gives a thread few loads in flight, so each thread takes two rows.
    if (loads == max_loads && !nested && row.single_tile && row.vector == 1 && !grid_.empty())
      choice_.grid.back().unroll = 2;
    if (target_.cooperative && !nested && row.single_tile) take_rows_together(group);
  }

  /// A member of a team takes its rows together, so that they share their barriers. The threads of
  /// a large group have no registers for that.
  void take_rows_together(int group) {
    if (grid_.empty() || group >= tuning::threads_per_unit || is_top_k_ || !nests_.scans.empty())
      return;
    axis_schedule& rows = choice_.grid.back();
    rows.unroll = 1;
    rows.unroll = balanced_part(divide_up(choice_.groups(), target_.device.compute_units),
                                tuning::max_team_rows);
  }

  /// The threads that read adjacent vectors of `width` columns.
  [[nodiscard]] int column_patch(int width) const {
    const int usual = !nests_.scans.empty()  ? tuning::scan_patch / width
                      : width > 1 || !large_ ? tuning::aligned_patch
                                             : tuning::unaligned_patch;
    if (!target_.cooperative) return usual;
    // Splitting the rows costs a team more than its barrier. Narrow strips need no split, but read
    // well only from local memory.
    const device_traits& device = target_.device;
    const std::int64_t vectors = points_of(grid_) / width;
    const int narrow = std::max(power_of_two_above(divide_up(vectors, device.compute_units)),
                                tuning::sector_patch / width);
    const int bytes = std::ranges::max(nests_.accesses, {}, nest_analysis::footprint).bytes;
    const bool suits_team =
        4 * divide_up(vectors, narrow) > device.compute_units &&
        length_ * narrow * width * bytes <= device.single_group_local_bytes() * 3 / 4;
    return suits_team ? std::min(usual, narrow) : usual;
  }

  /// A grid axis is contiguous in memory, so threads are mapped to adjacent outputs. If outputs are
  /// few, threads also split the rows.
  void columns_on_gpu(term fast) {
    // Larger groups leave fewer states to merge.
    const int group =
        std::min(default_group_size(target_) * (large_ && !target_.cooperative ? 2 : 1),
                 power_of_two_below(target_.max_group_size));
    axis_schedule& column = choice_.of_grid(fast);
    const int width = static_cast<int>(std::gcd(extent_of(fast), tuning::gpu_vector));
    if (large_ && !is_top_k_ && width > 1 && nests_.aligned(fast, width))
      vectorise_for_gpu(column, width);
    const std::int64_t vectors = extent_of(fast) / column.vector;
    const bool plenty = points_of(grid_) / column.vector >=
                        std::int64_t{target_.device.compute_units} * tuning::threads_per_unit;
    const bool scans = !nests_.scans.empty();
    const int patch = std::min(group, column_patch(column.vector));
    // Threads that cover several narrow rows completely make one contiguous read.
    column.literal_extent =
        vectors <= (large_ ? group / 4 : std::min<std::int64_t>(small_extent, group)) &&
        (!target_.cooperative || group % vectors == 0);
    column.threads = column.literal_extent
                         ? static_cast<int>(vectors)
                         : std::min(plenty ? group : patch, power_of_two_above(vectors));
    if (column.literal_extent) column.chunk = 0;
    axis_schedule& row = choice_.of_inner(long_axes_[0]);
    row.thread_stride = column.threads;
    row.threads = plenty ? 1 : power_of_two_below(group * 5 / 4 / column.threads);
    while (row.threads * column.threads > target_.max_group_size ||
           (is_top_k_ && row.threads > tuning::max_top_k_threads))
      row.threads /= 2;
    if (large_ && !is_top_k_) {
      row.unroll = column.vector > 2 ? tuning::column_vector_loads : tuning::column_scalar_loads;
      row.peel = true;
      // Threads exchange one total for each run.
      if (scans) row.run_length = row.unroll;
    }
    choice_.group_size = column.threads * row.threads;
    inner_threads_ = {.threads = row.threads, .thread_stride = row.thread_stride};
    if (plenty) map_spare_threads(choice_, group);
  }

  void rows_on_cpu(term fast) {
    axis_schedule& row = choice_.of_inner(fast);
    if (!is_top_k_) {
      row.vector = tuning::cpu_vector;
      row.peel = large_;
      const bool alone = length_ == extent_of(fast) && choice_.grid.count() == grid_.count();
      if (large_ && alone && extent_of(fast) >= 2 * tuning::cpu_vector * tuning::cpu_unroll)
        row.unroll = tuning::cpu_unroll;
      row.rescales_on_demand = large_ && !grid_.empty();
    }
    chunk_for_cpu(choice_, nests_.operations, target_);
  }

  void columns_on_cpu(term fast) {
    axis_schedule& column = choice_.of_grid(fast);
    if (extent_of(fast) < tuning::cpu_vector) {
      // The rows are narrower than a vector, so each column shuffles its lanes out of shared loads
      // of whole rows.
      if (large_) column = unrolled(fast);
      rows_on_cpu(long_axes_[0]);
      if (large_) choice_.of_inner(long_axes_[0]).unroll = 1;
      return;
    }
    column.vector = tuning::cpu_vector;
    if (keeps_states_in_memory(fast)) return wide_rows_on_cpu(column);
    // A scattered store is not unrolled, because each lane of each copy would need its own
    // statement.
    if (large_ && !is_top_k_ && nests_.stores_follow(fast)) {
      const std::int64_t vectors = divide_up(extent_of(fast), column.vector);
      const std::int64_t cost =
          std::max<std::int64_t>(1, nests_.operations / (length_ * points_of(grid_)));
      const std::int64_t limit = std::clamp<std::int64_t>(
          tuning::max_cpu_column_operations / cost, tuning::cpu_unroll,
          nests_.scans.empty() ? tuning::max_cpu_column_vectors : tuning::max_cpu_scan_vectors);
      // The hardware prefetcher cannot follow a strip of a wide matrix from row to row. So the
      // kernel reads two rows at a time, and prefetches the next two.
      axis_schedule& rows = choice_.of_inner(long_axes_.back());
      if (vectors > limit && target_.device.has_prefetch) {
        rows.unroll = 2;
        rows.peel = rows.prefetches = true;
      }
      column.unroll = balanced_part(
          vectors, rows.prefetches
                       ? std::min(limit / rows.unroll, tuning::prefetched_column_vectors)
                       : limit / rows.unroll);
    }
    chunk_for_cpu(choice_, nests_.operations, target_);
  }

  /// Whether the phase only reduces many rows that are too wide for registers, with states that are
  /// cheap to merge.
  [[nodiscard]] bool keeps_states_in_memory(term fast) const {
    using enum reducer_kind;
    return extent_of(fast) > tuning::max_cpu_column_vectors * tuning::cpu_vector &&
           long_axes_.count() == 1 && length_ == extent_of(long_axes_[0]) &&
           length_ >= tuning::min_rows_in_memory && fast == grid_.back() && nests_.scans.empty() &&
           !nests_.atomic && std::ranges::all_of(nests_.nests, [&](const nest& each) {
             if (!each.reduce) return each.axes == grid_;
             const reducer how(each.reduce);
             return each.axes.count() == grid_.count() + 1 && each.axes.back() == long_axes_[0] &&
                    (each.reduce->levels & fast->levels) != 0 &&
                    all_under(inputs_of(each.reduce), term_kind::reduce).empty() &&
                    (how.is_additive() || how.is_arg_reduction() || how.is(minimum) ||
                     how.is(maximum));
           });
  }

  /// A core reads a few rows at a time, straight through. Each such block is a part.
  void wide_rows_on_cpu(axis_schedule& column) {
    split_into_chunks(column, divide_up(extent_of(column.axis), tuning::max_columns_in_memory));
    axis_schedule& rows = choice_.of_inner(long_axes_[0]);
    rows.unroll = tuning::rows_at_a_time;
    rows.peel = rows.single_tile = true;
    choice_.parts = rows.tiles();
    const std::int64_t groups =
        divide_up(chunks_for_cpu(nests_.operations, target_), choice_.groups());
    choice_.parts_per_group = std::clamp<std::int64_t>(divide_up(choice_.parts, groups),
                                                       2 * tuning::sum_block, tuning::tile_chain);
  }

  /// The other nests get the threads that the grid does not use, or vectors on a CPU.
  void schedule_other_nests() {
    for (const nest& each : nests_.nests) {
      const terms axes = long_axes(each, grid_, choice_);
      if (axes.empty() || long_axes_.contains(axes[0])) continue;
      axis_schedule& plan = choice_.of_inner(axes[0]);
      plan.threads = is_top_k_ ? std::min(inner_threads_.threads, tuning::max_top_k_threads)
                               : inner_threads_.threads;
      plan.thread_stride = inner_threads_.thread_stride;
      if (!target_.device.gpu_schedules && !is_top_k_) plan.vector = tuning::cpu_vector;
    }
  }

  /// Splits long reductions over groups when the grid alone would leave the device idle.
  void choose_parts() {
    const std::int64_t groups = choice_.groups();
    const std::int64_t units = target_.device.compute_units;
    if (!target_.device.gpu_schedules) {
      choice_.parts =
          std::max(choice_.parts, parts_for_cpu(choice_, length_ * points_of(grid_), target_));
      return;
    }
    // Many short waves of groups balance better than one long wave, but each part adds a state that
    // one group must merge.
    const std::int64_t wave = units * tuning::threads_per_unit / std::max(choice_.group_size, 64);
    const std::int64_t threads = inner_threads_.threads;
    std::int64_t most = threads * tuning::max_states_per_thread;
    if (long_axes_.count() > 1) most = std::min(most, length_ / (threads * tuning::long_part));
    const std::int64_t wanted =
        target_.cooperative
            ? units / groups
            : std::max(wave / groups, std::min(wave * tuning::waves / groups, most));
    // If the device is nearly full, only long parts pay for their states.
    const std::int64_t min_per_thread = groups * 2 > wave ? 256 : 8;
    const std::int64_t parts = std::min(wanted, length_ / (threads * min_per_thread));
    if (parts >= 4) choice_.parts = parts;
  }

  schedule_choice& choice_;
  const nest_analysis& nests_;
  const terms& grid_;
  const schedule_target& target_;
  terms long_axes_;          ///< the long axes of the heaviest nest that has any
  std::int64_t length_ = 1;  ///< that nest's points for each grid point
  bool large_ = false;
  bool is_top_k_ = false;
  axis_schedule inner_threads_;  ///< the threads of one grid point
};

}  // namespace sinew::detail
