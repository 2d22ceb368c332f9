// Properties of lowered code that some drivers get wrong.
#pragma once

#include "sinew/kernel/code.hpp"

namespace sinew::detail {

/// Bounds the iterations of the loops inside the library function that computes `value`.
inline std::int64_t hidden_iterations(term value) {
  using enum operation;
  if (value->kind != term_kind::apply) return 0;
  // A power iterates over the bits of its exponent. A remainder iterates, in each lane, over the
  // binades between its operands.
  if (value->op == pow && !is_floating(value->type)) return 64;
  const bool divides = value->op == fmod || value->op == modulo || value->op == remainder;
  return divides && is_floating(value->type) ? 280 * value->width : 0;
}

/// Bounds the iterations that one thread executes in all loops together. A `repeat` counts as one.
inline std::int64_t count_iterations(const list<instruction>& body) {
  std::int64_t total = 0;
  for (const instruction& each : body) {
    const std::int64_t inside = count_iterations(each.body);
    if (each.kind == instruction_kind::loop) {
      total += std::min(each.iterations, unbounded / (inside + 1)) * (inside + 1);
    } else if (each.kind == instruction_kind::let) {
      total += hidden_iterations(each.operands[0]);
    } else {
      // The last vector of an axis is stored by a loop over its lanes.
      total +=
          inside +
          (each.kind == instruction_kind::store && each.operands[2]->width > 1 ? each.width : 0);
    }
    total = std::min(total, unbounded);
  }
  return total;
}

/// Whether some barrier is control-dependent on a condition. `guarded` says that all of `body` is.
/// A loop with a loaded bound, such as a `when`, counts as a condition, and so does a loop of steps
/// that lies `in_loop`.
inline bool has_branched_barrier(const list<instruction>& body, bool guarded = false,
                                 bool in_loop = false) {
  const auto is_load = [](term each) { return each->kind == term_kind::load; };
  for (const instruction& each : body) {
    using enum instruction_kind;
    if (each.kind == barrier && guarded) return true;
    guarded |= each.kind == break_unless || each.kind == return_unless;
    const bool steps = each.kind == loop && each.operands[0]->type == element_type::i64;
    const bool branches =
        each.kind == branch || (steps && in_loop) ||
        (each.kind == loop && std::ranges::any_of(all_under(each.operands), is_load));
    if (has_branched_barrier(each.body, guarded || branches, in_loop || steps)) return true;
  }
  return false;
}

}  // namespace sinew::detail
