// The one lowering: from a scheduled kernel to instructions.
#pragma once

#include "sinew/kernel/lower_phase.hpp"

namespace sinew::detail {

struct lowered_kernel {
  std::string_view name;
  int group_size = 1;
  array_table arrays;
  list<instruction> body;
};

class kernel_lowering {
 public:
  kernel_lowering(const kernel_ir& kernel, term_pool& pool, const array_table& arrays,
                  const device_traits& traits)
      : kernel_(kernel), state_{code_builder(pool), arrays, traits, kernel.group_size} {}

  lowered_kernel run() {
    state_.local_id = identifier("get_local_id(0)", kernel_.group_size - 1);
    // The bound is past the truth, so that masks do not depend on the number of groups.
    group_id_ = identifier("get_group_id(0)", kernel_.groups() + 1);
    find_shared();
    descend(0, {instance()});
    return {kernel_.name, kernel_.group_size, std::move(state_.arrays), state_.code.take()};
  }

 private:
  term identifier(std::string_view text, std::int64_t highest) {
    if (highest == 0) return state_.zero();
    return state_.pool().intern({.kind = term_kind::call, .low = 0, .high = highest, .text = text});
  }

  void find_shared() {
    terms formulas;
    list<int> contested;
    const auto visit = [&](const auto& self, const list<kernel_step>& steps) -> void {
      for (const kernel_step& step : steps) {
        formulas.append(step.work.roots());
        formulas.append({step.condition, step.from, step.to});
        for (const store& each : step.work.stores) {
          const int home = state_.arrays[each.array].home;
          if (state_.changing.contains(home) || !each.axes.empty()) contested.include(home);
          state_.changing.include(home);
        }
        self(self, step.body);
      }
    };
    visit(visit, kernel_.steps);
    contested.append(homes_loaded(state_.arrays, formulas));
    int grid_lanes = 1;
    for (const axis_schedule& each : kernel_.grid) grid_lanes *= each.lanes;
    for (const int array : state_.changing) {
      const array_info& info = state_.arrays[array];
      if (grid_lanes < kernel_.group_size && info.space != memory_space::registers &&
          !info.between_groups && contested.contains(array)) {
        shared_.push_back(array);
        state_.code.watch(array);
      }
    }
  }

  /// This group's number along grid axis `at`.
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

  void descend(int next, const instances& copies) {
    if (next == kernel_.grid.count()) return lower_steps(kernel_.steps, copies, false);
    const accumulators none;
    const auto body = [&](const instances& inner, const terms&) {
      descend(next + 1, inner);
      return terms();
    };
    sweep(state_, kernel_.grid[next], copies, group_along(next), none, body).run({});
  }

  /// A value that is the same across the group, read now.
  term uniform(term formula, const instances& copies) {
    for (const int array : homes_loaded(state_.arrays, {formula})) {
      if (shared_.contains(array)) state_.code.share(array, false);
    }
    state_.version = state_.code.variable(element_type::index);
    return binder(state_, copies[0])(formula);
  }

  void lower_steps(const list<kernel_step>& steps, const instances& copies, bool in_repeat) {
    for (const kernel_step& step : steps) {
      switch (step.kind) {
        case step_kind::phase:
          phase_lowering(state_, step.work, shared_).run(copies);
          break;
        case step_kind::gate:
          state_.code.add({.kind = in_repeat ? instruction_kind::leave : instruction_kind::finish,
                           .x = {uniform(step.condition, copies)}});
          break;
        case step_kind::branch:
          state_.code.branch(uniform(step.condition, copies), {}, {}, [&](const terms&) {
            lower_steps(step.body, copies, in_repeat);
            return terms();
          });
          break;
        case step_kind::repeat:
          repeat(step, copies);
          break;
        case step_kind::last_group:
          await_last_group(step);
          break;
      }
    }
  }

  void repeat(const kernel_step& step, const instances& copies) {
    const term from = uniform(step.from, copies);
    const term to = uniform(step.to, copies);
    state_.code.compute(from);
    state_.code.compute(to);
    state_.code.settle();
    state_.code.loop(from, to, unbounded, {}, {}, [&](term counter, const terms&) {
      state_.counters.push_back(step.counter);
      state_.counter_values.push_back(counter);
      lower_steps(step.body, copies, true);
      state_.counters.pop_back();
      state_.counter_values.pop_back();
      return terms();
    });
  }

  /// The split axis is the grid's first, so the rest of the group's number names its counter.
  void await_last_group(const kernel_step& step) {
    term_pool& pool = state_.pool();
    const std::int64_t parts = kernel_.grid[0].groups();
    const term tile = bounded(term_kind::modulo, group_id_, {kernel_.groups() / parts, false}, 0,
                              kernel_.groups() / parts);
    const int ticket = add_array(state_.arrays, element_type::u32, 1, memory_space::local);
    const auto address = [&](int array) {
      return pool.intern({.kind = term_kind::address, .value = array});
    };
    const term last =
        call(pool, "arrives_last($0 + $1, $2, $3)", element_type::boolean,
             {address(step.array), tile, index_constant(pool, {parts, false}), address(ticket)});
    state_.code.add({.kind = instruction_kind::finish, .x = {last}});
  }

  const kernel_ir& kernel_;
  lowering_state state_;
  term group_id_;
  list<int> shared_;
};

inline lowered_kernel lower(const kernel_ir& kernel, term_pool& pool, const array_table& arrays,
                            const device_traits& traits) {
  return kernel_lowering(kernel, pool, arrays, traits).run();
}

}  // namespace sinew::detail
