// Turns stages into the steps of a plan, and chooses how each loop runs: per element or group,
// resident in one group, in time tiles, cooperative across groups, or replayed by the host.
#pragma once

#include "sinew/plan/cooperative.hpp"
#include "sinew/plan/kept_operands.hpp"
#include "sinew/plan/launches.hpp"
#include "sinew/plan/per_element.hpp"
#include "sinew/plan/per_group.hpp"
#include "sinew/plan/separable_run.hpp"
#include "sinew/plan/time_tiles.hpp"

namespace sinew::detail {

class step_planner {
 public:
  step_planner(planning& context, const plan_options& options)
      : context_(context), options_(options), model_{context.traits}, launches_(context) {}

  [[nodiscard]] bool fits() const { return launches_.fits(); }

  /// The arrays `kept` outlast `work`.
  list<plan_step> operator()(const stages& work, list<int> kept) {
    for (int& array : kept) array = context_.buffer_of(array);
    list<plan_step> steps;
    int done = 0;
    for (int at = 0; at < work.count(); at = std::max(at + 1, done)) {
      if (std::optional<run_step> run = run_around(work, kept, at, done)) {
        steps.append(in_launches(work.part(done, run->begin)));
        steps.push_back(std::move(run->step));
        done = run->end;
      }
    }
    steps.append(in_launches(work.part(done, work.count())));
    return steps;
  }

 private:
  static constexpr int max_resident_phases = 64;
  /// Each is a large kernel of its own, where a long region would reuse a few small ones.
  static constexpr int max_brief_runs = 4;
  /// A run is no loop, so it has the outermost scope in `plan_options::long_steps`.
  static constexpr int run_scope = 0;

  enum class separation : std::uint8_t { none, threads, groups };

  struct team_launch {
    plan_step step;
    bool keeps_operands;
  };

  struct run_step {
    int begin, end;
    plan_step step;
  };

  /// Runs of brief phases take one launch each.
  list<plan_step> in_launches(const stages& work) {
    list<plan_step> steps;
    int done = 0;
    for (int at = 0, count = 0; at < work.count(); at += std::max(count, 1)) {
      if (brief_runs_ == max_brief_runs || !launches_.guards.empty()) break;
      count = brief_run(work, at, launch_emitter::max_sequence_length, context_.traits);
      if (count == 0) continue;
      ++brief_runs_;
      std::optional<plan_step> together = launches_.together(work.part(at, at + count));
      if (!together) continue;
      steps.append(one_by_one(work.part(done, at)));
      steps.push_back(std::move(*together));
      done = at + count;
    }
    steps.append(one_by_one(work.part(done, work.count())));
    return steps;
  }

  list<plan_step> one_by_one(const stages& work) {
    list<plan_step> steps;
    stages small;
    for (const stage& each : work) {
      if (is_small(each, context_.traits)) {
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

  struct loop_summary {
    std::int64_t operations = 0;
    int phases = 0;
    bool opaque = false;
    bool inner_loops = false;
    bool long_reductions = false;
    bool short_rows = false;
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
      summary.short_rows |= std::ranges::any_of(analysis.nests, gains_from_columns);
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

  /// Whether a step's launches would take longer than a `share` of its work, with a group on each
  /// compute unit.
  [[nodiscard]] bool is_launch_bound(const loop_summary& summary, double share = 1) const {
    return share * model_.group_nanoseconds(static_cast<double>(summary.operations)) /
               context_.traits.compute_units <=
           model_.launch_nanoseconds() * summary.phases;
  }

  /// Whether long reductions would cost more in single work-items than the launches that saves.
  [[nodiscard]] bool is_reduction_bound(const loop_summary& summary) const {
    return summary.long_reductions && !is_launch_bound(summary);
  }

  /// What keeps `loop` out of any one kernel, if anything does.
  [[nodiscard]] std::string obstacle_of(const stage& loop, const loop_summary& summary) const {
    std::string obstacle;
    if (summary.phases > max_resident_phases)
      obstacle = fmt::format("a step has over {} phases", max_resident_phases);
    if (summary.opaque) obstacle = "it calls a kernel that the planner cannot see into";
    if (summary.inner_loops && context_.traits.faults.max_iterations > 0)
      obstacle = "the driver would cut its inner loops short";
    if (options_.long_steps.contains(loop.scope)) obstacle = "one step is too long for one launch";
    if (options_.replay_only) obstacle = "SINEW_REPLAY is set";
    return obstacle;
  }

  void add_loop(const stages& before, const stage& loop, list<plan_step>& steps) {
    loop_summary summary;
    summarise(loop.body, summary);
    std::string obstacle = obstacle_of(loop, summary);
    if (obstacle.empty() && add_separated(before, loop, summary, steps)) return;
    const bool may_fuse = obstacle.empty();
    const double work = model_.group_nanoseconds(static_cast<double>(summary.operations));
    const double resident = work / (summary.short_rows ? model_.transposed_gain() : 1);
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
    std::optional<plan_step> team;
    if (obstacle.empty() && model_.cores_beat_one(work, summary.phases, resident)) {
      team = cooperative_step(
          loop, summary, fmt::format("a step would take one core about {}", time_text(resident)));
    }
    if (obstacle.empty() && !team) {
      obstacle = add_resident(before, loop, launched - resident, steps);
      if (obstacle.empty()) return;
    }
    launches_.add_small(before, steps);
    if (may_fuse && !team) team = cooperative_step(loop, summary, obstacle);
    steps.push_back(team ? std::move(*team) : replay_step(loop, obstacle));
  }

  separation separation_of(const separable_loop& separable, const loop_summary& summary) {
    per_element_builder threads(context_, separable);
    const std::int64_t elements = separable.elements();
    const double in_one_group = model_.group_nanoseconds(static_cast<double>(summary.operations));
    const double launched = model_.launch_nanoseconds() * std::max(summary.phases, 2);
    // Short rows take groups only if they are too few for threads, and too many to be resident.
    const std::int64_t least = threads.applies() || in_one_group < launched
                                   ? per_element_builder::max_in_registers
                                   : small_extent;
    if (per_group_builder(context_, separable).applies(least) &&
        (elements >= context_.traits.compute_units ||
         in_one_group / static_cast<double>(elements) <= launched))
      return separation::groups;
    return is_reduction_bound(summary) || !threads.applies() ? separation::none
                                                             : separation::threads;
  }

  separated_kernel kernel_of(const separable_loop& separable, separation way) {
    return way == separation::groups ? per_group_builder(context_, separable).build()
                                     : per_element_builder(context_, separable).build();
  }

  static const char* name_of_way(separation way) {
    return way == separation::groups ? "per group: " : "per element: ";
  }

  [[nodiscard]] double speed_of(const plan_step& step, const separable_loop& separable,
                                separation way) const {
    return speed_of(step.groups,
                    separable.elements() * (way == separation::groups ? step.group_size : 1));
  }

  bool add_separated(const stages& before, const stage& loop, const loop_summary& summary,
                     list<plan_step>& steps) {
    const std::optional<separable_loop> separable = separable_loop::find(context_, loop);
    const separation way = separable ? separation_of(*separable, summary) : separation::none;
    if (way == separation::none) return false;
    const separated_kernel found = kernel_of(*separable, way);
    // The host could not tell whether a guarded launch had written the second buffers.
    if (!found.double_buffers.empty() && !launches_.guards.empty()) return false;
    plan_step step =
        as_loop(launches_.launch_of(found.kernel), plan_step_kind::fused, loop, name_of_way(way));
    if (!launches_.within_limits(step)) return false;
    double_buffer(step, loop, found.double_buffers, parity_rule::per_launch());
    step.cost = cost_of(loop, speed_of(step, *separable, way));
    launches_.add_small(before, steps);
    steps.push_back(std::move(step));
    return true;
  }

  /// One launch for the stage `at` and its neighbours from `first` on, if that stage is a separable
  /// loop over matrices. It cannot be cut for the watchdog, so a long one is planned again.
  std::optional<run_step> run_around(const stages& work, const list<int>& kept, int at, int first) {
    const stage& loop = work[at];
    if (loop.kind != stage_kind::loop || loop.limit >= 0 ||
        options_.long_steps.contains(run_scope) || context_.traits.faults.max_iterations > 0)
      return {};
    loop_summary summary;
    summarise(loop.body, summary);
    if (!obstacle_of(loop, summary).empty()) return {};
    std::optional<separable_loop> core = separable_loop::find(context_, loop);
    const separation way =
        core && core->has_matrices() ? separation_of(*core, summary) : separation::none;
    if (way == separation::none) return {};
    separable_run run(context_, work, kept, at, *core);
    run.grow(first, way == separation::groups ? 3 * core->largest_store()
                                              : per_element_builder::max_in_registers);
    if (run.joined.is_one_loop()) return {};
    plan_step step = launches_.launch_of(kernel_of(run.joined, way).kernel);
    if (!launches_.within_limits(step)) return {};
    step.note = std::string("a loop and the work around it, ") + name_of_way(way);
    step.scope = run_scope;
    step.cost = cost_of({.body = work.part(run.begin, run.end)}, speed_of(step, run.joined, way));
    return run_step{run.begin, run.end, std::move(step)};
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

  /// This applies only where groups can wait for each other, and a team saves launches or reads.
  std::optional<plan_step> cooperative_step(const stage& loop, const loop_summary& summary,
                                            const std::string& obstacle) {
    const device_traits& traits = context_.traits;
    if (!has_teams(traits) || !launches_.guards.empty() || loop.conditional ||
        summary.phases > launch_emitter::max_sequence_length)
      return {};
    const bool saves_launches = is_launch_bound(summary, model_.team_overhead());
    if (!saves_launches && (!is_launch_bound(summary, cost_model::keeping_team_overhead) ||
                            std::ranges::any_of(loop.body, suits_tiles)))
      return {};
    const std::optional<team_launch> found = team_launch_of(loop);
    if (!found || !(saves_launches || found->keeps_operands)) return {};
    plan_step step = as_loop(found->step, plan_step_kind::cooperative, loop,
                             "cooperative, and not resident because " + obstacle + ": ");
    step.cost = cost_of(loop, traits.compute_units * 16.0);
    step.cost.nanoseconds += model_.team_wait_nanoseconds() * summary.phases;
    // If only one group joins, it does all the work. The batch is bounded for that case, which may
    // use up the whole safety margin of the estimate.
    constexpr double margin = 10;
    const double single_group_nanoseconds =
        step.cost.nanoseconds * static_cast<double>(step.groups);
    step.max_batch = static_cast<std::int64_t>(margin * traits.max_launch_nanoseconds /
                                               single_group_nanoseconds) +
                     1;
    double_buffer(step, loop, loop.carried, parity_rule::in_kernel(loop.limit >= 0));
    return step;
  }

  /// On a GPU, operands get the local memory that the kernel leaves. What it needs itself may
  /// double, since the turns that read kept operands have code of their own. A core has its cache
  /// instead.
  std::optional<team_launch> team_launch_of(const stage& loop) {
    std::optional<kernel_ir> kernel = cooperative_loop(context_, loop);
    if (!kernel) return {};
    const plan_step plain = launches_.launch_of(*kernel);
    if (!launches_.within_limits(plain)) return {};
    const std::int64_t room =
        context_.traits.single_group_local_bytes() - 2 * plain.kernel.local_bytes;
    if (context_.traits.gpu_schedules && room > 0 && keep_operands(context_, *kernel, room)) {
      const plan_step keeping = launches_.launch_of(*kernel);
      if (launches_.within_limits(keeping)) return team_launch{keeping, true};
    }
    return team_launch{plain, false};
  }

  plan_step replay_step(const stage& loop, const std::string& obstacle) {
    plan_step step = as_loop({}, plan_step_kind::replay, loop, "replayed because " + obstacle);
    if (loop.limit >= 0) launches_.guards.push_back(within_limit(context_, loop));
    list<int> kept = live_out_arrays(context_, loop);
    for (const in_place_alias& each : loop.carried) kept.push_back(each.from);
    step.body = (*this)(loop.body, kept);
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
    list<plan_step> step = one_by_one(copies);
    if (loop.limit >= 0) launches_.guards.pop_back();
    return step;
  }

  planning& context_;
  const plan_options& options_;
  cost_model model_;
  launch_emitter launches_;
  int brief_runs_ = 0;
};

}  // namespace sinew::detail
