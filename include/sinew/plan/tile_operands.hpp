// Rewrites that prepare a phase for the tile schedules.
#pragma once

#include "sinew/plan/collapse.hpp"
#include "sinew/schedule/tile_cpu.hpp"

namespace sinew::detail {

/// Joins the reduction axes into one, and joins the grid axes that index the same operands. A
/// convolution then becomes a matrix product, which divides indices only when it stages a tile.
inline void join_for_tiles(const tile_shape& shape, terms& grid, phase& work) {
  for (int last = grid.count() - 1; last > 0; --last) {
    terms alike = grid;
    terms others = grid.part(0, last);
    const auto matches = [&](term each) {
      return shape.load_mask(each) == shape.load_mask(grid[last]) &&
             shape.reuses_reduction(each) == shape.reuses_reduction(grid[last]);
    };
    alike.truncate(last + 1);
    alike.erase_if([&](term each) { return !matches(each); });
    others.erase_if(matches);
    const int at = others.count();
    others.append(alike);
    others.append(grid.part(last + 1, grid.count()));
    if (alike.count() < 2 || !shape.reuses_loads(grid[last]) ||
        !join_grid_axes(others, at, work, join_mode::forced, alike.count()))
      continue;
    grid = others;
    last = at;
  }
  const int count = shape.reduction_axes.count();
  rewriter rule([&](term each, rewriter& inner) {
    if (count == 1 || each->kind != term_kind::reduce || axes_of(each) != axes_of(shape.core))
      return term();
    terms axes = axes_of(each);
    terms inputs = inner(inputs_of(each));
    join_axes(axes, axes.count() - count, inputs, join_mode::forced, count);
    return reduce_over(each->how, axes, inputs);
  });
  rewrite(work, rule);
}

/// Replaces some operands of a CPU's tile by packed copies, and returns the stages that make them.
/// A copy has a panel for each tile of the vector axis, whose schedule is `wide`. The tile reads
/// its panel straight through. Along a reduced axis, one panel holds everything.
inline stages pack_operands(planning& context, const terms& sources, const axis_schedule& wide,
                            phase& work) {
  term_pool& pool = context.pool;
  const term along = wide.axis;
  stages made;
  terms to;
  for (const term source : sources) {
    terms others = free_axes(source);
    others.erase(others.find(along));
    terms grid = free_axes(source), order = others;
    term value = source, position;
    if (wide.peel || wide.tiles() == 1) {
      order.push_back(along);
      position = flatten(pool, order);
    } else {
      // The copy's own axes take levels after those of the source.
      const auto level = static_cast<int>(grid.back()->value) + 1;
      const term panel = axis(pool, level, wide.tiles()), lane = axis(pool, level + 2, wide.vector);
      const term copy =
          wide.unroll == 1 ? index_constant(pool, 0) : axis(pool, level + 1, wide.unroll);
      // The last vectors are shifted back, as the tile's own are.
      const term last = index_constant(pool, bound_of(extent_of(along) - wide.vector));
      value = substitution(
          {along},
          {lesser(add_scaled(copy, panel, wide.unroll) * wide.vector, last) + lane})(source);
      grid = others;
      grid.append({panel, copy, lane});
      order.insert(0, panel);
      order.append({copy, lane});
      for (terms* axes : {&grid, &order})
        axes->erase_if([](term each) { return each->kind != term_kind::axis; });
      const auto of_tile = [&](term_kind kind, std::int64_t high) {
        return pool.intern({.kind = kind, .operands = {along}, .low = 0, .high = high});
      };
      position = add_scaled(
          add_scaled(of_tile(term_kind::slot, wide.tile() - 1), flatten(pool, others), wide.tile()),
          of_tile(term_kind::tile_origin, (wide.tiles() - 1) * wide.tile()),
          stride_of(points_of(others)));
    }
    const int array = context.add(source->type, extents_of(order));
    made.push_back({.grid = grid})
        .work.stores.push_back({array, grid, flatten(pool, order), value, truth(pool, true)});
    to.push_back(load(array, source->type, position));
  }
  rewriter rule = substitution(sources, to);
  rewrite(work, rule);
  return made;
}

/// Replaces `sources` in `work` by plain copies where those fit the scratch budget, and returns the
/// stages that make them.
inline stages store_operands(planning& context, terms sources, phase& work) {
  stages made;
  terms to;
  sources.erase_if([&](term each) {
    return points_of(free_axes(each)) * bytes_of(each->type) > context.scratch_bytes;
  });
  for (const term source : sources) {
    const terms axes = free_axes(source);
    const terms grid = with_last(axes, closest_to_contiguous(source, axes));
    const term position = flatten(context.pool, grid);
    const int array = context.add(source->type, extents_of(grid));
    made.push_back(stage_over(grid, {{{array, {}, position, source, truth(context.pool, true)}}}));
    to.push_back(load(array, source->type, position));
  }
  rewriter rule = substitution(sources, to);
  rewrite(work, rule);
  return made;
}

}  // namespace sinew::detail
