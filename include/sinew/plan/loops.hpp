// Turns stages into the steps of a plan, and chooses how each loop runs: per element or group,
// resident in one group, in time tiles, cooperative across groups, or replayed by the host.
#pragma once

#include "sinew/plan/cooperative.hpp"
#include "sinew/plan/launches.hpp"
#include "sinew/plan/per_element.hpp"
#include "sinew/plan/per_group.hpp"
#include "sinew/plan/time_tiles.hpp"

namespace sinew::detail {

class step_planner {
 public:
  step_planner(planning& context, const plan_options& options)
      : context_(context), options_(options), model_{context.traits}, launches_(context) {}

  [[nodiscard]] bool fits() const { return launches_.fits(); }

  list<plan_step> operator()(const stages& work) {
    list<plan_step> steps;
    stages small;
    for (const stage& each : work) {
      if (launches_.is_small(each)) {
        small.push_back(each);
        continue;
      }
      if (each.kind == stage_kind::loop) {
        add_loop(std::exchange(small, {}), each, steps);
        continue;
      }
      launches_.add_small(std::exchange(small, {}), steps);
      if (each.kind == stage_kind::phase) {
        launches_.add_phase(each, steps);
      } else {
        steps.push_back({.kind = plan_step_kind::opaque,
                         .note = each.call.is(node_kind::gemm) ? "CLBlast's matrix product"
                                 : each.call.is(node_kind::order_kernel)
                                     ? name_of(each.call.as<op::order_kernel>().step)
                                     : "a call outside the planner",
                         .call = each.call,
                         .arguments = each.arguments});
      }
    }
    launches_.add_small(small, steps);
    return steps;
  }

 private:
  static constexpr int max_resident_phases = 64;
  struct loop_summary {
    std::int64_t operations = 0;
    int phases = 0;
    bool opaque = false;
    bool inner_loops = false;
    bool long_reductions = false;
  };

  static void summarise(const stages& work, loop_summary& summary) {
    for (const stage& each : work) {
      summary.opaque |= each.kind == stage_kind::opaque;
      summary.inner_loops |= each.kind == stage_kind::loop;
      summary.phases += each.kind == stage_kind::phase ? 1 : 0;
      const nest_analysis analysis(each.work, {});
      summary.operations += analysis.operations;
      summary.long_reductions |= std::ranges::any_of(analysis.nests, [](const nest& loops) {
        return loops.reduce && points_of(axes_of(loops.reduce)) > small_extent;
      });
      summarise(each.body, summary);
    }
  }

  /// Estimates the operations per nanosecond of `groups` groups with `items` active work-items. A
  /// GPU's work-item does about one, however idle its compute unit is.
  [[nodiscard]] double speed_of(std::int64_t groups, std::int64_t items) const {
    const device_traits& traits = context_.traits;
    const double units = static_cast<double>(std::min<std::int64_t>(groups, traits.compute_units));
    return std::min(units * traits.unit_speed,
                    traits.is_cpu ? INFINITY : static_cast<double>(items));
  }

  static loop_count count_of(const stage& loop) { return {loop.count_slot}; }

  /// `speed` is in operations per nanosecond.
  [[nodiscard]] step_cost cost_of(const stage& loop, double speed) const {
    constexpr double phase_nanoseconds = 40;
    step_cost cost{1, count_of(loop)};
    for (const stage& each : loop.body) {
      cost.nanoseconds +=
          phase_nanoseconds + weighted_operations(each.work, {}, context_.traits) / speed;
      if (each.kind != stage_kind::loop) continue;
      const step_cost inner = cost_of(each, speed);
      // The body of a `when` is counted once. Loops inside it keep their own counts.
      if (each.conditional) cost.nanoseconds += inner.nanoseconds;
      cost.inner.append(each.conditional ? inner.inner : list<step_cost>{inner});
    }
    return cost;
  }

  static plan_step as_loop(plan_step step, plan_step_kind kind, const stage& loop,
                           const std::string& strategy) {
    step.kind = kind;
    step.note = (loop.conditional ? "when, " : "loop, ") + strategy;
    step.scope = loop.scope;
    step.count = count_of(loop);
    step.limit = loop.limit;
    step.conditional = loop.conditional;
    return step;
  }

  /// Whether a step's launches would take longer than its work, with a group on each compute unit.
  [[nodiscard]] bool is_launch_bound(const loop_summary& summary) const {
    return model_.group_nanoseconds(static_cast<double>(summary.operations)) /
               context_.traits.compute_units <=
           model_.launch_nanoseconds() * summary.phases;
  }

  /// Whether long reductions would cost more in single work-items than the launches that saves.
  [[nodiscard]] bool is_reduction_bound(const loop_summary& summary) const {
    return summary.long_reductions && !is_launch_bound(summary);
  }

  void add_loop(const stages& before, const stage& loop, list<plan_step>& steps) {
    loop_summary summary;
    summarise(loop.body, summary);
    std::string obstacle;
    if (summary.phases > max_resident_phases)
      obstacle = fmt::format("a step has over {} phases", max_resident_phases);
    if (summary.opaque) obstacle = "it calls a kernel that the planner cannot see into";
    if (summary.inner_loops && context_.traits.faults.max_iterations > 0)
      obstacle = "the driver would cut its inner loops short";
    if (options_.long_steps.contains(loop.scope)) obstacle = "one step is too long for one launch";
    if (options_.replay_only) obstacle = "SINEW_REPLAY is set";
    if (obstacle.empty() && add_separated(before, loop, summary, steps)) return;
    const bool may_fuse = obstacle.empty();
    const double resident = model_.group_nanoseconds(static_cast<double>(summary.operations));
    // Of a long run of phases, most are small and would share their launches.
    const double launched = model_.launch_nanoseconds() * std::clamp(summary.phases, 1, 4);
    if (obstacle.empty() && resident > launched) {
      obstacle =
          fmt::format("a step {} and would take one group about {}, against {} for its launches",
                      is_reduction_bound(summary) ? "holds long reductions" : "mixes elements",
                      time_text(resident), time_text(launched));
    }
    if (may_fuse && add_time_tiles(before, loop, obstacle.empty() ? resident : INFINITY, steps))
      return;
    if (obstacle.empty()) obstacle = add_resident(before, loop, launched - resident, steps);
    if (obstacle.empty()) return;
    launches_.add_small(before, steps);
    if (may_fuse && add_cooperative(loop, summary, obstacle, steps)) return;
    steps.push_back(replay_step(loop, obstacle));
  }

  bool add_separated(const stages& before, const stage& loop, const loop_summary& summary,
                     list<plan_step>& steps) {
    const std::optional<separable_loop> separable = separable_loop::find(context_, loop);
    if (!separable) return false;
    per_group_builder groups(context_, *separable);
    per_element_builder threads(context_, *separable);
    const std::int64_t elements = separable->elements();
    const double in_one_group = model_.group_nanoseconds(static_cast<double>(summary.operations));
    const double launched = model_.launch_nanoseconds() * std::max(summary.phases, 2);
    // Short rows take groups only if they are too few for threads, and too many to be resident.
    const std::int64_t least = threads.applies() || in_one_group < launched
                                   ? per_element_builder::max_in_registers
                                   : small_extent;
    const bool takes_groups =
        groups.applies(least) && (elements >= context_.traits.compute_units ||
                                  in_one_group / static_cast<double>(elements) <= launched);
    if (!takes_groups && (is_reduction_bound(summary) || !threads.applies())) return false;
    const separated_kernel found = takes_groups ? groups.build() : threads.build();
    // The host could not tell whether a guarded launch had written the second buffers.
    if (!found.double_buffers.empty() && !launches_.guards.empty()) return false;
    plan_step step = as_loop(launches_.launch_of(found.kernel), plan_step_kind::fused, loop,
                             takes_groups ? "per group: " : "per element: ");
    if (!launches_.within_limits(step)) return false;
    double_buffer(step, loop, found.double_buffers, parity_rule::per_launch());
    step.cost =
        cost_of(loop, speed_of(step.groups, elements * (takes_groups ? step.group_size : 1)));
    launches_.add_small(before, steps);
    steps.push_back(std::move(step));
    return true;
  }

  /// Returns the obstacle, if there is one. Reading memory may add `spare_nanoseconds` to a step.
  std::string add_resident(const stages& before, const stage& loop, double spare_nanoseconds,
                           list<plan_step>& steps) {
    const stages prologue =
        before.count() <= launch_emitter::max_sequence_length ? before : stages();
    resident_builder builder(context_, prologue, loop);
    const kernel_ir kernel = builder.build();
    if (cost_model::group_read_nanoseconds(builder.reloaded_bytes()) > spare_nanoseconds)
      return "what each step reads does not fit one group";
    plan_step step =
        as_loop(launches_.launch_of(kernel), plan_step_kind::fused, loop, "resident: ");
    if (!launches_.within_limits(step))
      return "one kernel would pass the device's limit on arguments or local memory";
    step.cost = cost_of(loop, speed_of(1, step.group_size));
    if (prologue.empty()) launches_.add_small(before, steps);
    steps.push_back(std::move(step));
    return {};
  }

  /// A step must take less than `rival_nanoseconds`.
  bool add_time_tiles(const stages& before, const stage& loop, double rival_nanoseconds,
                      list<plan_step>& steps) {
    // The host swaps the buffers after each launch, so it must know that the launch ran.
    if (loop.limit >= 0 || !launches_.guards.empty()) return false;
    const std::optional<stencil> found = stencil::of(context_, loop);
    if (!found) return false;
    const auto tile = time_tile_search(context_, *found, live_out_arrays(context_, loop))();
    if (!tile || tile->step_nanoseconds >= rival_nanoseconds) return false;
    time_tile_builder builder(context_, loop, *found, *tile);
    plan_step step = as_loop(launches_.launch_of(builder.build()), plan_step_kind::fused, loop,
                             fmt::format("{} steps at a time in overlapping tiles: ", tile->steps));
    if (!launches_.within_limits(step)) return false;
    step.max_batch = std::min(step.max_batch, tile->steps);
    step.cost = cost_of(loop, speed_of(step.groups, step.groups * step.group_size));
    double_buffer(step, loop, builder.double_buffers, parity_rule::per_launch());
    launches_.add_small(before, steps);
    steps.push_back(std::move(step));
    return true;
  }

  /// This applies only where groups are known to run concurrently, and launches dominate a step.
  bool add_cooperative(const stage& loop, const loop_summary& summary, const std::string& obstacle,
                       list<plan_step>& steps) {
    const device_traits& traits = context_.traits;
    if (traits.ptx_level == 0 || !traits.orders_groups || !traits.gpu_schedules ||
        !launches_.guards.empty() || loop.conditional ||
        summary.phases > launch_emitter::max_sequence_length || !is_launch_bound(summary)) {
      return false;
    }
    const std::optional<kernel_ir> found = cooperative_kernel(context_, loop);
    if (!found) return false;
    plan_step step = as_loop(launches_.launch_of(*found), plan_step_kind::cooperative, loop,
                             "cooperative, and not resident because " + obstacle + ": ");
    if (!launches_.within_limits(step)) return false;
    constexpr double barrier_nanoseconds = 3000;
    step.cost = cost_of(loop, traits.compute_units * 16.0);
    step.cost.nanoseconds += barrier_nanoseconds * summary.phases;
    // If only one group joins, it does all the work. The batch is bounded for that case, which may
    // use up the whole safety margin of the estimate.
    constexpr double margin = 10;
    const double single_group_nanoseconds =
        step.cost.nanoseconds * static_cast<double>(step.groups);
    step.max_batch = static_cast<std::int64_t>(margin * traits.max_launch_nanoseconds /
                                               single_group_nanoseconds) +
                     1;
    double_buffer(step, loop, loop.carried, parity_rule::in_kernel(loop.limit >= 0));
    steps.push_back(std::move(step));
    return true;
  }

  plan_step replay_step(const stage& loop, const std::string& obstacle) {
    plan_step step = as_loop({}, plan_step_kind::replay, loop, "replayed because " + obstacle);
    if (loop.limit >= 0) launches_.guards.push_back(within_limit(context_, loop));
    step.body = (*this)(loop.body);
    if (loop.limit >= 0) launches_.guards.pop_back();
    double_buffer(step, loop, loop.carried,
                  parity_rule::per_step(loop.limit >= 0, !launches_.guards.empty()));
    return step;
  }

  void double_buffer(plan_step& step, const stage& loop, const list<in_place_alias>& pairs,
                     const parity_rule& parity) {
    step.swaps = pairs;
    step.parity = parity;
    if (parity.settles()) step.settle = copy_back(loop);
  }

  /// Plans the copies that move carried values back after an odd number of steps.
  list<plan_step> copy_back(const stage& loop) {
    if (loop.limit >= 0) {
      const term one = constant(context_.pool, element_type::i64, 1);
      launches_.guards.push_back(
          is_equal(apply(operation::bit_and, {limit_of(context_, loop), one}), one));
    }
    stages copies;
    for (const in_place_alias& each : loop.carried) {
      if (context_.arrays[each.array].size > 0)
        copies.push_back(copy_stage(context_, each.from, each.array));
    }
    list<plan_step> step = (*this)(copies);
    if (loop.limit >= 0) launches_.guards.pop_back();
    return step;
  }

  planning& context_;
  const plan_options& options_;
  cost_model model_;
  launch_emitter launches_;
};

}  // namespace sinew::detail
