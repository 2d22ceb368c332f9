// The body of a reduction's loop: its accumulators, and how they take in elements.
#pragma once

#include <array>

#include "sinew/kernel/accumulators.hpp"
#include "sinew/kernel/binder.hpp"

namespace sinew::detail {

/// Collects the reductions of `wave` over `axes` that are not yet lowered, once for each distinct
/// copy.
inline accumulators accumulators_for(lowering_state& lowering, const terms& wave, const terms& axes,
                                     const unrolled_copies& copies, int width) {
  accumulators sums;
  for (const term each : wave) {
    if (each->kind != term_kind::reduce || axes_of(each) != axes) continue;
    for (int i = 0; i < copies.count(); ++i) {
      const lookup_key key = result_key(lowering, each, copies[i]);
      if (lowering.results[key].empty())
        sums.add(each, i, std::max(width, lanes_at(each, copies[i])), key);
    }
  }
  return sums;
}

/// Returns the first extreme of `found`, which are in order. A tree keeps the dependency chain
/// short.
inline terms first_extreme(const reducer& how, const list<terms>& found) {
  if (found.count() == 1) return found[0];
  const terms earlier = first_extreme(how, found.part(0, found.count() / 2));
  return how.step(earlier, first_extreme(how, found.part(found.count() / 2, found.count())));
}

/// Returns `state` after the elements of `copies`.
inline terms take_in(lowering_state& lowering, const terms& axes, const unrolled_copies& copies,
                     const accumulators& sums, terms state) {
  // A long unrolled sum is split into halves, whose chains are shorter and independent.
  const auto each_owner = std::ranges::count(copies, copies[0].owner, &unrolled_copy::owner);
  if (each_owner > small_extent) {
    std::array<unrolled_copies, 2> halves;
    for (int i = 0; i < copies.count(); ++i)
      halves[i % each_owner < each_owner / 2 ? 0 : 1].push_back(copies[i]);
    return sums.in_block(take_in(lowering, axes, halves[0], sums, state), [&](const terms& fresh) {
      return take_in(lowering, axes, halves[1], sums, fresh);
    });
  }
  list<list<terms>> candidates(sums.entries().size());
  for (const unrolled_copy& copy : copies) {
    binder bind(lowering, copy);
    term mask = lowering.always();
    for (const term each : axes) mask = mask & copy.at(each->value).mask;
    for (const accumulators::entry& each : sums.entries()) {
      if (each.owner != copy.owner) continue;
      const reducer how(each.reduce);
      const terms inputs = bind(how.inputs());
      if (how.is_arg_reduction() && !each.reduce->how.merging) {
        candidates[&each - sums.entries().begin()].push_back(
            {choose(mask, inputs[0], how.start()[0]), inputs[1]});
        continue;
      }
      const terms before = each.in(state);
      const term changes = before == how.start() ? term() : how.may_change(before, inputs);
      const int width = widest({inputs[0], mask, before[0]});
      const auto stepped = [&](const terms& now) {
        return reducer::choose_state(changes && width == 1 ? lowering.always() : mask,
                                     how.step(now, inputs), now);
      };
      each.put(state, changes ? lowering.code.branch(in_any_lane(mask & changes), before,
                                                     list<int>::filled(each.size, width), stepped)
                              : stepped(before));
    }
  }
  for (int i = 0; i < candidates.count(); ++i) {
    const accumulators::entry& each = sums.entries()[i];
    const reducer how(each.reduce);
    if (!candidates[i].empty())
      each.put(state, how.step(each.in(state), first_extreme(how, candidates[i])));
  }
  // Loads that depend on the current branch or on staged memory must be emitted here.
  for (const term value : state) lowering.code.compute(value);
  return state;
}

/// Merges the `width` lanes of a vector state by repeated halving.
inline terms merge_lanes(term reduce, terms state, int width) {
  for (int half = width / 2; half > 0; half /= 2) {
    terms high = state;
    for (int i = 0; i < state.count(); ++i) {
      high[i] = lanes_of(state[i], half, half);
      state[i] = lanes_of(state[i], 0, half);
    }
    state = reducer(reduce).merge(state, high);
  }
  return state;
}

}  // namespace sinew::detail
