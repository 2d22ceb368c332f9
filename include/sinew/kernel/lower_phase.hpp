// Lowering one phase: the loop nests of its stores.
#pragma once

#include "sinew/kernel/interior.hpp"
#include "sinew/kernel/lower_reductions.hpp"

namespace sinew::detail {

/// Returns the buffers that `formulas` load from.
inline list<int> buffers_loaded(const array_table& arrays, const terms& formulas) {
  list<int> buffers;
  for (const term each : all_under(formulas)) {
    if (each->kind == term_kind::load) buffers.include(arrays[each->value].buffer);
  }
  return buffers;
}

class phase_lowering {
 public:
  /// `shared` lists the arrays on which the threads of one grid point could race.
  phase_lowering(lowering_state& state, const phase& work, const list<int>& shared)
      : state_(state), work_(work), shared_(shared), reductions_(state, work) {
    const list<int> loaded = buffers_loaded(state.arrays, work.roots());
    is_idempotent_ =
        state.is_idempotent && std::ranges::none_of(work.stores, [&](const store& each) {
          return loaded.contains(state.arrays[each.array].buffer);
        });
  }

  void run(const unrolled_copies& grid) {
    note_reads(work_.roots());
    state_.version = state_.code.variable(element_type::index);
    // A reduction may have the same axis as a store, without its limit.
    if (std::ranges::none_of(work_.roots(), [](term each) { return each->reduces; }))
      state_.limits = common_limits(work_.stores);
    const auto everything = [&] {
      reductions_.scoped([&] {
        reductions_.prepare(work_.roots(), grid);
        for (const phase& nest : nests_at(work_, 0)) lower_nest(nest, grid);
        return terms();
      });
    };
    state_.code.only_if(is_demanded(grid), [&] {
      has_private_reductions(grid[0]) ? version_by_interior(work_, grid, everything) : everything();
    });
    state_.limits.clear();
  }

 private:
  /// Returns the condition that some thread of the group has something to store.
  term is_demanded(const unrolled_copies& grid) {
    if (!work_.on_demand() || (work_.stores[0].condition->levels & ~grid[0].levels()) != 0 ||
        !work_.stores[0].axes.empty())
      return state_.always();
    term any = ~state_.always();
    for (const unrolled_copy& copy : grid)
      any = any | binder(state_, copy)(work_.stores[0].condition);
    const terms mine{in_any_lane(any)};
    list<partial_state> all{
        {reduce_over({.kind = reducer_kind::maximum, .type = element_type::boolean}, {}, mine),
         mine, 1, state_.group_size}};
    thread_merge{state_}(all);
    return all[0].state[0];
  }

  /// Whether the phase has reductions, all nested in the grid, and each runs within one thread.
  /// Threads may then diverge around them.
  [[nodiscard]] bool has_private_reductions(const unrolled_copy& point) const {
    const terms reductions = all_under(work_.roots(), term_kind::reduce);
    const std::uint32_t outer = point.levels() & ~(1U << split_level);
    return !reductions.empty() && shared_.empty() &&
           std::ranges::all_of(reductions,
                               [&](term each) { return each->operands[0]->levels > outer; }) &&
           std::ranges::all_of(work_.stores, [](const store& each) { return each.axes.empty(); }) &&
           std::ranges::all_of(work_.inner, [](const axis_schedule& each) {
             return each.threads == 1 && each.staged.empty();
           });
  }

  void note_reads(const terms& formulas) {
    for (const int array : buffers_loaded(state_.arrays, formulas)) {
      if (shared_.contains(array)) state_.code.note_access(array, access_kind::read);
    }
  }

  /// Groups the stores of `nest` by their axis at `depth`. Stores with no such axis come last,
  /// because the loops may read what they overwrite.
  static list<phase> nests_at(const phase& nest, int depth) {
    terms opened;
    list<phase> inner;
    phase here;
    for (const store& each : nest.stores) {
      if (each.axes.count() == depth) {
        here.stores.push_back(each);
        continue;
      }
      const int at = opened.include(each.axes[depth]);
      if (at == inner.count()) inner.push_back({});
      inner[at].stores.push_back(each);
    }
    if (!here.stores.empty()) inner.push_back(here);
    return inner;
  }

  /// Returns the axes of the stores of `nest`, from `depth` inwards.
  static terms axes_from(const phase& nest, int depth) {
    terms axes;
    for (const store& each : nest.stores) axes.append(each.axes.part(depth, each.axes.count()));
    return axes;
  }

  void lower_nest(const phase& nest, const unrolled_copies& grid) {
    const terms axes = axes_from(nest, 0);
    // Only the loads that vary with the nest's axes are emitted inside it. `prepare` hoisted the
    // others.
    terms varying;
    for (const term each : all_under(nest.roots())) {
      if (each->kind == term_kind::load && (each->levels & levels_of(axes)) != 0) {
        varying.push_back(each);
      }
    }
    list<int> targets;
    bool overwrites = false;
    for (const store& each : nest.stores) {
      const int buffer = state_.arrays[each.array].buffer;
      if (!shared_.contains(buffer)) continue;
      targets.include(buffer);
      overwrites |= buffers_loaded(state_.arrays, varying).contains(buffer);
    }
    for (const int array : targets) state_.code.note_access(array, access_kind::write);
    descend(nest, 0, grid, overwrites);
    for (const int array : buffers_loaded(state_.arrays, varying)) {
      if (shared_.contains(array)) state_.code.note_safe_access(array, access_kind::read);
    }
    for (const int array : targets) state_.code.note_safe_access(array, access_kind::write);
  }

  /// The stores of `nest` agree in their axes up to and including `next`.
  void descend(const phase& nest, int next, const unrolled_copies& copies, bool overwrites) {
    const terms& axes = nest.stores[0].axes;
    if (next == axes.count()) {
      const auto stores = [&] { emit_stores(nest, copies, overwrites); };
      const bool reduces =
          std::ranges::any_of(nest.roots(), [](term each) { return each->reduces; });
      return overwrites || reduces ? stores() : version_by_interior(nest, copies, stores);
    }
    terms scans = scans_under(nest.roots());
    scans.erase_if([&](term each) { return each->operands[0] != axes[next]; });
    const auto body = [&](const unrolled_copies& inner) {
      reductions_.prepare(nest.roots(), inner, axes_from(nest, next + 1));
      for (const phase& part : nests_at(nest, next + 1)) descend(part, next + 1, inner, overwrites);
    };
    reductions_.scan(axes[next], scans, copies, body,
                     scans.empty() ? common_limits(nest.stores) : terms());
  }

  void version_by_interior(const phase& nest, const unrolled_copies& copies,
                           const callback<void()>& code) {
    interior(state_, nest.roots(), copies).emit({}, {}, [&](const terms&) {
      code();
      return terms();
    });
  }

  void emit_stores(const phase& nest, const unrolled_copies& copies, bool overwrites) {
    list<instruction> stores;
    for (const unrolled_copy& copy : copies) {
      binder bind(state_, copy);
      for (const store& each : nest.stores) stores.push_back(bound_store(each, copy, bind));
    }
    coalesce_stores(stores);
    for (const instruction& each : stores) {
      for (const term operand : each.operands) state_.code.compute(operand);
    }
    // Threads that compute a value redundantly must finish reading before its owner writes.
    if (overwrites && copies[0].threads() < state_.group_size) state_.code.barrier();
    for (const instruction& each : stores) state_.code.add(each);
  }

  /// Combines scalar stores that fill an aligned vector under one predicate.
  void coalesce_stores(list<instruction>& stores) const {
    for (instruction& first : stores) {
      if (first.width > 1 || first.mode != write_mode::assign) continue;
      const int width = state_.coalescing_width(first.array, first.operands[0]);
      if (width == 1 || linear(first.operands[0]).constant.value % width != 0) continue;
      list<instruction*> parts;
      terms values;
      for (instruction& each : stores) {
        if (parts.count() == width || each.array != first.array ||
            each.operands[2] != first.operands[2] ||
            each.operands[0] != first.operands[0] + amount(parts.count()))
          continue;
        parts.push_back(&each);
        values.push_back(each.operands[1]);
      }
      if (parts.count() < width || values[0]->type == element_type::boolean) continue;
      for (instruction* each : parts.part(1, width))
        each->operands[2] = truth(state_.pool(), false);
      first.operands[1] = vector_of(values, width);
      first.width = width;
    }
    stores.erase_if([](const instruction& each) { return is_false(each.operands[2]); });
  }

  instruction bound_store(const store& formula, const unrolled_copy& copy, binder& bind) const {
    const int buffer = state_.arrays[formula.array].buffer;
    const bool in_registers = state_.arrays[buffer].space == memory_space::registers;
    const term position = bind(formula.position);
    const auto [first, step] = first_and_step(position);
    const bool contiguous = step == 1 && formula.mode == write_mode::assign;
    // A vector that was shifted back may store some elements again, which saves a scalar tail.
    const bool overlaps =
        is_idempotent_ && contiguous && state_.arrays[buffer].space == memory_space::global;
    term mask = state_.always();
    term others = state_.thread_id;
    for (int i = 0; i < copy.bindings.count(); ++i) {
      const binding& each = copy.bindings[i];
      others = add_scaled(others, each.thread, -each.thread_stride);
      // A thread has registers for all its slots, even for those past the end of the axis.
      const bool by_slot = each.threads > 1 || i < copy.bindings.count() - formula.axes.count();
      if ((!in_registers || !by_slot) && !(overlaps && each.repeats_own)) mask = mask & each.mask;
    }
    if (!in_registers && copy.threads() < state_.group_size) {
      mask = mask & is_equal(others, state_.zero());
    }
    const term condition = bind(formula.condition);
    const term value = bind(formula.value);
    const int width = widest({position, value, condition, mask});
    // A vector of positions marks a store as a scatter.
    return {
        .kind = instruction_kind::store,
        .operands = {contiguous ? first : vector_of({position}, width), value, condition & mask},
        .array = buffer,
        .width = width,
        .mode = formula.mode,
        .tail_mask = condition->width == 1};
  }

  lowering_state& state_;
  const phase& work_;
  const list<int>& shared_;
  reduction_lowering reductions_;
  bool is_idempotent_ = false;  ///< computing an element again gives the same value
};

}  // namespace sinew::detail
