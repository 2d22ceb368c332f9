// Stages: a plan's work in order, before it is cut into kernels and scheduled.
#pragma once

#include "sinew/base/device_traits.hpp"
#include "sinew/plan/formula.hpp"

namespace sinew::detail {

/// An array that must start with the values of another, and is then changed in place.
struct in_place_alias {
  int array = 0;
  int from = 0;
};

enum class stage_kind : std::uint8_t { phase, loop, opaque };

struct stage {
  stage_kind kind = stage_kind::phase;
  list<int> reads{};
  list<int> writes{};
  list<in_place_alias> aliases{};

  /// A phase: each store's `axes` start with these, whose points do not depend on each other.
  terms grid{};
  phase work{};

  /// A loop: its steps, and each carried array with the one that holds its next value.
  int scope = 0;
  list<stage> body{};
  list<in_place_alias> carried{};
  list<in_place_alias> results{};  ///< the arrays under which the carried ones go on after the loop
  int limit = -1;       ///< the array that holds the steps to take, if the device decides
  int count_slot = -1;  ///< the number that bounds them, if the host knows one
  bool stops = false;   ///< the body may lower the limit
  bool conditional = false;

  /// An opaque call: its node, and the array for each of its arguments.
  node call{};
  list<int> arguments{};
};

using stages = list<stage>;

/// What the passes of one planning share.
struct planning {
  device_traits traits;
  term_pool pool{};
  array_table arrays{};
  list<dims> shapes{};      ///< of the arrays
  list<int> alias_hints{};  ///< for each array, the one whose memory it would best take over, or -1
  list<int> materialized{};  ///< the arrays whose readers must not join the kernel that writes them
  list<int> undefined{};     ///< the arrays whose contents do not matter, and are never copied
  int max_leaves = 0;
  std::int64_t scratch_bytes = 0;   ///< the most that an optional copy of an operand may take
  bool short_of_arguments = false;  ///< an earlier plan for this graph exceeded the device's limits
  /// Work that would give one group more is shared among more groups. Several groups on each
  /// compute unit then still fit one launch.
  double max_group_operations = traits.max_launch_nanoseconds * traits.unit_speed / 4;
  int arrivals = -1;  ///< the counters of split reductions, if any kernel needs them

  int add(element_type type, const dims& shape) {
    shapes.push_back(shape);
    alias_hints.push_back(-1);
    return add_array(arrays, type, product(shape));
  }
  [[nodiscard]] int buffer_of(int array) const { return arrays[array].buffer; }
};

/// The stage of `work`, whose stores have only their own axes.
inline stage stage_over(const terms& grid, phase work) {
  for (store& each : work.stores) {
    const terms own = std::exchange(each.axes, grid);
    each.axes.append(own);
  }
  return {.grid = grid, .work = std::move(work)};
}

/// The inverse: the phase of `whole`, with only its stores' own axes.
inline phase within_grid(const stage& whole) {
  phase work = whole.work;
  for (store& each : work.stores) each.axes = each.axes.part(whole.grid.count(), each.axes.count());
  return work;
}

/// Sets a phase's `reads` and `writes` from its stores.
inline void list_accesses(stage& made) {
  made.reads.clear();
  made.writes.clear();
  for (const term each : loads_under(made.work.roots()))
    made.reads.include(static_cast<int>(each->value));
  for (const store& each : made.work.stores) made.writes.include(each.array);
  for (const in_place_alias& each : made.aliases) made.reads.include(each.from);
}

inline void rewrite(phase& work, rewriter& rule) {
  for (store& each : work.stores) {
    each.position = rule(each.position);
    each.value = rule(each.value);
    each.condition = rule(each.condition);
  }
}

/// Writes strides into the source.
inline rewriter stride_fixer() {
  return rewriter([](term each, rewriter& inner) {
    const bool divides = each->kind == term_kind::quotient || each->kind == term_kind::modulo;
    if (divides) {
      const term by = index_constant(*each->pool, each->operands[1]->low);
      return rebuild(each, {inner(each->operands[0]), by});
    }
    if (each->kind != term_kind::affine || each->operands.empty()) return term();
    linear sum;
    sum.constant = each->amounts.back().value;
    for (int i = 0; i < each->operands.count(); ++i)
      sum.add(inner(each->operands[i]), each->amounts[i].value);
    return sum.build(*each->pool);
  });
}

inline stage copy_stage(planning& context, int from, int to) {
  stage made;
  const dims& shape = context.shapes[to];
  if (product(shape) == 0) return made;
  const term position = flatten(context.pool, index_over(context.pool, shape, made.grid), shape);
  made.work.stores.push_back({to, made.grid, position,
                              load(from, context.arrays[to].type, position),
                              truth(context.pool, true)});
  list_accesses(made);
  return made;
}

}  // namespace sinew::detail
