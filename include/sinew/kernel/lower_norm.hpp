// Lowering a norm that sums plain squares, and goes over its terms again only where those overflow
// or underflow.
#pragma once

#include "sinew/kernel/lower_axis.hpp"
#include "sinew/kernel/reduction_steps.hpp"

namespace sinew::detail {

inline bool rescales_on_demand(term reduce, const axis_schedule& plan) {
  return plan.rescales_on_demand && reduce->how.kind == reducer_kind::norm &&
         reduce->how.axes == 1 && !reduce->how.merging && !inputs_of(reduce)[0]->reduces &&
         plan.chunk == 0 && plan.threads == 1;
}

inline term plain_squares_of(term norm) {
  return reduce_over({.type = norm->type}, axes_of(norm),
                     {apply(operation::square, inputs_of(norm))});
}

/// Gives `found` the state of each copy of `norm`, whose plain squares are lowered already.
///
/// Threads may diverge in the second pass, so it stages nothing. It adds in the same order. A
/// vector takes it if any lane must, and the other lanes keep their sums.
inline void lower_norm(lowering_state& lowering, term norm, axis_schedule plan,
                       const unrolled_copies& copies,
                       const callback<void(const lookup_key&, const terms&)>& found) {
  const terms axes = axes_of(norm);
  const term plain = plain_squares_of(norm);
  plan.staged.clear();
  plan.pragma_unroll = 1;
  if (plan.literal_extent && extent_of(plan.axis) <= small_extent) plan = {.axis = plan.axis};
  if (plan.vector > 1) plan = {.axis = plan.axis, .blocks = plan.blocks, .vector = plan.vector};
  const int width = effective_schedule(plan, copies[0]).vector;
  const accumulators all = accumulators_for(lowering, {norm}, axes, copies, 1);
  terms state = all.start();
  list<int> widths = all.widths();
  term is_wanted = ~lowering.always();
  for (const accumulators::entry& each : all.entries()) {
    terms sums = each.in(state);
    sums[0] = lowering.results[result_key(lowering, plain, copies[each.owner])][0];
    each.put(state, sums);
    state.push_back(apply(operation::normal_sqrt, {sums[0]}));
    widths.push_back(all.widths()[each.first]);
    is_wanted = is_wanted | in_any_lane(needs_rescaling(sums[0]));
  }
  const auto again = [&](unrolled_copy copy) {
    copy.owner = 0;
    const unrolled_copies one{copy};
    const accumulators sums = accumulators_for(lowering, {norm}, axes, one, width);
    const auto body = [&](const unrolled_copies& inner, const terms& now) {
      return take_in(lowering, axes, inner, sums, now);
    };
    return merge_lanes(norm, axis_lowering(lowering, plan, one, {}, sums, body).run(sums.start()),
                       width);
  };
  // The roots follow the sums.
  const int roots = all.start().count();
  state = lowering.code.branch(is_wanted, state, widths, [&](terms now) {
    for (int root = roots; const accumulators::entry& each : all.entries()) {
      const terms sums = each.in(now);
      const term needed = needs_rescaling(sums[0]);
      const int lanes = all.widths()[each.first];
      const auto rescaled = [&](const terms& before) {
        const terms redone = again(copies[each.owner]);
        return lanes == 1 ? redone : reducer::choose_state(needed, redone, before);
      };
      each.put(now, lowering.code.branch(in_any_lane(needed), sums,
                                         list<int>::filled(sums.count(), lanes), rescaled));
      now[root++] = root_of_squares(each.in(now));
    }
    return now;
  });
  for (int root = roots; const accumulators::entry& each : all.entries()) {
    terms entries = each.in(state);
    entries.push_back(state[root++]);
    found(each.key, entries);
  }
}

}  // namespace sinew::detail
