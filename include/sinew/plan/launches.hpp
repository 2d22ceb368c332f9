// Turns phases into launches: lowers and prints their kernels, within the device's limits.
#pragma once

#include "sinew/plan/cooperative.hpp"
#include "sinew/plan/plan.hpp"
#include "sinew/plan/print_cache.hpp"
#include "sinew/plan/resident.hpp"

namespace sinew::detail {

inline void require_double(const device_traits& traits) {
  if (traits.has_double) return;
  throw device_error(
      "this device has no double precision. Use float, or choose another device with "
      "SINEW_DEVICE.");
}

class launch_emitter {
 public:
  /// A longer sequence of phases costs more in build time than it saves in launches.
  static constexpr int max_sequence_length = 16;

  terms guards;  ///< each launch does nothing unless all of these hold

  explicit launch_emitter(planning& context) : context_(context) {}

  /// False once a kernel of one phase has passed the device's limits.
  [[nodiscard]] bool fits() const { return fits_; }

  [[nodiscard]] bool within_limits(const plan_step& step) const {
    const device_traits& traits = context_.traits;
    return step.kernel.parameters.count() * std::int64_t{8} <= traits.max_argument_bytes &&
           has_room(step) && max_batch(step.kernel) > 0;
  }

  plan_step launch_of(kernel_ir kernel) {
    for (const term guard : guards)
      kernel.steps.insert(0, {.kind = step_kind::exit_unless, .condition = guard});
    plan_step made{.kernel = printed_(kernel, context_.pool, context_.arrays, context_.traits),
                   .groups = kernel.groups(),
                   .group_size = kernel.group_size};
    made.max_batch = max_batch(made.kernel);
    if (made.kernel.uses_double) require_double(context_.traits);
    if (made.kernel.uses_int64_atomics && !context_.traits.has_int64_atomics) {
      throw device_error(
          "this device has no 64-bit atomics, which a scatter of over 2^31 indices needs. Scatter "
          "them in parts, or choose another device with SINEW_DEVICE.");
    }
    return made;
  }

  /// Adds the launches of a phase. It shrinks the groups' work until it fits the driver's limit on
  /// iterations.
  void add_phase(const stage& each, list<plan_step>& steps) {
    const double usual = context_.max_group_operations;
    list<plan_step> made = launches_of_phase(each);
    while (std::ranges::any_of(made, [](const plan_step& step) { return step.max_batch == 0; })) {
      double& budget = context_.max_group_operations;
      budget = std::min(budget, weighted_operations(each.work, {}, context_.traits)) / 4;
      if (budget < min_group_operations) {
        throw device_error(fmt::format(
            "this device's driver ends loops after {} iterations, and this statement needs more. "
            "Work in smaller blocks, or choose another device with SINEW_DEVICE.",
            context_.traits.faults.max_iterations));
      }
      made = launches_of_phase(each);
    }
    context_.max_group_operations = usual;
    for (const plan_step& step : made) fits_ &= within_limits(step);
    steps.append(made);
  }

  void add_small(const stages& small, list<plan_step>& steps) {
    if (small.count() == 1) add_phase(small[0], steps);
    if (small.count() < 2) return;
    if (small.count() <= max_sequence_length) {
      plan_step all = launch_of(sequence_kernel(context_, small, target_of(context_)));
      if (within_limits(all)) return steps.append({std::move(all)});
    }
    add_small(small.part(0, small.count() / 2), steps);
    add_small(small.part(small.count() / 2, small.count()), steps);
  }

  /// Returns one cooperative launch for all of `work`, if there is one.
  std::optional<plan_step> together(const stages& work) {
    const std::optional<kernel_ir> kernel = cooperative_kernel(context_, work);
    if (!kernel) return {};
    plan_step all = launch_of(*kernel);
    return within_limits(all) ? std::optional(std::move(all)) : std::nullopt;
  }

 private:
  /// If a kernel exceeds the limit with less work than this in each group, it has a loop that
  /// cannot be split.
  static constexpr double min_group_operations = 256;

  [[nodiscard]] bool has_room(const plan_step& step) const {
    const bool takes_a_unit = step.groups == 1 || step.kernel.name == matrix_tile_name ||
                              step.kernel.name == cooperative_name;
    return step.kernel.local_bytes <= (takes_a_unit ? context_.traits.single_group_local_bytes()
                                                    : context_.traits.local_memory_bytes);
  }

  /// Returns how often one launch may run the code of `kernel` before the driver cuts its loops
  /// short. Half of the limit is reserved for loops that are not counted.
  [[nodiscard]] std::int64_t max_batch(const printed_kernel& kernel) const {
    const std::int64_t limit = context_.traits.faults.max_iterations;
    return limit == 0 ? INT64_MAX : limit / 2 / (kernel.iterations + 1);
  }

  /// Returns the launch of a phase's kernel, cut into several if it is long.
  plan_step cut_launch_of(kernel_ir kernel) {
    const std::int64_t groups = groups_per_launch(kernel, context_.traits);
    if (groups < kernel.groups()) kernel.first_group = counter_of(context_.pool, first_group_scope);
    plan_step made = launch_of(std::move(kernel));
    made.groups_per_launch = groups;
    return made;
  }

  list<plan_step> launches_of_phase(const stage& each) {
    schedule_target target = target_of(context_);
    list<plan_step> made;
    // Large states may need smaller groups to merge in local memory.
    for (int& group = target.max_group_size;; group = std::min(group, tuning::gpu_group) / 2) {
      made.clear();
      for (const kernel_ir& kernel : kernels_of_phase(context_, each, target))
        made.push_back(cut_launch_of(kernel));
      const bool roomy =
          std::ranges::all_of(made, [&](const plan_step& step) { return has_room(step); });
      if (roomy || group == 1) break;
    }
    return made;
  }

  planning& context_;
  print_cache printed_;
  bool fits_ = true;
};

}  // namespace sinew::detail
