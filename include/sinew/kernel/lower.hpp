// Lowering turns a scheduled kernel into instructions.
#pragma once

#include <optional>

#include "sinew/kernel/lower_phase.hpp"
#include "sinew/kernel/lower_team.hpp"

namespace sinew::detail {

struct lowered_kernel {
  std::string_view name;
  int group_size = 1;
  array_table arrays;
  list<instruction> body;
};

class kernel_lowering {
 public:
  /// `group_id` numbers the group of `kernel` that the emitted code runs.
  kernel_lowering(const kernel_ir& kernel, lowering_state& state, term group_id)
      : kernel_(kernel), state_(state), group_id_(group_id) {}

  void run() {
    find_shared();
    state_.thread_id = thread_id();
    state_.version = state_.code.variable(element_type::index);
    // Guards come first, so that no check of an index is hoisted above them.
    while (guards_ < kernel_.steps.count() && kernel_.steps[guards_].kind == step_kind::exit_unless)
      ++guards_;
    lower_steps(kernel_.steps.part(0, guards_), {unrolled_copy()}, false);
    descend(0, {unrolled_copy()});
  }

  static term identifier(term_pool& pool, intrinsic which, std::int64_t highest) {
    if (highest == 0) return index_constant(pool, 0);
    return pool.intern({.kind = term_kind::call,
                        .value = static_cast<std::int64_t>(which),
                        .low = 0,
                        .high = highest});
  }

 private:
  /// Finds the arrays that the kernel writes, and those of them on which the threads of one grid
  /// point could race.
  void find_shared() {
    terms formulas;
    list<int> stored;
    list<int> contested;
    const auto visit = [&](const auto& self, const list<kernel_step>& steps, bool own) -> void {
      for (const kernel_step& step : steps) {
        formulas.append(step.work.roots());
        formulas.append({step.condition, step.from, step.to});
        for (const store& each : step.work.stores) {
          const int buffer = state_.arrays[each.array].buffer;
          if (stored.contains(buffer) || !each.axes.empty()) contested.include(buffer);
          state_.written.include(buffer);
          if (own) stored.include(buffer);
        }
        if (step.kind == step_kind::swap)
          state_.written.append(
              {state_.arrays[step.array].buffer, state_.arrays[step.other].buffer});
        self(self, step.body, own);
        for (const kernel_ir& part : step.part) self(self, part.steps, false);
      }
    };
    visit(visit, kernel_.steps, true);
    const list<int> loaded = buffers_loaded(state_.arrays, formulas);
    contested.append(loaded);
    state_.is_idempotent =
        !state_.traits.gpu_schedules && scans_under(formulas).empty() &&
        std::ranges::none_of(loaded, [&](int array) {
          return stored.contains(array) && state_.arrays[array].space == memory_space::global;
        });
    int grid_threads = 1;
    for (const axis_schedule& each : kernel_.grid) grid_threads *= each.threads;
    for (const int array : stored) {
      const array_info& info = state_.arrays[array];
      if (grid_threads < kernel_.group_size && info.space != memory_space::registers &&
          !info.between_groups && contested.contains(array)) {
        shared_.push_back(array);
        state_.code.watch(array);
      }
    }
  }

  /// The threads of an axis that spans several warps are numbered first.
  [[nodiscard]] term thread_id() const {
    const term id = state_.local_id;
    for (const axis_schedule& each : kernel_.grid) {
      if (each.warps == 1) continue;
      const int in_warp = each.threads / each.warps, apart = kernel_.group_size / each.warps;
      const term along = add_scaled(modulo(id, in_warp), quotient(id, apart), in_warp);
      return add_scaled(along, quotient(modulo(id, apart), in_warp), each.threads);
    }
    return id;
  }

  /// Returns this group's index along grid axis `at`.
  [[nodiscard]] term group_along(int at) const {
    term group = group_id_;
    for (int later = kernel_.grid.count() - 1; later > at; --later) {
      if (kernel_.grid[later].chunk != 0) group = divide_group(term_kind::quotient, group, later);
    }
    for (int earlier = 0; earlier < at; ++earlier) {
      if (kernel_.grid[earlier].chunk != 0) return divide_group(term_kind::modulo, group, at);
    }
    return group;
  }

  [[nodiscard]] term divide_group(term_kind kind, term group, int by) const {
    const std::int64_t groups = kernel_.grid[by].groups();
    return bounded(kind, group, {groups, false}, 0,
                   (kind == term_kind::modulo ? groups : group->high / groups) + 1);
  }

  void descend(int next, const unrolled_copies& copies) {
    if (next == kernel_.grid.count())
      return lower_steps(kernel_.steps.part(guards_, kernel_.steps.count()), copies, false);
    const accumulators none;
    const auto body = [&](const unrolled_copies& inner, const terms&) {
      descend(next + 1, inner);
      return terms();
    };
    axis_lowering(state_, kernel_.grid[next], copies, group_along(next), none, body)
        .run({}, grid_limits());
  }

  /// The limits past which the kernel does nothing, if it is one phase.
  [[nodiscard]] terms grid_limits() const {
    const bool is_one_phase =
        guards_ + 1 == kernel_.steps.count() && kernel_.steps.back().kind == step_kind::phase;
    return is_one_phase && kernel_.tickets < 0 ? common_limits(kernel_.steps.back().work.stores)
                                               : terms();
  }

  /// Binds `formula`, which is uniform across the group, with fresh loads.
  term uniform(term formula, const unrolled_copies& copies) {
    for (const int array : buffers_loaded(state_.arrays, {formula})) {
      if (shared_.contains(array)) state_.code.note_access(array, access_kind::read);
    }
    state_.version = state_.code.variable(element_type::index);
    return binder(state_, copies[0])(formula);
  }

  void lower_steps(const list<kernel_step>& steps, const unrolled_copies& copies, bool in_repeat) {
    for (const kernel_step& step : steps) {
      switch (step.kind) {
        case step_kind::phase:
          phase_lowering(state_, step.work, shared_).run(copies);
          break;
        case step_kind::exit_unless:
          state_.code.add(
              {.kind = in_repeat ? instruction_kind::break_unless : instruction_kind::return_unless,
               .operands = {uniform(step.condition, copies)}});
          break;
        case step_kind::branch:
          state_.code.only_if(uniform(step.condition, copies),
                              [&] { lower_steps(step.body, copies, in_repeat); });
          break;
        case step_kind::repeat:
          repeat(step, copies);
          break;
        case step_kind::last_group:
          state_.code.only_if(arrives_last(step),
                              [&] { lower_steps(step.body, copies, in_repeat); });
          break;
        case step_kind::join_groups:
          team_.emplace(state_, step, group_id_, kernel_.groups());
          lower_steps(step.body, copies, false);
          team_->leave();
          break;
        case step_kind::sub_kernel:
          team_->run(step, [&](const kernel_ir& part, term group) {
            kernel_lowering(part, state_, group).run();
          });
          // The end of the launch is a barrier too.
          if (in_repeat || &step != &steps.back()) team_->wait();
          break;
        case step_kind::swap:
          state_.code.add({.kind = instruction_kind::swap,
                           .operands = {address(step.array), address(step.other)}});
          break;
      }
    }
  }

  void repeat(const kernel_step& step, const unrolled_copies& copies) {
    const term from = uniform(step.from, copies);
    const term to = uniform(step.to, copies);
    state_.code.compute(from);
    state_.code.compute(to);
    state_.code.flush_accesses();
    state_.code.loop({from, to, unbounded, 1}, {}, {}, [&](term counter, const terms&) {
      state_.counters.push_back(step.counter);
      state_.counter_values.push_back(counter);
      lower_steps(step.body, copies, true);
      state_.counters.pop_back();
      state_.counter_values.pop_back();
      return terms();
    });
  }

  /// The split axis is the grid's first, so the rest of the group id selects the arrival counter.
  term arrives_last(const kernel_step& step) {
    term_pool& pool = state_.pool();
    const std::int64_t parts = kernel_.grid[0].groups();
    const term tile = bounded(term_kind::modulo, group_id_, {kernel_.groups() / parts, false}, 0,
                              kernel_.groups() / parts);
    const int ticket = add_array(state_.arrays, element_type::u32, 1, memory_space::local);
    return call(intrinsic::arrives_last, element_type::boolean,
                {address(step.array), tile, index_constant(pool, {parts, false}), address(ticket)});
  }

  [[nodiscard]] term address(int array) const {
    return address_of(state_.pool(), state_.arrays[array].buffer);
  }

  const kernel_ir& kernel_;
  lowering_state& state_;
  term group_id_;
  list<int> shared_;
  int guards_ = 0;  ///< the leading steps that may end the kernel
  std::optional<team_lowering> team_;
};

inline lowered_kernel lower(const kernel_ir& kernel, term_pool& pool, const array_table& arrays,
                            const device_traits& traits) {
  lowering_state state{code_builder(pool), arrays, traits, kernel.group_size};
  state.local_id = kernel_lowering::identifier(pool, intrinsic::local_id, kernel.group_size - 1);
  // The bound is loose, so that masks do not depend on the number of groups.
  const std::int64_t highest = kernel.groups() + 1;
  term group = kernel_lowering::identifier(pool, intrinsic::group_id, highest);
  if (kernel.tickets >= 0) {
    const int scratch = add_array(state.arrays, element_type::u32, 1, memory_space::local);
    const terms operands{address_of(pool, arrays[kernel.tickets].buffer),
                         address_of(pool, scratch)};
    group = narrow(call(intrinsic::take_ticket, element_type::i32, operands), 0, highest);
    state.code.compute(group);
  } else if (kernel.first_group) {
    group = narrow(group + narrow(kernel.first_group, 0, highest), 0, highest);
  }
  kernel_lowering(kernel, state, group).run();
  return {kernel.name, kernel.group_size, std::move(state.arrays), state.code.take()};
}

}  // namespace sinew::detail
