// The tile schedule for matrix units. It takes sums of products in which one factor misses the axis
// of the rows, and the other that of the columns.
#pragma once

#include "sinew/kernel/matrix_copies.hpp"
#include "sinew/schedule/reduce.hpp"
#include "sinew/schedule/tile_shape.hpp"

namespace sinew::detail {

/// The format in which matrix units would take `reduce`.
inline matrix_format matrix_format_of(term reduce, const device_traits& traits) {
  if (!is_sum_of_products(reduce)) return matrix_format::none;
  const auto type_of_factor = [&](int side) {
    const term each = inputs_of(reduce)[0]->operands[side];
    return each->kind == term_kind::cast && each->type == element_type::f32 &&
                   is_half(each->operands[0]->type)
               ? each->operands[0]->type
               : each->type;
  };
  const matrix_format format =
      matrix_format_of(traits, type_of_factor(0), type_of_factor(1), reduce->how.products);
  // The other place may not suit the units, and only a mode or a type allows it other bits.
  return is_exact(format) && reduce->how.is_shared ? matrix_format::none : format;
}

class matrix_tiler {
 public:
  /// `can_split` is as in `tile_shape`.
  matrix_tiler(const nest_analysis& nests, const terms& grid, bool can_split,
               const schedule_target& target)
      : nests_(nests),
        grid_(grid),
        can_split_(can_split),
        traits_(target.device),
        max_warps_(
            std::min(tuning::matrix_warps, power_of_two_below(target.max_group_size) / warp)) {
    for (const nest& each : nests.nests) {
      if (products_.empty() && each.reduce) find_products(each);
    }
    if (products_.count() == 1) choose_copies();
  }

  [[nodiscard]] bool applies() const {
    if (products_.empty() || max_warps_ == 0 || !traits_.gpu_schedules) return false;
    // Any other reduction runs in single threads, so it must be light, or go around the products.
    const std::int64_t points = points_of(outer_) * extent_of(axes_of(products_[0])[0]);
    const terms inside = all_under(products_);
    return points >= tuning::tiled_work && std::ranges::all_of(nests_.nests, [&](const nest& each) {
             return inside.contains(each.reduce) ||
                    (each.points() <= points / small_extent &&
                     !(each.reduce && reducer(each.reduce).is_top_k()));
           });
  }

  void schedule(schedule_choice& choice) const {
    const tile sizes = choose_tile();
    const int column_threads = slab_pieces * sizes.column_warps;
    choice.group_size = warp * sizes.row_warps * sizes.column_warps;
    axis_schedule& rows = choice.of_grid(how_.row);
    rows.unroll = sizes.rows;
    rows.run_length = 2;
    rows.threads = choice.group_size / column_threads;
    rows.thread_stride = column_threads;
    axis_schedule& columns =
        is_nested() ? choice.of_inner(how_.column) : choice.of_grid(how_.column);
    columns.unroll = sizes.columns;
    columns.run_length = how_.run;
    columns.aligned = extent_of(how_.column) % how_.run == 0;
    columns.threads = column_threads;
    columns.warps = sizes.column_warps;

    // A chained product leaves most of the local memory to the inner one.
    const std::int64_t room = traits_.single_group_local_bytes() / (is_chained() ? 3 : 1);
    const std::optional<axis_schedule> copied = copied_axis(rows.tile(), columns.tile());
    const axis_schedule summed =
        copied ? *copied
               : summed_axis(products_, how_, rows.tile() * (is_chained() ? 0 : 1) + columns.tile(),
                             room);
    finish_reductions(choice.inner, nests_);
    if (is_chained()) schedule_chained(choice, rows.tile(), summed, 2 * room);
    choice.of_inner(summed.axis) = summed;
    const std::int64_t tiles = is_nested() ? choice.of_inner(how_.column).tiles()
                                           : summed.tiles() / tuning::min_matrix_iterations;
    const std::int64_t wanted = std::int64_t{traits_.compute_units} *
                                std::max(tuning::matrix_warps * warp / choice.group_size, 1);
    if (can_split_ || is_chained() || is_nested())
      choice.parts = std::max<std::int64_t>(std::min(tiles, wanted / choice.groups()), 1);
  }

 private:
  /// The outputs of each thread, and the warps along each side.
  struct tile {
    int rows, columns, row_warps, column_warps;

    [[nodiscard]] std::int64_t height() const {
      return std::int64_t{rows} * row_warps * (warp / slab_pieces);
    }
    [[nodiscard]] std::int64_t width() const {
      return std::int64_t{columns} * column_warps * slab_pieces;
    }
  };

  /// Longer runs store better, unless they leave many more columns unused.
  static int run_for(std::int64_t columns) {
    const std::int64_t spare = -columns & (slab_pieces * tuning::gpu_vector - 1);
    return spare >= 2 * slab_pieces && columns < max_chained_columns ? 2 : tuning::gpu_vector;
  }

  /// A split factor, sums in double, a second product and an outer reduction each take twice the
  /// registers.
  [[nodiscard]] bool is_crowded() const {
    return parts_of(how_.format) > 1 || is_exact(how_.format) || is_nested() || is_chained();
  }

  [[nodiscard]] bool is_nested() const { return !grid_.contains(how_.column); }
  [[nodiscard]] bool is_chained() const { return inputs_of(products_[0])[0]->reduces; }

  /// Whether the units can take `reduce` under `how`. Only the left factor may hold reductions.
  [[nodiscard]] bool fits(term reduce, const matrix_schedule& how) const {
    if (how.format == matrix_format::none || matrix_format_of(reduce, traits_) != how.format)
      return false;
    terms x = inputs_of(reduce)[0]->operands;
    if (!varies_with(x[0], how.row)) std::swap(x[0], x[1]);
    return varies_with(x[0], how.row) && !varies_with(x[0], how.column) &&
           varies_with(x[1], how.column) && !varies_with(x[1], how.row) && !x[1]->reduces;
  }

  /// Returns the reductions along the axis of `reduce`, if they all fit `how`. They share its
  /// schedule.
  [[nodiscard]] terms sharing(term reduce, const matrix_schedule& how) const {
    terms all;
    for (const nest& each : nests_.nests) {
      if (!each.axes.contains(axes_of(reduce)[0]) ||
          (each.reduce && !axes_of(each.reduce).contains(axes_of(reduce)[0])))
        continue;
      if (!each.reduce || !each.axes.contains(how.column) || !fits(each.reduce, how)) return {};
      all.include(each.reduce);
    }
    return all;
  }

  /// Takes `found` if it is a product of two long axes around it. The rows are an axis of the grid.
  void find_products(const nest& found) {
    const terms outer = found.axes.part(0, found.axes.count() - 1);
    const matrix_format format = matrix_format_of(found.reduce, traits_);
    const bool nested = outer.count() > grid_.count();
    if (common_prefix(outer, grid_) < grid_.count() || outer.count() > grid_.count() + 1) return;
    std::int64_t best = 0;
    for (const term row : grid_) {
      for (const term column : nested ? terms{outer.back()} : grid_) {
        matrix_schedule how{format, row, column, run_for(extent_of(column))};
        const std::int64_t score =
            2 * points_of({row, column}) + (column->value > row->value ? 1 : 0);
        if (score <= best || std::min(extent_of(row), extent_of(column)) <= small_extent ||
            !fits(found.reduce, how))
          continue;
        const terms all = sharing(found.reduce, how);
        const bool chained =
            std::ranges::any_of(all, [](term each) { return inputs_of(each)[0]->reduces; });
        if (all.empty() || all.count() > tuning::max_matrix_products ||
            (chained && (nested || all.count() > 1)))
          continue;
        best = score, how_ = how, products_ = all, outer_ = outer;
      }
    }
  }

  [[nodiscard]] tile choose_tile() const {
    const std::int64_t m = extent_of(how_.row), n = extent_of(how_.column);
    const int widest =
        is_chained() ? max_chained_columns / slab_pieces : tuning::matrix_thread_columns;
    tile sizes{
        .rows = 2,
        .columns = how_.run * balanced_part(divide_up(n, std::int64_t{slab_pieces} * how_.run),
                                            widest / how_.run),
        .row_warps = 1,
        .column_warps = 1};
    // Slow formats leave the cache time for two smaller groups, of which one multiplies while the
    // other stages. The copies of a long sum overlap its products anyway.
    const bool hides_staging = !copied_.empty() && is_exact(how_.format) && !is_nested() &&
                               extent_of(axes_of(products_[0])[0]) >= tuning::long_product;
    const int max_warps =
        std::min(max_warps_, is_crowded() && !hides_staging ? tuning::crowded_warps : max_warps_);
    const std::int64_t max_sums =
        tuning::max_matrix_sums / (is_crowded() ? 2 : 1) / products_.count() +
        (is_chained() && !is_exact(how_.format) ? small_extent : 0);
    const std::int64_t rows_bytes =
        std::int64_t{slab_pieces} * 16 * parts_of(how_.format) * products_.count();
    const auto grow = [&](int& count, bool wanted) {
      if (!wanted) return false;
      count *= 2;
      const std::int64_t groups = divide_up(m, sizes.height()) *
                                  (is_nested() ? 1 : divide_up(n, sizes.width())) *
                                  (points_of(outer_) / m / n);
      const std::int64_t parts =
          is_chained() || is_nested() || can_split_
              ? extent_of(is_nested() ? how_.column : axes_of(products_[0])[0]) /
                    tuning::min_matrix_part
              : 1;
      const bool holds = sizes.row_warps * sizes.column_warps <= max_warps &&
                         sizes.rows * sizes.columns <= max_sums &&
                         (sizes.height() + sizes.width()) * rows_bytes * (is_chained() ? 4 : 1) <=
                             traits_.single_group_local_bytes() &&
                         ((sizes.height() <= tuning::min_matrix_side && sizes.column_warps == 1) ||
                          4 * groups * std::max<std::int64_t>(parts, 1) * max_warps >=
                              3 * std::int64_t{traits_.compute_units} * max_warps_);
      if (!holds) count /= 2;
      return holds;
    };
    while (
        grow(sizes.row_warps, sizes.row_warps < tuning::matrix_row_warps && sizes.height() < m)) {
    }
    grow(sizes.rows, sizes.height() < m);
    grow(sizes.column_warps, !is_nested() && !is_chained() && sizes.width() < n);
    grow(sizes.rows, sizes.height() < m);
    return sizes;
  }

  /// The schedule of the axis that `products` sum, whose groups stage `rows` rows of their factors.
  [[nodiscard]] static axis_schedule summed_axis(const terms& products, matrix_schedule how,
                                                 std::int64_t rows, std::int64_t room) {
    axis_schedule plan{.axis = axes_of(products[0])[0]};
    const int length = piece_length(how.format);
    const std::int64_t slab_bytes =
        (rows + 2) * slab_pieces * 16 * parts_of(how.format) * products.count();
    // Two slabs make a row of 128 bytes, which is a line of the cache. A second buffer saves a
    // barrier.
    int slabs =
        extent_of(plan.axis) > std::int64_t{slab_pieces} * length && 2 * slab_bytes <= room ? 2 : 1;
    plan.unroll = slabs * slab_pieces * length;
    how.buffers = plan.tiles() > 1 && slab_bytes * slabs * 2 <= room ? 2 : 1;
    plan.matrix = how;
    for (const term product : products) {
      for (const term factor : matrix_factors(product, how.format)) {
        if (!factor->reduces)
          plan.staged.push_back(staging_of(
              factor, plan.axis, varies_with(factor, how.row) ? how.row : how.column, length));
      }
    }
    return plan;
  }

  /// Finds how both factors are copied, if each is a load that is contiguous along one of its axes.
  void choose_copies() {
    const term summed = axes_of(products_[0])[0];
    const int length = piece_length(how_.format);
    list<staging> found;
    for (const term factor : matrix_factors(products_[0], how_.format)) {
      const term side = varies_with(factor, how_.row) ? how_.row : how_.column;
      const term along = closest_to_contiguous(factor, {summed, side});
      if (factor->kind != term_kind::load || factor->reduces) return;
      const bool whole = !varies_with(add_scaled(factor->operands[0], along, -1), along) &&
                         loads_aligned_vectors(factor, along, length);
      // No instruction reads half floats across the left factor's pairs of rows.
      if (!whole || (length == 8 && along == how_.row)) return;
      found.push_back({factor, along, length});
    }
    if (extent_of(summed) < std::int64_t{2} * copied_slabs * slab_pieces * length) return;
    copied_ = found;
    how_.run = 2;
  }

  /// The schedule of the summed axis with copies, if local memory has room for their buffers.
  [[nodiscard]] std::optional<axis_schedule> copied_axis(std::int64_t rows,
                                                         std::int64_t columns) const {
    const int length = piece_length(how_.format);
    axis_schedule plan{.axis = axes_of(products_[0])[0],
                       .unroll = copied_slabs * slab_pieces * length,
                       .staged = copied_,
                       .matrix = how_};
    plan.matrix.copies = true;
    std::int64_t elements = 0;
    for (const staging& each : copied_) {
      elements +=
          copied_operand::copied_elements(varies_with(each.source, how_.row) ? rows : columns,
                                          plan.unroll, length, each.along != plan.axis);
    }
    // Merging an outer reduction takes some room too.
    const bool fits =
        copied_buffers * elements * 16 / length <= traits_.single_group_local_bytes() * 7 / 8;
    return fits && !copied_.empty() ? std::optional(plan) : std::nullopt;
  }

  /// Loads go along whichever axis is nearer to contiguous, as vectors if those are aligned.
  static staging staging_of(term factor, term summed, term side, int length) {
    const term along = closest_to_contiguous(factor, {summed, side});
    const int width = along == summed ? length : tuning::gpu_vector;
    return {factor, along, loads_aligned_vectors(factor, along, width) ? width : 1};
  }

  /// Products inside the left factor have the same rows, and the summed axis as their columns.
  /// If there is room, the first has its whole sum in one iteration, and is staged with `outer`.
  void schedule_chained(schedule_choice& choice, std::int64_t rows, const axis_schedule& outer,
                        std::int64_t room) const {
    bool is_first = true;
    for (const term each : all_under(inputs_of(products_[0]), term_kind::reduce)) {
      const matrix_schedule how{matrix_format_of(each, traits_), how_.row, outer.axis,
                                piece_length(how_.format)};
      const terms all =
          fits(each, how) && !inputs_of(each)[0]->reduces ? sharing(each, how) : terms();
      if (all.count() != 1) continue;
      axis_schedule plan = summed_axis(all, how, rows + outer.tile(), room);
      const std::int64_t whole = plan.tiles() * plan.unroll;
      const std::int64_t bytes = (rows + outer.matrix.buffers * outer.tile() + 3) * whole * 16 /
                                 piece_length(how.format) * parts_of(how.format);
      if (std::exchange(is_first, false) && bytes <= room) {
        plan.unroll = static_cast<int>(whole);
        plan.matrix.buffers = outer.matrix.buffers;
      }
      choice.of_inner(plan.axis) = plan;
    }
  }

  const nest_analysis& nests_;
  const terms& grid_;
  bool can_split_;
  const device_traits& traits_;
  int max_warps_;
  matrix_schedule how_;
  terms products_;        ///< the reductions, which share their axes
  list<staging> copied_;  ///< the factors, if both can be copied
  terms outer_;           ///< the axes around them
};

}  // namespace sinew::detail
