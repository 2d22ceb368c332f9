// A schedule serves the main reductions of a phase. Another long one would get single threads or
// single groups from it, so it moves to a phase of its own.
#pragma once

#include "sinew/plan/stage.hpp"
#include "sinew/schedule/nest.hpp"

namespace sinew::detail {

/// The reductions of `work` that depend only on `grid` and have over `length` terms, heaviest
/// first.
inline terms outer_reductions(const phase& work, const terms& grid, std::int64_t length) {
  terms found = all_under(work.roots(), term_kind::reduce);
  found.erase_if([&](term each) {
    return each->how.in_order || (each->levels & ~levels_of(grid)) != 0 ||
           points_of(axes_of(each)) <= length;
  });
  found.sort_by([](term each) { return -points_of(axes_of(each)); });
  return found;
}

/// Returns those of `all` that neither are nor hold one of `main`.
inline terms apart_from(terms all, const terms& main) {
  all.erase_if([&](term each) {
    const terms inside = all_under({each});
    return std::ranges::find_first_of(inside, main) != inside.end();
  });
  return all;
}

/// Returns stages that store the results of `others`, and then one with the rest of `work`.
/// Reductions over the same axes stay together.
inline stages set_aside(planning& context, phase work, const terms& grid, const terms& others) {
  const term position = flatten(context.pool, grid);
  stages made;
  list<terms> axes;
  terms from, to;
  for (const term each : all_under(work.roots(), term_kind::component)) {
    if (!others.contains(each->operands[0])) continue;
    const int at = axes.include(axes_of(each->operands[0]));
    if (at == made.count()) made.push_back({.grid = grid});
    const int array = context.add(each->type, extents_of(grid));
    made[at].work.stores.push_back({array, grid, position, each, truth(context.pool, true)});
    from.push_back(each);
    to.push_back(load(array, each->type, position));
  }
  rewriter rule = substitution(from, to);
  rewrite(work, rule);
  made.push_back(stage_over(grid, std::move(work)));
  return made;
}

}  // namespace sinew::detail
