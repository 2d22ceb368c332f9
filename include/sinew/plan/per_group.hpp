// A loop over a batch whose elements are too large for one thread. Each group runs the whole loop
// for its own element, as a resident loop would, with its arrays in local memory.
#pragma once

#include "sinew/plan/separable.hpp"
#include "sinew/plan/size_classes.hpp"
#include "sinew/plan/spread.hpp"
#include "sinew/schedule/resident.hpp"

namespace sinew::detail {

class per_group_builder {
 public:
  per_group_builder(planning& context, separable_loop loop)
      : context_(context),
        loop_(std::move(loop)),
        room_(context.traits.gpu_schedules ? context.traits.local_memory_bytes * 7 / 8
                                           : tuning::stack_bytes) {}

  /// Whether each element has an array of over `least` numbers, and none too large for a group.
  /// Work on a large array that all elements share is better tiled.
  [[nodiscard]] bool applies(std::int64_t least) {
    bool shares = false;
    for_each_phase(loop_.steps, [&](const phase& work) {
      const nest_analysis nests(work, {});
      shares |= std::ranges::any_of(nests.accesses, [&](const access& each) {
        return (each.position->levels & loop_.element->levels) == 0 &&
               nest_analysis::footprint(each) > tiny_size;
      });
    });
    for (int at = 0; at < loop_.written.count(); ++at) {
      if (loop_.is_contiguous(at) && bytes_in(at) > max_element_bytes) return false;
    }
    return loop_.largest_store() > least && !shares;
  }

  separated_kernel build() {
    const bool gpu = context_.traits.gpu_schedules;
    const bool has_matrices = loop_.has_matrices();
    fix_strides(loop_.steps);
    const list<in_place_alias> double_buffers =
        loop_.promote([&](int at) { return room_for(at); },
                      [&](const column_layout& columns, term position) {
                        return columns.rearranged(position, index_constant(context_.pool, 0), 1);
                      });
    if (gpu) for_each_phase(loop_.steps, spread_stores);
    fix_strides(loop_.steps);
    resident_scheduler scheduler(loop_.steps, extent_mode::literals, target_of(context_));
    // Where groups are many, others hide a group's waits, and small ones waste fewer threads.
    const bool are_many = loop_.elements() > context_.traits.compute_units;
    if (gpu && has_matrices)
      scheduler.spread_over(loop_.largest_store() / (are_many ? 64 : 8), target_of(context_));
    for_each_phase(loop_.steps, scheduler);
    if (!has_matrices) size_class(context_, loop_.steps).generalise(room_);
    schedule_choice choice({loop_.element});
    if (!gpu)
      chunk_for_cpu(choice, loop_.elements() * tuning::min_chunk_operations, target_of(context_));
    return {{"per_group", choice.grid, scheduler.threads(), loop_.steps}, double_buffers};
  }

 private:
  /// What does not fit local memory stays in the cache up to this size.
  static constexpr std::int64_t max_element_bytes = 1 << 17;

  [[nodiscard]] std::int64_t bytes_in(int at) const {
    return loop_.share_of(at) * bytes_of(context_.arrays[loop_.written[at]].type);
  }

  int room_for(int at) {
    const bool is_scalar = loop_.layouts[at].extent == 0;
    if (!is_scalar && (!loop_.is_contiguous(at) || bytes_in(at) > room_)) return -1;
    room_ -= bytes_in(at);
    const int made = context_.add(context_.arrays[loop_.written[at]].type, {loop_.share_of(at)});
    context_.arrays[made].space =
        context_.traits.gpu_schedules && !is_scalar ? memory_space::local : memory_space::registers;
    return made;
  }

  planning& context_;
  separable_loop loop_;
  std::int64_t room_;
};

}  // namespace sinew::detail
