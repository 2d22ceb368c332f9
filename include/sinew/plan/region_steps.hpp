// Turns several stages into the steps of one kernel, and holds the passes over such steps.
#pragma once

#include "sinew/base/callback.hpp"
#include "sinew/kernel/steps.hpp"
#include "sinew/plan/stage.hpp"
#include "sinew/schedule/choice.hpp"
#include "sinew/schedule/nest.hpp"

namespace sinew::detail {

/// Returns the target for a kernel that has no limits beyond those of the whole plan.
inline schedule_target target_of(const planning& context) {
  return {.device = context.traits, .short_of_arguments = context.short_of_arguments};
}

inline void rewrite(kernel_steps& steps, rewriter& rule) {
  for_each_step(steps, [&](kernel_step& step) {
    rewrite(step.work, rule);
    for (term* each : {&step.condition, &step.from, &step.to}) *each = rule(*each);
  });
}

/// Returns every load and store of `steps`. `outer` are the axes that enclose them all.
inline list<access> accesses_of(kernel_steps& steps, const terms& outer = {}) {
  list<access> all;
  for_each_step(steps, [&](kernel_step& step) {
    all.append(nest_analysis(step.work, outer).accesses);
    for (const term each : loads_under({step.condition, step.from, step.to})) {
      all.push_back({static_cast<int>(each->value), each->operands[0], {}});
    }
  });
  return all;
}

inline list<int> stored_arrays(kernel_steps& steps) {
  list<int> arrays;
  for (const access& each : accesses_of(steps)) {
    if (each.writes) arrays.include(each.array);
  }
  return arrays;
}

/// Redirects each access to the array that `target` returns, at the position that `place` returns.
inline void redirect(kernel_steps& steps, const callback<int(int)>& target,
                     const callback<term(int, term)>& place = {}) {
  rewriter rule([&](term each, rewriter& inner) {
    if (each->kind != term_kind::load) return term();
    const int array = static_cast<int>(each->value);
    const term position = inner(each->operands[0]);
    return load(target(array), each->type, place ? place(array, position) : position);
  });
  rewrite(steps, rule);
  for_each_phase(steps, [&](phase& work) {
    for (store& each : work.stores) {
      if (place) each.position = place(each.array, each.position);
      each.array = target(each.array);
    }
  });
}

/// Makes all strides literals, because registers cannot be indexed by arguments.
inline void fix_strides(kernel_steps& steps) {
  rewriter rule = stride_fixer();
  rewrite(steps, rule);
}

inline term limit_of(planning& context, const stage& loop) {
  return load(loop.limit, element_type::i64, index_constant(context.pool, 0));
}

/// Returns the condition that the current step of `loop` is within the limit that the device
/// computes.
inline term within_limit(planning& context, const stage& loop) {
  return is_less(counter_of(context.pool, loop.scope), limit_of(context, loop));
}

inline kernel_steps steps_of(planning& context, const stages& work);

enum class loop_depth : std::uint8_t { outermost, nested };

/// Converts `loop` to a `repeat`. A kernel's outermost loop runs the range of steps that its launch
/// passes.
inline kernel_step repeat_of(planning& context, const stage& loop, loop_depth depth) {
  const bool outermost = depth == loop_depth::outermost;
  term_pool& pool = context.pool;
  kernel_step made{.kind = step_kind::repeat, .counter = counter_of(pool, loop.scope)};
  made.from = outermost ? made.counter : constant(pool, element_type::i64, 0);
  made.to =
      outermost ? counter_of(pool, loop.scope, loop_counter::batch_end)
      : loop.limit >= 0
          ? limit_of(context, loop)
          : pool.intern(
                {.kind = term_kind::number, .type = element_type::i64, .value = loop.count_slot});
  if (outermost && loop.limit >= 0) made.to = lesser(made.to, limit_of(context, loop));
  if (loop.stops)
    made.body.push_back({.kind = step_kind::exit_unless, .condition = within_limit(context, loop)});
  made.body.append(steps_of(context, loop.body));
  phase carry;
  for (const in_place_alias& each : loop.carried)
    carry.stores.append(copy_stage(context, each.from, each.array).work.stores);
  if (!carry.stores.empty()) made.body.push_back({.work = carry});
  return made;
}

inline kernel_steps steps_of(planning& context, const stages& work) {
  kernel_steps steps;
  for (const stage& each : work) {
    steps.push_back(each.kind == stage_kind::loop ? repeat_of(context, each, loop_depth::nested)
                                                  : kernel_step{.work = each.work});
  }
  return steps;
}

inline void use_buffers(const planning& context, kernel_steps& steps) {
  redirect(steps, [&](int array) { return context.buffer_of(array); });
}

/// Returns the buffers that are live both before and after `loop`.
inline list<int> live_out_arrays(const planning& context, const stage& loop) {
  list<int> buffers;
  for (const in_place_alias& each : loop.aliases) buffers.include(context.buffer_of(each.array));
  if (loop.stops) buffers.include(context.buffer_of(loop.limit));
  return buffers;
}

/// Views an array as [outer][extent][stride], so that it can be rearranged as
/// [outer][stride][places].
struct column_layout {
  std::int64_t stride = 0;
  std::int64_t extent = 0;
  bool operator==(const column_layout&) const = default;

  /// Returns the layout in which `position` steps along `along`, or one of extent 0 if there is
  /// none.
  static column_layout of(term position, term along, std::int64_t size) {
    const column_layout found{linear(position).coefficient_of(along), extent_of(along)};
    const bool fits = found.stride > 0 && size % (found.stride * found.extent) == 0 &&
                      found.along(position) == along;
    return fits ? found : column_layout();
  }

  [[nodiscard]] term along(term position) const {
    return modulo(quotient(position, stride), extent);
  }

  [[nodiscard]] term rearranged(term position, term place, std::int64_t places) const {
    const term rest =
        add_scaled(modulo(position, stride), quotient(position, stride * extent), stride);
    return add_scaled(place, rest, places);
  }

  /// Returns the position in an array of which a thread holds `slots` elements of each column.
  [[nodiscard]] term in_slots(term position, std::int64_t slots) const {
    const term slot = position->pool->intern(
        {.kind = term_kind::slot, .operands = {along(position)}, .low = 0, .high = slots - 1});
    return rearranged(position, slot, slots);
  }
};

}  // namespace sinew::detail
