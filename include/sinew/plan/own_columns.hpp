// Removes the atomics from a scatter on a CPU, by giving each core its own columns of the target.
#pragma once

#include "sinew/plan/stage.hpp"
#include "sinew/schedule/choice.hpp"

namespace sinew::detail {

/// Whether two points that differ along the last axis of `grid` never store to one element.
inline bool columns_are_disjoint(const store& write, const terms& grid) {
  const term column = grid.back();
  const term row = add_scaled(write.position, column, -1);
  const auto whole_rows = [&](amount each) { return each.value % extent_of(column) == 0; };
  const linear steps(row);
  // The old value must be reloaded in every iteration, so its position must depend on every axis.
  return write.axes.empty() && write.position->levels == levels_of(grid) &&
         (row->levels & column->levels) == 0 && whole_rows(steps.constant) &&
         std::ranges::all_of(steps.coefficients, whole_rows);
}

/// Whether each group of `choice` may take some columns of every row, and update them as vectors.
inline bool has_own_columns(const schedule_choice& choice, const phase& work, const terms& grid) {
  if (grid.count() < 2 || choice.grid.back().vector == 1) return false;
  const bool sequential = std::ranges::all_of(choice.grid, [&](const axis_schedule& plan) {
    return &plan == &choice.grid.back() || (plan.tile() == 1 && !plan.literal_extent);
  });
  return sequential && std::ranges::all_of(work.stores, [&](const store& each) {
           return !each.atomic() || columns_are_disjoint(each, grid);
         });
}

/// Where it is safe and profitable, divides only the last axis of the grid among groups, and turns
/// the atomic stores of `work` into plain ones. A write in order otherwise gets a single group.
inline void own_columns(schedule_choice& choice, phase& work, const terms& grid,
                        const device_traits& traits) {
  if (!cores_may_own_columns(traits) || std::ranges::none_of(work.stores, &store::atomic)) return;
  const bool has_columns = has_own_columns(choice, work, grid);
  const bool is_profitable =
      has_columns && choice.parts == 1 &&
      choice.grid.back().tiles() * cost_model::atomic_cost >= traits.compute_units;
  if (!is_profitable && !work.writes_in_order()) return;

  const std::int64_t cores =
      has_columns ? std::min<std::int64_t>(choice.groups(), traits.compute_units) : 1;
  for (axis_schedule& plan : choice.grid) {
    if (!plan.literal_extent) split_into_chunks(plan, &plan == &choice.grid.back() ? cores : 1);
  }
  choice.parts = 1;
  if (!has_columns) return;
  for (store& each : work.stores) {
    const write_mode mode = std::exchange(each.mode, write_mode::assign);
    if (!is_reduction(mode) && !adds_plainly(mode)) continue;
    const term old = load(each.array, each.value->type, each.position);
    each.value = mode == write_mode::maximum   ? greater_of(old, each.value)
                 : mode == write_mode::minimum ? lesser(old, each.value)
                                               : old + each.value;
  }
}

}  // namespace sinew::detail
