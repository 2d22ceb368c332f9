// Index-set splitting. A phase that chooses between formulas by its position along a grid axis, as
// a concatenation does, becomes a phase for each range, in which that choice is made already.
#pragma once

#include "sinew/plan/stage.hpp"
#include "sinew/schedule/tuning.hpp"

namespace sinew::detail {

/// The places along `along` where `formulas` change from one formula to another, and its two ends.
inline dims range_bounds(const terms& formulas, term along) {
  dims bounds{0, extent_of(along)};
  for (const term each : all_under(formulas)) {
    // A reduction with an axis of that level could not tell the two apart.
    if (each->how.axes > 0 && each->operands[0]->value <= along->value) return {};
    if (is_choice_by_position(each) && each->operands[0]->operands[0] == along)
      bounds.include(each->operands[0]->operands[1]->low);
  }
  // The positions of a short axis each get their own store, so that one thread writes them all.
  for (std::int64_t at = 1;
       bounds.count() > 2 && extent_of(along) <= small_extent && at < extent_of(along); ++at)
    bounds.include(at);
  bounds.sort_by([](std::int64_t each) { return each; });
  return bounds;
}

/// Adds the stores of `whole` to `parts`, for `length` positions from `first` along its grid axis
/// `at`. Ranges of one length share a phase, and so their loads.
inline void add_range(stages& parts, const stage& whole, int at, std::int64_t first,
                      std::int64_t length) {
  constexpr int max_stores = small_extent;
  const term old = whole.grid[at];
  term_pool& pool = *old->pool;
  stage part{.grid = whole.grid, .work = whole.work};
  term index = index_constant(pool, stride_of(first));
  if (length == 1) {
    part.grid.erase(at);
  } else {
    index = index + (part.grid[at] = axis(pool, static_cast<int>(old->value), length));
  }
  // The algebra leaves tests against an extent in, so that other extents can share the kernel.
  rewriter rule([&](term each, rewriter& inner) {
    if (each == old) return index;
    const bool tests = each->kind == term_kind::inside;
    if ((!tests && each->kind != term_kind::clamp) ||
        each->operands[0]->type != element_type::index)
      return term();
    const term place = inner(each->operands[0]);
    const std::int64_t end = each->operands[1]->low;
    if (place->low >= 0 && place->high < end) return tests ? truth(pool, true) : place;
    return tests && place->low >= end ? truth(pool, false) : term();
  });
  rewrite(part.work, rule);
  for (store& each : part.work.stores) {
    const terms own = each.axes.part(whole.grid.count(), each.axes.count());
    each.axes = part.grid;
    each.axes.append(own);
  }
  for (stage& each : parts) {
    if (each.grid == part.grid && each.work.stores.count() < max_stores)
      return each.work.stores.append(part.work.stores);
  }
  parts.push_back(std::move(part));
}

/// The phases of the ranges of `whole`, or none if it has only one or is too small to gain.
inline stages split_into_ranges(const stage& whole) {
  stages parts;
  if (points_of(whole.grid) < tuning::large_work || whole.work.on_demand()) return parts;
  for (int at = 0; at < whole.grid.count() && parts.empty(); ++at) {
    const dims bounds = range_bounds(whole.work.roots(), whole.grid[at]);
    for (int i = 1; bounds.count() > 2 && i < bounds.count(); ++i)
      add_range(parts, whole, at, bounds[i - 1], bounds[i] - bounds[i - 1]);
  }
  return parts;
}

}  // namespace sinew::detail
