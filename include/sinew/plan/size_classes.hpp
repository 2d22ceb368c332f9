// Lets resident loops of similar sizes share one source. They are planned with literal extents, so
// that arrays can be placed, and afterwards all that need not be a literal becomes an argument.
#pragma once

#include <bit>

#include "sinew/plan/region_steps.hpp"

namespace sinew::detail {

class size_class {
 public:
  size_class(planning& context, kernel_steps& steps) : context_(context), steps_(steps) {}

  /// `spare_local_bytes` is the room by which local arrays may grow.
  void generalise(std::int64_t spare_local_bytes) {
    list<int> arrays;
    for (const access& each : accesses_of(steps_)) arrays.include(each.array);
    for (const int array : arrays) round_up(context_.arrays[array], spare_local_bytes);
    rewriter rule([&](term each, rewriter& inner) { return with_arguments(each, inner); });
    for_each_phase(steps_, [&](phase& work) {
      free_extents(work);
      for (store& each : work.stores) {
        if (!in_registers(each.array)) each.position = rule(each.position);
        each.value = rule(each.value);
        each.condition = rule(each.condition);
      }
    });
  }

 private:
  /// A loop that is no longer unrolled still overlaps this many iterations.
  static constexpr int overlapped_iterations = 8;

  /// A CPU's private arrays are on its stack, which any index can reach.
  [[nodiscard]] bool in_registers(int array) const {
    return context_.traits.gpu_schedules && context_.arrays[array].space == memory_space::registers;
  }

  void round_up(array_info& array, std::int64_t& spare_local_bytes) const {
    const auto size =
        static_cast<std::int64_t>(std::bit_ceil(static_cast<std::uint64_t>(array.size)));
    const std::int64_t growth = (size - array.size) * bytes_of(array.type);
    if (array.size <= small_extent) return;
    if (array.space == memory_space::registers && !context_.traits.gpu_schedules) array.size = size;
    if (array.space != memory_space::local || growth > spare_local_bytes) return;
    array.size = size;
    spare_local_bytes -= growth;
  }

  /// An axis stays unrolled if it indexes registers, or if a reduction takes it.
  void free_extents(phase& work) const {
    const nest_analysis nests(work, {});
    terms needed;
    for (const access& each : nests.accesses) {
      if (in_registers(each.array)) needed.append(all_under({each.position}, term_kind::axis));
    }
    for (const nest& each : nests.nests) {
      if (each.reduce) needed.append(axes_of(each.reduce));
    }
    for (axis_schedule& plan : work.inner) {
      const bool is_unrolled = plan.threads == 1 && plan.unroll > 1;
      if (extent_of(plan.axis) <= small_extent || (is_unrolled && needed.contains(plan.axis)))
        continue;
      if (is_unrolled) plan = {.axis = plan.axis, .pragma_unroll = overlapped_iterations};
      plan.literal_extent = false;
    }
  }

  /// Divisors stay literals, since a division by an argument is slow.
  term with_arguments(term each, rewriter& inner) const {
    using enum term_kind;
    if (each->kind == load && in_registers(static_cast<int>(each->value))) return each;
    if (each->kind == quotient || each->kind == modulo) return each;
    if (each->kind != affine || each->operands.empty()) return {};
    linear sum;
    sum.constant = as_argument(each->amounts.back());
    for (int i = 0; i < each->operands.count(); ++i)
      sum.add(inner(each->operands[i]), as_argument(each->amounts[i]));
    return sum.build(context_.pool);
  }

  static amount as_argument(amount x) { return {x.value, std::abs(x.value) <= small_extent}; }

  planning& context_;
  kernel_steps& steps_;
};

}  // namespace sinew::detail
