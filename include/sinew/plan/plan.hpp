// A plan lists the launches that carry out a statement or a region, as plain data.
#pragma once

#include <string>

#include "sinew/graph/print.hpp"
#include "sinew/kernel/print.hpp"
#include "sinew/passes/autodiff/context.hpp"
#include "sinew/passes/pin_offsets.hpp"
#include "sinew/plan/loop_count.hpp"
#include "sinew/plan/parity.hpp"
#include "sinew/plan/stage.hpp"

namespace sinew::detail {

enum class plan_step_kind : std::uint8_t {
  launch,       ///< one kernel
  fused,        ///< a loop inside one kernel, launched for a bounded number of steps at a time
  cooperative,  ///< as `fused`, with barriers across the device between a step's phases
  replay,       ///< a loop whose `body` the host enqueues step by step
  opaque,       ///< a library call or a raw kernel
};

/// The estimated time of one step. Each inner loop adds its own step time, times its count.
struct step_cost {
  double nanoseconds = 0;
  loop_count count{};
  list<step_cost> inner{};
};

struct plan_step {
  plan_step_kind kind = plan_step_kind::launch;
  std::string note{};  ///< for `explain`

  printed_kernel kernel{};
  int compiled = 0;  ///< its index in `compiled_plan::kernels`
  std::int64_t groups = 1;
  int group_size = 1;
  /// If this is less than `groups`, the kernel is split into launches of this many groups.
  std::int64_t groups_per_launch = INT64_MAX;

  int scope = 0;
  loop_count count{};
  int limit = -1;  ///< the array that holds the step count, if the device decides it
  bool conditional = false;
  step_cost cost{};
  std::int64_t max_batch = INT64_MAX;  ///< the maximum number of steps in one launch
  list<plan_step> body{};
  list<in_place_alias> swaps{};  ///< each carried array, with its second buffer
  parity_rule parity{};          ///< when the host swaps those, and when it enqueues `settle`
  /// These copy the carried values back from the second buffers. They run only if the device took
  /// an odd number of steps.
  list<plan_step> settle{};

  node call{};
  list<int> arguments{};

  /// Whether the step is a kernel or a library call, which is built before the plan runs.
  [[nodiscard]] bool is_built() const {
    return !kernel.source.empty() ||
           (kind == plan_step_kind::opaque && !call.is(node_kind::kernel_call));
  }
};

/// The scope whose counter holds the first group of a split kernel's launch. Scope 0 is not a loop,
/// so its counter is otherwise unused.
inline constexpr int first_group_scope = 0;

struct plan_options {
  bool check_indices = false;
  bool replay_only = false;  ///< fuses no loop; tests use this as the reference
  list<int> long_steps{};    ///< the loops whose single step is too long for one launch
  std::int64_t max_scratch_bytes = INT64_MAX;  ///< lowers the scratch budget
  bool list_graphs = false;                    ///< fills `plan::graphs`
  list<pinned_number> pinned{};                ///< the offsets that the plan may take as constants
  gradient_options gradients{};
};

struct plan {
  list<plan_step> steps;
  int kernels = 0;
  int scopes = 1;
  /// Maps each array to its block of memory. The first blocks are the inputs, in slot order.
  list<int> block_of;
  list<std::int64_t> block_bytes;
  int inputs = 0;
  list<int> outputs;                 ///< the array of each output
  int arrivals = -1;                 ///< the arrival counters of split reductions, or -1
  int report = -1;                   ///< the array that flags each `reported_fault`, or -1
  list<std::int64_t> known_numbers;  ///< the numbers that follow the statement's own
  list<pinned_number> pinned;        ///< the plan suits only runs that give these the same words
  list<cost_note> choices;           ///< what the cost model decided
  std::string graphs;                ///< the graph after each pass, as text
};

inline void for_each_plan_step(const list<plan_step>& steps,
                               const callback<void(const plan_step&)>& visit) {
  for (const plan_step& step : steps) {
    visit(step);
    for_each_plan_step(step.body, visit);
    for_each_plan_step(step.settle, visit);
  }
}

inline std::string time_text(double nanoseconds) {
  return nanoseconds < 1e6 ? fmt::format("{:.3g} us", nanoseconds / 1e3)
                           : fmt::format("{:.3g} ms", nanoseconds / 1e6);
}

/// Prints a line for each step and each of the cost model's choices, and then the source of each
/// kernel.
inline std::string describe(const plan& described) {
  std::string text;
  std::string sources;
  int kernels = 0;
  const auto visit = [&](const auto& self, const list<plan_step>& steps,
                         const std::string& indent) -> void {
    for (const plan_step& step : steps) {
      text += indent + step.note;
      if (!step.kernel.source.empty()) {
        text += fmt::format("kernel {} ({}), {} x {} work-items", ++kernels, step.kernel.name,
                            step.groups, step.group_size);
        if (step.groups_per_launch < step.groups)
          text += fmt::format(", in {} launches", divide_up(step.groups, step.groups_per_launch));
        sources += fmt::format("\n// kernel {}\n{}", kernels, step.kernel.source);
      }
      text += '\n';
      self(self, step.body, indent + "  ");
      self(self, step.settle, indent + "  afterwards: ");
    }
  };
  visit(visit, described.steps, "");
  for (const cost_note& each : described.choices) {
    text += fmt::format("{} {} is {}: about {}, against {} if {}\n", each.subject,
                        text_of(each.value), each.chosen, time_text(each.chosen_nanoseconds),
                        time_text(each.other_nanoseconds), each.other);
  }
  return described.graphs + (described.steps.empty() ? "nothing to launch\n" : text + sources);
}

}  // namespace sinew::detail
