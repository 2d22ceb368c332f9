// The kernels of one phase: picks its schedule, and splits long reductions over groups.
#pragma once

#include "sinew/plan/collapse.hpp"
#include "sinew/plan/schedule_reduce.hpp"

namespace sinew::detail {

/// The counters that the executor keeps at zero, one for each output tile of a split reduction.
/// The last one is for the barrier of a cooperative loop.
inline constexpr std::int64_t arrival_counters = 8192;

inline int arrivals_of(planning& context) {
  if (context.arrivals >= 0) return context.arrivals;
  context.arrivals = context.add(element_type::u32, {arrival_counters});
  context.arrays[context.arrivals].between_groups = true;
  return context.arrivals;
}

inline schedule_choice choose_schedule(const phase& work, const terms& grid, std::int64_t period,
                                       const device_traits& traits) {
  const nest_analysis nests(work, grid);
  schedule_choice choice(grid);
  unroll_short_axes(choice, nests, grid);
  if (reduce_scheduler reductions(choice, nests, grid, traits); reductions.applies()) {
    reductions.run();
  } else if (traits.gpu_schedules) {
    schedule_map_for_gpu(choice, nests, grid, traits);
  } else {
    schedule_map_for_cpu(choice, nests, grid, period, traits);
  }
  return choice;
}

/// A phase in two: groups reduce parts into states, and then the states are merged.
class split_phase {
 public:
  phase parts;
  phase rest;

  split_phase(planning& context, const phase& work, const terms& grid,
              const schedule_choice& choice)
      : rest(work), context_(context), grid_(grid), choice_(choice) {
    parts.inner = rest.inner = choice.inner;
    const nest_analysis nests(work, grid);
    terms from;
    terms to;
    list<nest> heaviest_first = nests.nests;
    heaviest_first.sort_by([](const nest& each) { return -each.points(); });
    for (const nest& inner : heaviest_first) {
      const bool heavy = inner.points() * 4 >= nests.heaviest().points();
      for (const nest& each : inner.reduce && (heavy || part_) ? nests.nests : list<nest>()) {
        if (!each.reduce || from.contains(each.reduce) || !splits(each.reduce) ||
            !all_under({each.reduce}).contains(inner.reduce))
          continue;
        from.push_back(each.reduce);
        to.push_back(split(each.reduce));
      }
    }
    rewriter rule = substitution(from, to);
    rewrite(rest, rule);
  }

  [[nodiscard]] bool happened() const { return static_cast<bool>(part_); }

  /// The first stage's grid.
  [[nodiscard]] schedule grid() const {
    schedule all{{.axis = part_, .chunk = 1, .once = true}};
    all.append(choice_.grid);
    return all;
  }

 private:
  /// The axis of `reduce` with the most turns.
  [[nodiscard]] axis_schedule longest(term reduce) const {
    axis_schedule best = schedule_of(choice_.inner, reduce->operands[0]);
    for (const term each : axes_of(reduce)) {
      const axis_schedule plan = schedule_of(choice_.inner, each);
      if (plan.tiles() > best.tiles()) best = plan;
    }
    return best;
  }

  /// Only reductions around the whole grid that wait for no other, and all along one axis.
  [[nodiscard]] bool splits(term reduce) const {
    const auto outermost = [&](term each) {
      return each->kind == term_kind::reduce && (each->levels & ~levels_of(grid_)) == 0;
    };
    if (!outermost(reduce) || longest(reduce).tiles() < 2) return false;
    if (axis_ && longest(reduce).axis != axis_) return false;
    return std::ranges::none_of(all_under(inputs_of(reduce)), outermost);
  }

  term split(term reduce) {
    term_pool& pool = context_.pool;
    if (!part_) divide(longest(reduce));
    const term other = axis(pool, static_cast<int>(reduce->operands[0]->value), extent_of(part_));
    const auto place = [&](term part) {
      return add_scaled(flatten(pool, grid_), part, stride_of(points_of(grid_)));
    };
    terms states;
    for (const term entry : state_of(reduce)) {
      const int array = context_.add(entry->type, {extent_of(part_), points_of(grid_)});
      parts.stores.push_back({array, {}, place(part_), entry, truth(pool, true)});
      states.push_back(load(array, entry->type, place(other)));
    }
    const terms inputs = inputs_of(reduce);
    states.append(inputs.part(reducer(reduce).inputs().count(), inputs.count()));
    // The lanes that shared the first stage share the merge.
    const axis_schedule first = schedule_of(choice_.inner, axis_);
    axis_schedule merge{.axis = other, .lanes = first.lanes, .lane_stride = first.lane_stride};
    if (grid_.empty())
      merge = {.axis = other, .lanes = reducer(reduce).ranks() ? first.lanes : choice_.group_size};
    if (!reducer(reduce).ranks() && context_.traits.gpu_schedules)
      merge.unroll = static_cast<int>(
          std::min<std::int64_t>(tuning::merge_loads, power_of_two_above(merge.tiles())));
    if (reducer(reduce).drifts()) add_blocks(merge, merge.tiles());
    rest.inner.erase_if([&](const axis_schedule& each) { return each.axis == other; });
    rest.inner.push_back(merge);
    reduction how = reduce->how;
    how.merging = true;
    return reduce_over(how, {other}, states);
  }

  void divide(axis_schedule plan) {
    plan.chunk = divide_up(plan.tiles(), choice_.parts);
    if (!plan.blocks.empty()) add_blocks(plan, plan.chunk);
    axis_ = plan.axis;
    part_ = axis(context_.pool, split_level, plan.groups());
    parts.inner.erase_if([&](const axis_schedule& each) { return each.axis == axis_; });
    parts.inner.push_back(plan);
  }

  planning& context_;
  const terms& grid_;
  const schedule_choice& choice_;
  term axis_;
  term part_;
};

/// Joins the grid's axes where that costs nothing, or where rows are too narrow to schedule well.
/// Gives the length of such rows.
inline std::int64_t collapse_grid(terms& grid, phase& work, const device_traits& traits) {
  for (int at = grid.count() - 2; at >= 0; --at) join_grid_axes(grid, at, work);
  const nest_analysis nests(work, grid);
  if (grid.count() < 2 || nests.heaviest().points() > points_of(grid) ||
      nests.fastest(grid) != grid.back())
    return 1;
  const std::int64_t width = extent_of(grid.back());
  const bool crossed = std::ranges::any_of(nests.accesses, [&](const access& each) {
    return stride_along(each.position, grid.back()) > small_extent;
  });
  const std::int64_t narrow =
      traits.gpu_schedules ? std::int64_t{4} * tuning::gpu_group : tuning::cpu_vector;
  if (width >= narrow || (crossed && width > small_extent)) return 1;
  return join_grid_axes(grid, grid.count() - 2, work, true) ? width : 1;
}

inline list<kernel_ir> kernels_of_phase(planning& context, stage made) {
  for (store& each : made.work.stores)
    each.axes = each.axes.part(made.grid.count(), each.axes.count());
  collapse_reductions(made.work);
  const std::int64_t period = collapse_grid(made.grid, made.work, context.traits);
  const schedule_choice choice = choose_schedule(made.work, made.grid, period, context.traits);
  const bool reduces =
      std::ranges::any_of(made.work.roots(), [](term each) { return each->reduces; });
  made.work.inner = choice.inner;
  // Where an extent is in the source, so are the strides that it makes.
  if (std::ranges::any_of(choice.grid, &axis_schedule::exact)) {
    rewriter rule = stride_fixer();
    rewrite(made.work, rule);
  }
  kernel_ir whole{
      reduces ? "reduce" : "map", choice.grid, choice.group_size, {{.work = made.work}}};
  if (choice.parts == 1) return {whole};
  split_phase split(context, made.work, made.grid, choice);
  if (!split.happened()) return {whole};
  kernel_ir first{"reduce", split.grid(), choice.group_size, {{.work = split.parts}}};
  // A group that goes on to merge has a single tile of outputs, and a counter to itself.
  const bool single_tiles = std::ranges::all_of(choice.grid, &axis_schedule::once);
  if (!context.traits.orders_groups || !single_tiles || choice.groups() >= arrival_counters) {
    whole.name = "merge";
    whole.steps = {{.work = split.rest}};
    return {first, whole};
  }
  for (const store& each : split.parts.stores) context.arrays[each.array].between_groups = true;
  first.steps.push_back({.kind = step_kind::last_group,
                         .array = arrivals_of(context),
                         .body = {{.work = split.rest}}});
  return {first};
}

}  // namespace sinew::detail
