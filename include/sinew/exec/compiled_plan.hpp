// A compiled plan is a plan with its kernels built. The plan cache finds one by its tape.
#pragma once

#include <mutex>

#include "sinew/exec/compiler.hpp"
#include "sinew/exec/library_calls.hpp"
#include "sinew/exec/recorder.hpp"
#include "sinew/runtime/device.hpp"
#include "sinew/runtime/settings.hpp"
#include "sinew/runtime/text.hpp"

namespace sinew::detail {

/// The tapes of loops may take a quarter of the device's memory.
[[SINEW_COLD]] inline gradient_options gradients_of(const recorder& recorded, const device& on) {
  const device_info& info = on.info();
  const auto memory = static_cast<std::int64_t>(
      std::min<std::uint64_t>(environment().memory_limit.value_or(INT64_MAX),
                              static_cast<std::uint64_t>(info.memory_bytes)));
  gradient_options options{recorded.differentiate, std::min(memory / 4, info.max_allocation_bytes)};
  for (const auto& call : recorded.calls) options.kernel_names.push_back(call->name());
  return options;
}

[[SINEW_COLD]] inline plan plan_for(const recorder& recorded, std::span<const tape_output> outputs,
                                    const device& on, const device_traits& traits,
                                    const list<int>& long_steps, bool list_graphs = false) {
  const blas_query blas = [&](const product_shape& shape) {
    return traits.gpu_schedules ? on.product_scratch(shape) : std::nullopt;
  };
  plan_options options{environment().check, environment().replay_loops, long_steps};
  options.list_graphs = list_graphs;
  options.gradients = gradients_of(recorded, on);
  // Programs that work in blocks leave only a part of a limited memory free.
  constexpr std::uint64_t scratch_share = 16;
  if (const auto limit = environment().memory_limit)
    options.max_scratch_bytes = static_cast<std::int64_t>(*limit / scratch_share);
  const graph nodes = decoder()(recorded.tape, outputs, recorded.numbers.count());
  options.pinned = offset_finder(nodes)(recorded.numbers);
  return make_plan(nodes, traits, options, blas);
}

struct compiled_plan {
  plan steps;
  list<sized_kernel> kernels;  ///< null for a call into another library
  /// The arrival counters of split reductions. Launches run in order, and each resets them to 0.
  buffer arrivals;
};

/// Builds the kernels of `result`. If the driver cannot run one as it was planned, this lowers
/// `traits` to what the driver allows, and returns false.
[[SINEW_COLD]] inline bool build_kernels(compiled_plan& result, device& on, device_traits& traits) {
  list<kernel_source> sources;
  bool is_promised = true;
  for_each_plan_step(result.steps.steps, [&](const plan_step& step) {
    const printed_kernel& kernel = step.kernel;
    if (!kernel.source.empty()) sources.push_back({kernel.source, kernel.name, kernel.options});
    is_promised &= kernel.local_bytes <= traits.local_memory_bytes;
  });
  list<std::shared_ptr<compiled_kernel>> built;
  try {
    built = on.compile_all(sources);
  } catch (const device_error&) {
    if (is_promised) throw;
    traits.unreported_local_bytes = 0;
    return false;
  }
  int next = 0;
  bool accepted = true;
  for_each_plan_step(result.steps.steps, [&](const plan_step& step) {
    if (!accepted || !step.is_built()) return;
    if (step.kind == plan_step_kind::opaque) {
      result.kernels.push_back(prepare_library_call(on, step.call));
      return;
    }
    const printed_kernel& kernel = step.kernel;
    result.kernels.push_back({built[next++], step.group_size});
    const kernel_limits limits = on.limits_of(*result.kernels.back().built, step.group_size);
    if (limits.max_group_size < step.group_size && step.group_size > 1) {
      traits.max_group_size =
          std::max(std::min(limits.max_group_size, traits.max_group_size - 1), 1);
      accepted = false;
    } else if (kernel.subgroup_size != 0 && kernel.subgroup_size != limits.subgroup_size) {
      // The driver's size is tried only once, since it may choose another for the new kernel.
      const bool worth_trying = traits.subgroups.size == on.traits().subgroups.size &&
                                std::has_single_bit(static_cast<unsigned>(limits.subgroup_size));
      traits.subgroups.size = worth_trying ? limits.subgroup_size : 0;
      accepted = false;
    }
    if (!accepted)
      log_line("the driver cannot run kernel {} as planned; planning again", kernel.name);
  });
  return accepted;
}

class plan_cache {
 public:
  /// Returns the process's cache, which is never destroyed because global containers may use it.
  static plan_cache& instance() {
    static auto* const cache = new plan_cache;
    return *cache;
  }

  /// A hit allocates nothing. `long_steps` is as in `plan_options`.
  std::shared_ptr<const compiled_plan> find(recorder& recorded,
                                            std::span<const tape_output> outputs, device& on,
                                            const list<int>& long_steps) {
    // The first plan of a tape says which of its numbers are pinned.
    std::shared_ptr<const compiled_plan> first = find(recorded, outputs, on, long_steps, {});
    const bool suits = std::ranges::all_of(first->steps.pinned, [&](const pinned_number& each) {
      return each.word == each.word_in(recorded.numbers);
    });
    return suits ? first : find(recorded, outputs, on, long_steps, first->steps.pinned);
  }

 private:
  /// These bound the cache at about 2,000 ordinary statements.
  static constexpr std::int64_t overhead_words = 500;
  static constexpr std::int64_t max_words = 1 << 20;

  /// The key includes this run's values for `pinned`.
  std::shared_ptr<const compiled_plan> find(recorder& recorded,
                                            std::span<const tape_output> outputs, device& on,
                                            const list<int>& long_steps,
                                            std::span<const pinned_number> pinned) {
    lookup_key& key = recorded.tape;
    const int length = key.count();
    for (const tape_output& each : outputs) key.push_back(std::bit_cast<std::int64_t>(each));
    key.push_back(std::bit_cast<std::intptr_t>(&on));
    for (const int scope : long_steps) key.push_back(scope);
    for (const pinned_number& each : pinned) key.push_back(each.word_in(recorded.numbers));
    key.push_back(std::ssize(pinned));
    key.push_back(std::int64_t{long_steps.count()} << 32 | length);
    {
      const std::lock_guard lock(mutex_);
      if (const auto* cached = plans_.find(key)) {
        key.truncate(length);
        return *cached;
      }
    }
    const lookup_key full_key = key;
    key.truncate(length);
    std::shared_ptr<const compiled_plan> result = build(recorded, outputs, on, long_steps);
    // Evicted plans are freed after the lock is released, since freeing a buffer may block.
    decltype(plans_) evicted;
    const std::lock_guard lock(mutex_);
    // A full cache is simply cleared. Planning is cheap, and the kernels have a cache of their own.
    size_in_words_ += full_key.count() + overhead_words;
    if (size_in_words_ > max_words) {
      std::swap(plans_, evicted);
      size_in_words_ = 0;
    }
    return plans_[full_key] = std::move(result);
  }

  [[SINEW_COLD]] static std::shared_ptr<const compiled_plan> build(
      const recorder& recorded, std::span<const tape_output> outputs, device& on,
      const list<int>& long_steps) {
    auto result = std::make_shared<compiled_plan>();
    device_traits traits = on.traits();
    do {
      *result = {plan_for(recorded, outputs, on, traits, long_steps), {}, {}};
    } while (!build_kernels(*result, on, traits));
    if (result->steps.arrivals >= 0) {
      result->arrivals = on.allocate(static_cast<std::size_t>(
          result->steps.block_bytes[result->steps.block_of[result->steps.arrivals]]));
      on.zero(result->arrivals, result->arrivals.size());
    }
    return result;
  }

  std::mutex mutex_;
  key_map<std::shared_ptr<const compiled_plan>> plans_;
  std::int64_t size_in_words_ = 0;
};

}  // namespace sinew::detail
