// If no step of a loop mixes elements, each thread runs the whole loop for its own element.
#pragma once

#include "sinew/plan/prefetch.hpp"
#include "sinew/plan/separable.hpp"
#include "sinew/schedule/reduce.hpp"

namespace sinew::detail {

class per_element_builder {
 public:
  /// A thread keeps at most this many numbers of one array in registers.
  static constexpr std::int64_t max_in_registers = 64;

  per_element_builder(planning& context, separable_loop loop)
      : context_(context), loop_(std::move(loop)) {}

  /// Whether the elements are enough to occupy the device, given what each has to do.
  [[nodiscard]] bool applies() {
    const bool has_long_axes =
        std::ranges::any_of(accesses_of(loop_.steps), [](const access& each) {
          return std::ranges::any_of(each.axes, [](term a) { return extent_of(a) > small_extent; });
        });
    return loop_.elements() >= (has_long_axes ? min_with_long_axes : small_extent + 1);
  }

  separated_kernel build() {
    const term element = loop_.element;
    schedule_choice choice({element});
    if (context_.traits.gpu_schedules) {
      choice.grid[0].threads = choice.group_size =
          std::min(default_group_size(target_of(context_)), max_group_size);
      if (loop_.is_one_loop())
        prefetcher(context_, max_prefetched, guard_place::own_step, {element})(loop_.steps);
      loop_.is_separable();  // It finds the layouts of the new arrays.
    } else {
      choice.grid[0].vector = tuning::cpu_vector;
      chunk_for_cpu(choice, loop_.elements() * assumed_operations, target_of(context_));
    }
    const std::int64_t slots = choice.grid[0].vector;
    const list<in_place_alias> double_buffers =
        loop_.promote([&](int at) { return registers_for(at, slots); },
                      [&](const column_layout& columns, term position) {
                        return columns.in_slots(position, slots);
                      });
    choose_among_registers();
    for_each_phase(loop_.steps, [&](phase& work) {
      const nest_analysis nests(work, {element});
      schedule_choice inner({element});
      unroll_short_axes(inner, nests, {element});
      finish_reductions(inner.inner, nests);
      work.inner = inner.inner;
    });
    return {{"per_element", choice.grid, choice.group_size, loop_.steps}, double_buffers};
  }

 private:
  /// With fewer elements than this, a long inner axis is better mapped to the threads of a group.
  static constexpr std::int64_t min_with_long_axes = 4096;
  /// The operations for each element. The trip count is not known here, so it is taken to be high.
  static constexpr std::int64_t assumed_operations = 1024;
  static constexpr int max_group_size = 128;
  static constexpr std::int64_t max_prefetched = 4;

  /// An index that is known only at run time would move an array from registers to memory. If it
  /// has this many values or fewer, each is loaded and one is chosen.
  static constexpr std::int64_t max_choices = 8;

  static term run_time_part(term position) {
    using enum term_kind;
    if (position->kind == axis || position->kind == slot) return {};
    if (position->kind != affine && position->kind != quotient && position->kind != modulo)
      return position;
    for (const term each : position->operands) {
      if (const term found = run_time_part(each)) return found;
    }
    return {};
  }

  static term chosen_load(int array, element_type type, term position) {
    const term part = run_time_part(position);
    if (!part || part->high - part->low >= max_choices) return load(array, type, position);
    term chosen;
    for (std::int64_t k = part->low; k <= part->high; ++k) {
      const term at = index_constant(*part->pool, k);
      const term value = chosen_load(array, type, substitution({part}, {at})(position));
      chosen = chosen ? choose(is_equal(part, at), value, chosen) : value;
    }
    return chosen;
  }

  void choose_among_registers() {
    rewriter rule([&](term each, rewriter& inner) {
      const auto array = static_cast<int>(each->value);
      if (each->kind != term_kind::load || context_.arrays[array].space != memory_space::registers)
        return term();
      return chosen_load(array, each->type, inner(each->operands[0]));
    });
    rewrite(loop_.steps, rule);
  }

  int registers_for(int at, std::int64_t slots) {
    if (loop_.share_of(at) > max_in_registers || !loop_.is_contiguous(at)) return -1;
    const int made = context_.add(context_.arrays[loop_.written[at]].type,
                                  {loop_.layouts[at].extent == 0 ? 1 : loop_.share_of(at) * slots});
    context_.arrays[made].space = memory_space::registers;
    return made;
  }

  planning& context_;
  separable_loop loop_;
};

}  // namespace sinew::detail
