// A chained product in one kernel, outside matrix units. A group takes a block of rows, and goes
// along the summed axis a block of keys at a time. It computes their scores once, into its own
// memory, and adds their products with the values to its sums.
#pragma once

#include "sinew/plan/region_steps.hpp"
#include "sinew/plan/watchdog.hpp"
#include "sinew/schedule/tile_chained.hpp"

namespace sinew::detail {

class chained_blocks {
 public:
  kernel_ir kernel{"chained_tile", {}};
  /// If groups split the summed axis, this finishes the phase from their sums.
  std::optional<stage> merge;

  chained_blocks(planning& context, const phase& work, const terms& grid,
                 const chained_product& chain, const schedule_target& target)
      : context_(context),
        pool_(context.pool),
        chain_(chain),
        tiler_(chain, target),
        on_gpu_(context.traits.gpu_schedules) {
    for (const term each : all_under(work.roots(), term_kind::axis))
      first_level_ = std::max(first_level_, static_cast<int>(each->value) + 1);
    rows_ = block_axis(1, tiler_.row_extent);
    columns_ = block_axis(2, tiler_.column_extent);
    keys_ = block_axis(3, tiler_.key_extent);
    const std::int64_t blocks = divide_up(extent_of(chain.summed()), tiler_.key_extent);
    for (const term each : grid) {
      grid_.push_back(each == chain.row      ? blocks_of(each, rows_)
                      : each == chain.column ? blocks_of(each, columns_)
                                             : each);
    }
    row_ = add_scaled(rows_, grid_[grid.find(chain.row)], tiler_.row_extent);
    column_ = add_scaled(columns_, grid_[grid.find(chain.column)], tiler_.column_extent);
    const std::int64_t steps = divide_up(blocks, parts_for(work, grid, blocks));
    const term part = grid_.push_back(block_axis(0, divide_up(blocks, steps)));
    kernel_step loop{.kind = step_kind::repeat,
                     .counter = own_counter(pool_),
                     .from = index_constant(pool_, 0),
                     .to = index_constant(pool_, {steps, false})};
    key_ = add_scaled(keys_, add_scaled(narrow(loop.counter, 0, steps - 1), part, {steps, false}),
                      tiler_.key_extent);
    for (const term each : grid_)
      kernel.grid.push_back({.axis = each, .chunk = 1, .single_tile = true});
    kernel.group_size = tiler_.group_size();
    const terms sums = add_steps(std::move(loop));
    add_exit(extent_of(part) == 1 ? work : parts_of(work, grid, part), sums);
  }

 private:
  /// The levels of a block's axes: its part, rows, columns and keys.
  static constexpr int block_levels = 4;

  term block_axis(int which, std::int64_t extent) {
    return axis(pool_, first_level_ + which, extent);
  }

  term blocks_of(term whole, term block) {
    return axis(pool_, static_cast<int>(whole->value),
                divide_up(extent_of(whole), extent_of(block)));
  }

  /// Parts occupy the device, and keep both the watchdog's time and the chain of additions short.
  [[nodiscard]] std::int64_t parts_for(const phase& work, const terms& grid,
                                       std::int64_t blocks) const {
    const device_traits& traits = context_.traits;
    const std::int64_t groups = points_of(grid_);
    const double each = weighted_operations(work, grid, traits, {unrolled(chain_.column)}) /
                        static_cast<double>(groups);
    const std::int64_t busy = std::min(traits.compute_units * tuning::waves / groups,
                                       blocks / tuning::min_chained_blocks);
    const std::int64_t wanted =
        std::max({busy, divide_up(blocks, tuning::max_chained_blocks),
                  static_cast<std::int64_t>(std::ceil(each / context_.max_group_operations))});
    return std::min({wanted, blocks, max_parts(work, grid)});
  }

  /// `formula` at a point of a block. Its reductions move to levels inside the block's.
  term in_block(term formula, term summed = {}) {
    rewriter deepen([&](term each, rewriter& inner) {
      if (each->kind != term_kind::reduce) return term();
      terms axes;
      for (const term old : axes_of(each))
        axes.push_back(block_axis(block_levels + static_cast<int>(old->value), extent_of(old)));
      return reduce_over(each->how, axes,
                         substitution(axes_of(each), axes)(inner(inputs_of(each))));
    });
    const auto held = [](term index, term whole) {
      return clamp_index(index, bound_of(extent_of(whole)));
    };
    return substitution({chain_.row, chain_.column, summed},
                        {held(row_, chain_.row), held(column_, chain_.column),
                         held(key_, chain_.summed())})(deepen(formula));
  }

  /// Past the end of the summed axis, both factors are 0.
  term factor_in_block(term product, int side) {
    const term factor = in_block(chain_.factors(product)[side], chain_.summed());
    return choose(inside(key_, bound_of(extent_of(chain_.summed()))), factor,
                  constant_like(factor, 0));
  }

  /// Adds an array of the group's own, and a store to it of `value` at each point of `axes`.
  /// Returns its load. A stack has room to round its size up, so that other extents share the
  /// kernel.
  term keep(phase& work, term value, const terms& axes, term position, memory_space space) {
    const int array = context_.add(
        value->type, {on_gpu_ ? position->high + 1 : power_of_two_above(position->high + 1)});
    context_.arrays[array].space = space;
    work.stores.push_back({array, axes, position, value, truth(pool_, true)});
    return load(array, value->type, position);
  }

  /// An empty phase over the rows and `side`.
  [[nodiscard]] phase tile_over(term side) const {
    phase made{.stores = {}, .inner = {tiler_.rows, side == keys_ ? tiler_.keys : tiler_.columns}};
    made.inner[0].axis = rows_;
    made.inner[1].axis = side;
    return made;
  }

  /// A GPU's thread keeps its sums in registers.
  term place_of_sum() {
    if (!on_gpu_) return add_scaled(rows_, columns_, extent_of(rows_));
    const auto slot = [&](term along, int count) {
      return pool_.intern(
          {.kind = term_kind::slot, .operands = {along}, .low = 0, .high = count - 1});
    };
    return add_scaled(slot(rows_, tiler_.rows.vector), slot(columns_, tiler_.columns.unroll),
                      tiler_.rows.vector);
  }

  /// Adds the steps up to the end of `loop`, and returns the loads of the products' sums.
  terms add_steps(kernel_step loop) {
    phase clear = tile_over(columns_), scoring = tile_over(keys_), adding = clear;
    // The padding puts adjacent keys in other banks, or in other sets of a cache.
    const term place = add_scaled(rows_, keys_, extent_of(rows_) + tiler_.rows.vector);
    const terms scores = chain_.scores();
    terms kept, sums;
    std::int64_t room = context_.traits.local_memory_bytes;
    for (const term product : chain_.products) {
      const int at = scores.find(chain_.factors(product)[0]);
      if (at == kept.count()) {
        kept.push_back(keep(scoring, factor_in_block(product, 0), {rows_, keys_}, place,
                            on_gpu_ ? memory_space::local : memory_space::registers));
        room -= (place->high + 1) * bytes_of(product->type);
      }
      const term sum = sums.push_back(keep(clear, constant_like(product, 0), {rows_, columns_},
                                           place_of_sum(), memory_space::registers));
      const term terms_of_block = kept[at] * factor_in_block(product, 1);
      adding.stores.push_back(clear.stores.back()).value =
          sum + state_of(reduce_over(product->how, {keys_}, {terms_of_block}))[0];
    }
    kernel.steps.push_back({.work = clear});
    adding.inner.push_back({.axis = keys_, .literal_extent = true});
    list<terms> operands;
    for (phase* tile : {&scoring, &adding}) {
      operands.push_back(shared_operands(*tile, kept));
      if (!on_gpu_) pack(operands.back(), *tile, loop);
      chained_tiler::schedule_reductions(*tile, grid_);
      loop.body.push_back({.work = *tile});
    }
    if (on_gpu_) tiler_.stage(loop.body, operands, room);
    kernel.steps.push_back(std::move(loop));
    return sums;
  }

  /// The largest terms under the reductions of `tile` that miss one of its sides, but for `kept`.
  [[nodiscard]] static terms shared_operands(const phase& tile, const terms& kept) {
    const std::uint32_t sides = levels_of(tile.stores[0].axes);
    terms found;
    for (const term reduce : all_under(tile.roots(), term_kind::reduce)) {
      for (const term each : largest_terms(inputs_of(reduce), [&](term part) {
             return (part->levels & sides) != sides && is_loaded_along(part, axes_of(reduce));
           }))
        if (!kept.contains(each)) found.include(each);
    }
    return found;
  }

  /// On a CPU: copies `operands` to the stack, while they fit. Those of the rows become vectors,
  /// and are copied before `loop`.
  void pack(terms operands, phase& tile, kernel_step& loop) {
    operands.sort_by([&](term each) { return !varies_with(each, rows_); });
    terms from, to;
    for (const term each : operands) {
      terms axes = free_axes(each);
      axes.erase_if([&](term along) { return grid_.contains(along); });
      const std::int64_t bytes =
          std::int64_t{power_of_two_above(points_of(axes))} * bytes_of(each->type);
      if (bytes > std::min(stack_room_,
                           axes.contains(rows_) ? tuning::stack_bytes : tuning::max_block_bytes))
        continue;
      stack_room_ -= bytes;
      const term fast = axes.contains(rows_) ? rows_ : closest_to_contiguous(each, axes);
      axes = with_last(axes, fast);
      phase copy{.stores = {}, .inner = {{.axis = fast, .vector = tuning::cpu_vector}}};
      from.push_back(each);
      to.push_back(keep(copy, each, axes, flatten(pool_, axes), memory_space::registers));
      (axes.contains(keys_) ? loop.body : kernel.steps).push_back({.work = copy});
    }
    rewriter rule = substitution(from, to);
    rewrite(tile, rule);
  }

  /// Returns a phase that stores the sums of each `part`, and leaves the rest of `work` to `merge`.
  phase parts_of(const phase& work, const terms& grid, term part) {
    const term other = axis(pool_, static_cast<int>(chain_.summed()->value), extent_of(part));
    const auto place = [&](term which) {
      return add_scaled(flatten(pool_, grid), which, stride_of(points_of(grid)));
    };
    phase parts;
    terms totals;
    for (const term each : chain_.products) {
      const int array = context_.add(each->type, {extent_of(part), points_of(grid)});
      parts.stores.push_back({array, {}, place(part), state_of(each)[0], truth(pool_, true)});
      totals.push_back(
          reduce_over({.type = each->type}, {other}, {load(array, each->type, place(other))}));
    }
    merge = stage_over(grid, work);
    rewriter rule = substitution(chain_.products, totals);
    rewrite(merge->work, rule);
    return parts;
  }

  void add_exit(const phase& work, const terms& sums) {
    terms results;
    for (const term each : chain_.products) results.push_back(state_of(each)[0]);
    phase exit = tile_over(columns_);
    if (!on_gpu_) exit.inner = {{.axis = columns_, .vector = tuning::cpu_vector}};
    const term is_real = inside(row_, bound_of(extent_of(chain_.row))) &
                         inside(column_, bound_of(extent_of(chain_.column)));
    rewriter finished = substitution(results, sums);
    for (const store& each : work.stores) {
      exit.stores.push_back({each.array,
                             {rows_, columns_},
                             in_block(finished(each.position)),
                             in_block(finished(each.value)),
                             in_block(finished(each.condition)) & is_real});
    }
    chained_tiler::schedule_reductions(exit, grid_);
    kernel.steps.push_back({.work = exit});
  }

  planning& context_;
  term_pool& pool_;
  const chained_product& chain_;
  chained_tiler tiler_;
  bool on_gpu_;
  /// For packed operands. A driver's threads may have stacks of only 2 MiB.
  std::int64_t stack_room_ = 3 * tuning::max_block_bytes;
  int first_level_ = 0;         ///< the first that the phase does not use
  terms grid_;                  ///< of the blocks
  term rows_, columns_, keys_;  ///< the axes within a block
  term row_, column_, key_;     ///< their positions in the whole, which may be past its end
};

}  // namespace sinew::detail
