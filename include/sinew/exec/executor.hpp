// The executor allocates the arrays of a compiled plan, and enqueues its launches and loops.
#pragma once

#include <fmt/core.h>

#include <cstdio>

#include "sinew/exec/compiled_plan.hpp"
#include "sinew/exec/loop_time.hpp"
#include "sinew/exec/statement.hpp"
#include "sinew/exec/storage.ipp"

namespace sinew::detail {

/// Each thread has one executor. It reuses its lists, so a warm statement allocates nothing.
class executor {
 public:
  /// Runs the tape in `recorded`, and assigns each output to its target. Builds and allocations,
  /// which can fail, all come before the first launch.
  void run(recorder& recorded, std::span<const tape_output> outputs,
           std::span<storage_ref* const> targets) {
    recorded_ = &recorded;
    device_ = &device_of(recorded);
    std::shared_ptr<const compiled_plan> found;
    long_steps_.clear();
    do {
      recorded.set_known_numbers({});
      found = plan_cache::instance().find(recorded, outputs, *device_, long_steps_);
      recorded.set_known_numbers(found->steps.known_numbers);
    } while (find_long_steps(found->steps.steps, recorded, device_->traits(), long_steps_));
    plan_ = found.get();
    try {
      allocate_blocks();
      for (std::size_t i = 0; i < outputs.size(); ++i) {
        if (outputs[i].replaces >= 0) (*targets[i])->invalidate_host_copy();
      }
      run(plan_->steps.steps);
      report_faults();
      assign_outputs(outputs, targets);
    } catch (...) {
      release();
      throw;
    }
    release();
  }

  /// Describes the plan that `run` would try first.
  [[SINEW_COLD]] static std::string explain(recorder& recorded,
                                            std::span<const tape_output> outputs,
                                            bool list_graphs) {
    const device& on = device_of(recorded);
    for (list<int> long_steps;;) {
      recorded.set_known_numbers({});
      const plan made = plan_for(recorded, outputs, on, on.traits(), long_steps, list_graphs);
      recorded.set_known_numbers(made.known_numbers);
      if (!find_long_steps(made.steps, recorded, on.traits(), long_steps)) return describe(made);
    }
  }

 private:
  static device& device_of(const recorder& recorded) {
    if (recorded.inputs.empty()) return current_device();
    device& on = recorded.inputs[0].data->owner();
    for (const recorder::input& each : recorded.inputs) {
      if (&each.data->owner() == &on) continue;
      throw device_error(fmt::format(
          "one expression mixes containers on device {} ({}) and on device {} ({}). Bring one "
          "across with copy_to_device.",
          on.info().index, on.name(), each.data->owner().info().index, each.data->owner().name()));
    }
    return on;
  }

  using fault_flags = std::array<std::int32_t, fault_texts.size()>;

  /// Splitting a loop into launches is cheap, so each stays well inside any watchdog's limit.
  static constexpr double batch_nanoseconds = 3e7;
  /// A replayed loop with an early exit reads its limit after this many steps. The interval then
  /// doubles, up to `max_replay_batch`.
  static constexpr std::int64_t min_replay_batch = 8;
  static constexpr std::int64_t max_replay_batch = 512;
  /// The same for a loop that `between_batches` may abandon, whose queued steps must still run.
  static constexpr std::int64_t max_watched_batch = 16;

  void release() {
    allocated_.clear();
    results_.clear();
    enclosing_loops_.clear();
  }

  void allocate_blocks() {
    const plan& steps = plan_->steps;
    allocated_.resize(steps.block_bytes.size());
    blocks_.resize(steps.block_bytes.size());
    counters_.resize(static_cast<std::size_t>(steps.scopes) * counters_per_loop);
    for (int block = 0; block < blocks_.count(); ++block) {
      blocks_[block] =
          block < steps.inputs ? &recorded_->inputs[block].data->memory() : &allocated_[block];
      const bool preallocated =
          block < steps.inputs || (steps.arrivals >= 0 && block == steps.block_of[steps.arrivals]);
      if (!preallocated)
        allocated_[block] = device_->allocate(static_cast<std::size_t>(steps.block_bytes[block]));
    }
    if (steps.report >= 0) device_->zero(memory_of(steps.report), sizeof(fault_flags));
  }

  /// Each loop scope has two counters that kernels take as arguments: the current step, and the
  /// step at which a fused launch stops.
  std::int64_t& counter_of(int scope) { return counters_[slot_of(loop_counter::step, scope)]; }
  std::int64_t& batch_end(int scope) { return counters_[slot_of(loop_counter::batch_end, scope)]; }

  buffer*& block_of(std::int64_t array) { return blocks_[plan_->steps.block_of[array]]; }

  const buffer& memory_of(std::int64_t array) {
    return array == plan_->steps.arrivals ? plan_->arrivals : *block_of(array);
  }

  void run(const list<plan_step>& steps) {
    for (const plan_step& step : steps) {
      switch (step.kind) {
        case plan_step_kind::launch:
          launch(step);
          break;
        case plan_step_kind::fused:
        case plan_step_kind::cooperative:
          run_fused(step);
          break;
        case plan_step_kind::replay:
          replay(step);
          break;
        case plan_step_kind::opaque:
          call(step);
          break;
      }
    }
  }

  void launch(const plan_step& step) {
    arguments_.clear();
    for (const parameter& each : step.kernel.parameters) {
      const auto bytes = static_cast<std::size_t>(bytes_of(each.type));
      switch (each.from) {
        case parameter::source::array:
          arguments_.push_back({&memory_of(each.value).handle(), sizeof(cl_mem), true});
          break;
        case parameter::source::number:
          arguments_.push_back({&recorded_->numbers[each.value], bytes});
          break;
        case parameter::source::size:
          arguments_.push_back({&each.value, bytes});
          break;
        case parameter::source::counter:
          arguments_.push_back({&counters_[each.value], bytes});
          break;
      }
    }
    const auto group = static_cast<std::size_t>(step.group_size);
    // The arguments point to the counters, so each launch gets their current values.
    std::int64_t& first = counter_of(first_group_scope);
    for (first = 0; first < step.groups;) {
      const std::int64_t groups = std::min(step.groups_per_launch, step.groups - first);
      device_->launch(*plan_->kernels[step.compiled].built, arguments_,
                      {1, {static_cast<std::size_t>(groups) * group, 1, 1}, {group, 1, 1}});
      first += groups;
    }
  }

  [[SINEW_COLD]] void call(const plan_step& step) {
    if (!enclosing_steps_run()) return;
    list<const buffer*> arrays;
    for (const int array : step.arguments) arrays.push_back(&memory_of(array));
    if (step.is_built())
      return run_library_call(*device_, step.call, plan_->kernels[step.compiled], arrays);
    recorded_->calls[step.call.as<op::kernel_call>().index]->run(*device_, arrays);
  }

  /// The host's upper bound on the steps of `loop`.
  [[nodiscard]] std::int64_t max_steps(const plan_step& loop) const {
    return loop.count.value_or(recorded_->numbers, loop.conditional ? 1 : INT64_MAX);
  }

  std::int64_t read_limit(const plan_step& loop) {
    std::int64_t limit = 0;
    device_->download(memory_of(loop.limit), 0, &limit, sizeof limit);
    return limit;
  }

  /// Whether the current steps of the enclosing loops really run. Blocks if the device decides.
  bool enclosing_steps_run() {
    return std::ranges::all_of(enclosing_loops_, [&](const plan_step* loop) {
      return counter_of(loop->scope) < read_limit(*loop);
    });
  }

  /// Whether step `next` must still run. Between batches, this also throttles the queue.
  bool continues(const plan_step& loop, std::int64_t next) {
    if (between_batches != nullptr) between_batches();
    if (loop.limit < 0 && enclosing_loops_.empty()) device_->throttle();
    return enclosing_steps_run() && (loop.limit < 0 || next < read_limit(loop));
  }

  void swap_blocks(const plan_step& loop) {
    for (const in_place_alias& each : loop.swaps)
      std::swap(block_of(each.array), block_of(each.from));
  }

  void end_pass(const plan_step& loop) {
    if (loop.parity.swap_each_pass) swap_blocks(loop);
  }

  void end_loop(const plan_step& loop, std::int64_t enqueued_steps) {
    const parity_rule::ending& ending = loop.parity.after(enqueued_steps);
    if (ending.swap) swap_blocks(loop);
    if (ending.settle) run(loop.settle);
  }

  void run_fused(const plan_step& loop) {
    const std::int64_t bound = max_steps(loop);
    const double steps_in_budget = batch_nanoseconds / step_nanoseconds(loop.cost, *recorded_);
    std::int64_t batch =
        std::clamp<std::int64_t>(static_cast<std::int64_t>(steps_in_budget), 1, loop.max_batch);
    batch = divide_up(batch, loop.parity.batch_multiple) * loop.parity.batch_multiple;
    std::int64_t done = 0, checked = 0;
    // Launches that are far shorter than the budget need not each wait for the one before.
    const auto goes_on = [&] {
      if (loop.limit < 0 && static_cast<double>(done + batch - checked) <= steps_in_budget)
        return true;
      return continues(loop, checked = done);
    };
    do {
      counter_of(loop.scope) = done;
      done += std::min(batch, bound - done);
      batch_end(loop.scope) = done;
      launch(loop);
      end_pass(loop);
    } while (done < bound && goes_on());
    end_loop(loop, done);
  }

  void replay(const plan_step& loop) {
    const std::int64_t bound = max_steps(loop);
    const std::int64_t max_batch =
        between_batches != nullptr ? max_watched_batch : max_replay_batch;
    std::int64_t batch = loop.limit < 0 ? max_batch : min_replay_batch;
    std::int64_t done = 0;
    for (std::int64_t next_check = batch; done < bound; ++done) {
      if (done == next_check) {
        if (!continues(loop, done)) break;
        batch = std::min(2 * batch, max_batch);
        next_check += batch;
      }
      counter_of(loop.scope) = done;
      if (loop.limit >= 0) enclosing_loops_.push_back(&loop);
      run(loop.body);
      if (loop.limit >= 0) enclosing_loops_.pop_back();
      end_pass(loop);
    }
    end_loop(loop, done);
  }

  void report_faults() {
    if (plan_->steps.report < 0) return;
    fault_flags flags{};
    device_->download(memory_of(plan_->steps.report), 0, flags.data(), sizeof flags);
    if (std::ranges::count(flags, 0) == std::ssize(flags)) return;
    std::string kernels;
    for_each_plan_step(plan_->steps.steps, [&](const plan_step& step) {
      for (const parameter& each : step.kernel.parameters) {
        if (each.from == parameter::source::array && each.value == plan_->steps.report)
          kernels += step.kernel.source;
      }
    });
    for (std::size_t i = 0; i < flags.size(); ++i) {
      if (flags.at(i) != 0)
        fmt::print(stderr, "sinew: SINEW_CHECK: {}, in\n{}", fault_texts.at(i), kernels);
    }
  }

  void assign_outputs(std::span<const tape_output> outputs, std::span<storage_ref* const> targets) {
    for (std::size_t i = 0; i < outputs.size(); ++i) {
      buffer* result = block_of(plan_->steps.outputs[static_cast<std::int64_t>(i)]);
      const bool in_place = outputs[i].replaces >= 0 && result == &(*targets[i])->memory();
      results_.push_back({in_place, in_place ? buffer() : take_result(*result)});
    }
    for (std::size_t i = 0; i < outputs.size(); ++i) {
      auto& [in_place, memory] = results_[static_cast<std::int64_t>(i)];
      if (in_place) continue;
      if (memory.size() == 0) {
        *targets[i] = {};
      } else if (outputs[i].replaces >= 0) {
        (*targets[i])->replace(std::move(memory));
      } else {
        *targets[i] = make_storage(*device_, std::move(memory));
      }
    }
  }

  /// Moves `result` out. An exposed buffer must stay with its container, so it is copied.
  [[SINEW_COLD]] buffer take_result(buffer& result) {
    for (const recorder::input& each : recorded_->inputs) {
      if (!each.data->exposed() || &each.data->memory() != &result) continue;
      buffer copy = device_->allocate(result.size());
      device_->copy(result, copy, result.size());
      return copy;
    }
    return std::move(result);
  }

  struct result {
    bool in_place;
    buffer memory;
  };

  recorder* recorded_ = nullptr;
  device* device_ = nullptr;
  const compiled_plan* plan_ = nullptr;
  list<buffer> allocated_;
  list<buffer*> blocks_;
  list<result> results_;
  list<std::int64_t> counters_;
  list<int> long_steps_;
  list<const plan_step*> enclosing_loops_;  ///< only those whose count the device decides
  list<launch_argument> arguments_;
};

}  // namespace sinew::detail
