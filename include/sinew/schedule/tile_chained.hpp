// The schedules of the blocks of a chained product outside matrix units. Rows are vectors in both
// of its tiles, and the other side is unrolled around them.
#pragma once

#include "sinew/kernel/steps.hpp"
#include "sinew/schedule/chained_product.hpp"

namespace sinew::detail {

class chained_tiler {
 public:
  /// The schedules of a block's own axes, which have no terms yet.
  axis_schedule rows, keys, columns;
  /// The extents of a block. They are whole tiles.
  std::int64_t row_extent = 0, key_extent = 0, column_extent = 0;

  chained_tiler(const chained_product& chain, const schedule_target& target) : target_(target) {
    const int words = bytes_of(chain.products[0]->type) / 4;
    target.device.gpu_schedules ? shape_for_gpu(chain, words) : shape_for_cpu(chain, words);
    for (axis_schedule* each : {&rows, &keys, &columns})
      each->literal_extent = each->aligned = true;
  }

  [[nodiscard]] int group_size() const { return rows.threads * keys.threads; }

  /// Adds the schedules of the reductions of `work`, whose stores have theirs. A sum runs in the
  /// order of an ordinary tile's, so it has the same bits.
  static void schedule_reductions(phase& work, const terms& grid) {
    const nest_analysis nests(work, grid);
    for (const nest& each : nests.nests) {
      std::int64_t inside = 1;
      for (int a = each.reduce ? each.reduce->how.axes - 1 : -1; a >= 0; --a) {
        const term axis = each.reduce->operands[a];
        axis_schedule& plan = entry_for(work.inner, axis);
        if (extent_of(axis) <= small_extent && inside == 1) plan = unrolled(axis);
        plan.max_chain = std::max<std::int64_t>(tuning::tile_chain / inside, 1);
        plan.rescales_on_demand = true;
        inside *= extent_of(axis);
      }
    }
    finish_reductions(work.inner, nests);
  }

  /// On a GPU: stages the operands of the `tiles` that threads share, in `room` bytes.
  void stage(kernel_steps& tiles, const list<terms>& operands, std::int64_t room) const {
    std::int64_t bytes = 1;
    for (int i = 0; i < tiles.count(); ++i) {
      for (const term each : operands[i]) bytes += stage_operand(tiles[i].work, each);
    }
    for_each_phase(tiles, [&](phase& work) {
      for (axis_schedule& loop : work.inner) {
        if (loop.staged.empty()) continue;
        loop.staged_iterations =
            std::min(power_of_two_below(room / bytes), power_of_two_above(loop.tiles()));
        if (!target_.device.is_cpu) loop.pragma_unroll = tuning::tile_pragma_unroll;
      }
    });
  }

 private:
  void shape_for_gpu(const chained_product& chain, int words) {
    const int group = power_of_two_below(std::min(tuning::tile_group, target_.max_group_size));
    const int across = std::min(group, tuning::threads_per_row);
    const int copies = words * chain.products.count();
    rows = {.threads = group / across, .thread_stride = across, .vector = tuning::gpu_vector};
    keys = {.unroll = tuning::max_tile_unroll / copies, .threads = across};
    keys.run_length = std::min(keys.unroll, tuning::gpu_vector);
    const int max_pairs = max_chained_columns / tuning::threads_per_row / 2 / copies;
    const std::int64_t pairs = divide_up(extent_of(chain.column), std::int64_t{2} * across);
    columns = {.unroll = 2 * balanced_part(pairs, max_pairs), .threads = across};
    columns.run_length = std::gcd(columns.unroll, tuning::gpu_vector);
    rows.single_tile = keys.single_tile = columns.single_tile = true;
    row_extent = rows.tile(), key_extent = keys.tile(), column_extent = columns.tile();
  }

  void shape_for_cpu(const chained_product& chain, int words) {
    const int registers = target_.device.vector_registers;
    rows.vector = tuning::cpu_vector / words;
    const std::int64_t fitting = std::max<std::int64_t>(
        tuning::max_block_bytes / std::max<std::int64_t>(chain.row_bytes(), 1) / rows.vector, 1);
    rows.unroll = balanced_part(
        divide_up(extent_of(chain.row), rows.vector),
        std::min<std::int64_t>(std::clamp(registers / 8, 1, tuning::cpu_unroll), fitting));
    const int side = std::clamp(std::min(registers * 3 / 4, tuning::max_crowded_sums) /
                                    rows.unroll / chain.products.count(),
                                1, tuning::max_tile_unroll);
    keys.unroll = side;
    columns.unroll = balanced_part(extent_of(chain.column), side);
    const auto block = [](term axis, std::int64_t most, const axis_schedule& plan) {
      return plan.tile() *
             balanced_part(divide_up(extent_of(axis), plan.tile()), divide_up(most, plan.tile()));
    };
    row_extent =
        block(chain.row, std::min(tuning::chained_rows, fitting / rows.unroll * rows.tile()), rows);
    key_extent = block(chain.summed(), tuning::chained_keys, keys);
    column_extent = block(chain.column, max_chained_columns, columns);
  }

  /// The innermost loop that `source` varies with stages it. Returns the bytes of one iteration.
  static std::int64_t stage_operand(phase& work, term source) {
    const terms axes = free_axes(source);
    const auto side = std::ranges::find_first_of(axes, work.stores[0].axes);
    axis_schedule& loop = entry_for(work.inner, axes.back());
    if (side == axes.end() || loop.single_tile || side + 2 != axes.end()) return 0;
    const term along = closest_to_contiguous(source, {loop.axis, *side});
    loop.staged.push_back(
        {source, along,
         loads_aligned_vectors(source, along, tuning::gpu_vector) ? tuning::gpu_vector : 1,
         along == loop.axis ? tuning::threads_per_row : 0});
    return (extent_of(*side) + std::int64_t{2} * tuning::gpu_vector) * bytes_of(source->type);
  }

  const schedule_target& target_;
};

}  // namespace sinew::detail
