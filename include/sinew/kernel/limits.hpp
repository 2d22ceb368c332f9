// Limits: tests that an axis is below a length that is known only on the device. Where one guards
// all that a loop does, the loop ends there.
#pragma once

#include "sinew/kernel/kernel.hpp"
#include "sinew/kernel/reducer.hpp"

namespace sinew::detail {

inline bool is_limit(term test) {
  return test->kind == term_kind::apply && test->op == operation::less &&
         test->operands[1]->kind == term_kind::narrow && test->operands[1]->levels == 0 &&
         !test->operands[1]->reduces;
}

/// The tests that must all hold for `condition` to hold.
inline terms conjuncts_of(term condition) {
  terms tests{condition};
  for (int next = 0; next < tests.count();) {
    const term each = tests[next];
    if (each->kind == term_kind::apply && each->op == operation::logical_and) {
      tests.erase(next);
      tests.append(each->operands);
    } else {
      ++next;
    }
  }
  return tests;
}

inline terms limits_in(term condition) {
  terms tests = conjuncts_of(condition);
  tests.erase_if([](term each) { return !is_limit(each); });
  return tests;
}

inline terms limits_of(const store& target) { return limits_in(target.condition); }

/// The limits past which the elements of `reduce` change nothing.
inline terms limits_of(term reduce) {
  const reducer how(reduce);
  terms found;
  if (reduce->how.merging || reduce->how.in_order || how.is(reducer_kind::variance) ||
      how.is_top_k())
    return found;
  for (term input = how.inputs()[0];
       input->kind == term_kind::apply && input->op == operation::select &&
       input->operands[2] == how.start()[0];
       input = input->operands[1])
    found.append(limits_in(input->operands[0]));
  return found;
}

/// The limits that all of `effects`, which are stores or reductions, have in common.
template <class Effect>
terms common_limits(const list<Effect>& effects) {
  terms common = effects.empty() ? terms() : limits_of(effects[0]);
  for (const Effect& each : effects)
    common.erase_if([&](term limit) { return !limits_of(each).contains(limit); });
  return common;
}

/// The position on `axis` from which `limit` fails, or null if it tests something else. Narrow rows
/// may have been joined into the axis.
inline term end_along(term limit, term axis) {
  const term index = limit->operands[0], length = limit->operands[1];
  if (index == axis) return length;
  const bool is_row = index->kind == term_kind::quotient && index->operands[0] == axis;
  return is_row ? length * index->operands[1]->amounts.back() : term();
}

}  // namespace sinew::detail
