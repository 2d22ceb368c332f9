// Splits a long reduction over groups.
#pragma once

#include "sinew/plan/stage.hpp"
#include "sinew/schedule/reduce.hpp"

namespace sinew::detail {

/// Splits a phase in two. In `parts`, each group reduces one part to a state. `rest` merges the
/// states and finishes the phase.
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

  [[nodiscard]] bool is_split() const { return static_cast<bool>(part_); }

  /// Returns the grid of `parts`.
  [[nodiscard]] schedule grid() const {
    schedule all{{.axis = part_,
                  .chunk = choice_.parts_per_group,
                  .single_tile = choice_.parts_per_group == 1}};
    all.append(choice_.grid);
    return all;
  }

 private:
  /// Returns the schedule of the axis of `reduce` that has the most tiles.
  [[nodiscard]] axis_schedule longest(term reduce) const {
    axis_schedule best = schedule_of(choice_.inner, reduce->operands[0]);
    for (const term each : axes_of(reduce)) {
      const axis_schedule plan = schedule_of(choice_.inner, each);
      if (plan.tiles() > best.tiles()) best = plan;
    }
    return best;
  }

  /// A reduction is split only if it depends on grid axes alone and on no other such reduction. All
  /// split reductions share one axis.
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
    const amount each(choice_.parts_per_group, choice_.parts_per_group == 1);
    const term other = axis(pool, static_cast<int>(reduce->operands[0]->value),
                            divide_up(extent_of(part_), each.value));
    const auto place = [&](term part) {
      return add_scaled(flatten(pool, grid_), part, stride_of(points_of(grid_)));
    };
    const bool on_demand = rest.on_demand() && rest.stores[0].axes.empty();
    const term wanted = on_demand ? rest.stores[0].condition : truth(pool, true);
    const term own = place(quotient(part_, each));
    terms found = state_of(reduce), earlier, states;
    for (const term entry : found) {
      const int array = context_.add(entry->type, {extent_of(other), points_of(grid_)});
      earlier.push_back(load(array, entry->type, own));
      states.push_back(load(array, entry->type, place(other)));
    }
    const reducer steps(reduce);
    if (each.value > 1) {
      const term is_first = is_equal(modulo(part_, each), index_constant(pool, 0));
      found = reducer::choose_state(is_first, found, steps.merge(earlier, found));
    }
    for (int i = 0; i < found.count(); ++i)
      parts.stores.push_back({static_cast<int>(earlier[i]->value), {}, own, found[i], wanted});
    const terms inputs = inputs_of(reduce);
    states.append(inputs.part(reducer(reduce).inputs().count(), inputs.count()));
    // The merge uses the same threads as the first stage.
    const axis_schedule first = schedule_of(choice_.inner, axis_);
    axis_schedule merge{
        .axis = other, .threads = first.threads, .thread_stride = first.thread_stride};
    if (grid_.empty())
      merge = {.axis = other,
               .threads = reducer(reduce).is_top_k() ? first.threads : choice_.group_size};
    if (!reducer(reduce).is_top_k() && context_.traits.gpu_schedules)
      merge.unroll = static_cast<int>(
          std::min<std::int64_t>(tuning::merge_loads, power_of_two_above(merge.tiles())));
    if (reducer(reduce).needs_blocked_sum()) add_blocks(merge, merge.tiles());
    rest.inner.erase_if([&](const axis_schedule& each) { return each.axis == other; });
    rest.inner.push_back(merge);
    reduction how = reduce->how;
    how.merging = true;
    return reduce_over(how, {other}, states);
  }

  void divide(axis_schedule plan) {
    plan.chunk =
        divide_up(plan.tiles(), choice_.parts * plan.staged_iterations) * plan.staged_iterations;
    if (plan.chunk >= plan.tiles()) plan.chunk = divide_up(plan.tiles(), choice_.parts);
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

}  // namespace sinew::detail
