// Turns one phase into kernels: chooses its schedule, and splits long reductions over groups.
#pragma once

#include "sinew/kernel/lower_axis.hpp"
#include "sinew/plan/chained_blocks.hpp"
#include "sinew/plan/collapse.hpp"
#include "sinew/plan/own_columns.hpp"
#include "sinew/plan/private_bins.hpp"
#include "sinew/plan/row_cache.hpp"
#include "sinew/plan/set_aside.hpp"
#include "sinew/plan/split.hpp"
#include "sinew/plan/split_ranges.hpp"
#include "sinew/plan/split_scan.hpp"
#include "sinew/plan/tile_operands.hpp"
#include "sinew/plan/watchdog.hpp"
#include "sinew/schedule/choose.hpp"
#include "sinew/schedule/tile_gpu.hpp"
#include "sinew/schedule/tile_matrix.hpp"

namespace sinew::detail {

/// The number of arrival counters. A split reduction uses one for each output tile, and leaves it
/// at 0.
inline constexpr std::int64_t arrival_counters = 8192;
/// The groups of a cooperative launch share this many words after the counters. Each core has 32 in
/// cl/sinew/claimed_shares.cl.
inline constexpr std::int64_t team_words = std::int64_t{32} * tuning::max_team_cores;

inline constexpr std::string_view matrix_tile_name = "matrix_tile";

inline int arrivals_of(planning& context) {
  if (context.arrivals >= 0) return context.arrivals;
  context.arrivals = context.add(element_type::u32, {arrival_counters + team_words});
  context.arrays[context.arrivals].between_groups = true;
  return context.arrivals;
}

/// Joins the grid's axes where that is free, or where rows are too narrow to schedule well. Returns
/// the length of such narrow rows, or 1.
inline std::int64_t collapse_grid(terms& grid, phase& work, const device_traits& traits) {
  for (int at = grid.count() - 2; at >= 0; --at) join_grid_axes(grid, at, work);
  const nest_analysis nests(work, grid);
  if (grid.count() < 2 || nests.heaviest().points() > points_of(grid) ||
      nests.fastest(grid) != grid.back())
    return 1;
  const std::int64_t width = extent_of(grid.back());
  const bool crossed = std::ranges::any_of(nests.accesses, [&](const access& each) {
    return stride_along(each.position, grid.back()) > small_extent;
  });
  const std::int64_t narrow =
      traits.gpu_schedules ? std::int64_t{4} * tuning::gpu_group : tuning::cpu_vector;
  if (width >= narrow || (crossed && width > small_extent)) return 1;
  return join_grid_axes(grid, grid.count() - 2, work, join_mode::forced) ? width : 1;
}

/// Returns the kernel that runs `work` under `choice`. A second kernel follows if the first cannot
/// merge a split reduction itself.
inline list<kernel_ir> scheduled_kernels(planning& context, phase work, const terms& grid,
                                         const schedule_choice& choice,
                                         const schedule_target& target) {
  const bool reduces = std::ranges::any_of(work.roots(), [](term each) { return each->reduces; });
  work.inner = choice.inner;
  // If an extent is a literal, the strides derived from it become literals too.
  if (std::ranges::any_of(choice.grid, &axis_schedule::literal_extent)) {
    rewriter rule = stride_fixer();
    rewrite(work, rule);
  }
  const bool scans = !scans_under(work.roots()).empty();
  kernel_ir whole{scans     ? "scan"
                  : reduces ? "reduce"
                            : "map",
                  choice.grid, choice.group_size, row_cache(context, work, choice.grid).steps()};
  if (choice.parts == 1) return {whole};
  split_phase split(context, work, grid, choice);
  if (!split.is_split()) return {whole};
  kernel_ir first{"reduce", split.grid(), choice.group_size, {{.work = split.parts}}};
  // The last group can merge only if each group has a single tile of outputs, and each tile has a
  // counter.
  const bool single_tiles = has_single_tiles(choice.grid);
  // The counters are not 0 between the launches of a cut kernel, when another host thread may use
  // them.
  const bool cut = groups_per_launch(first, context.traits) < first.groups();
  // A team of cores waits for less than the barriers around the counter would cost it.
  const bool in_shares = target.cooperative && !context.traits.gpu_schedules;
  if (!context.traits.orders_groups || !single_tiles || cut || in_shares ||
      choice.groups() >= arrival_counters) {
    whole.name = "merge";
    whole.steps = {{.work = split.rest}};
    return {first, whole};
  }
  for (const store& each : split.parts.stores) context.arrays[each.array].between_groups = true;
  first.steps.push_back({.kind = step_kind::last_group,
                         .array = arrivals_of(context),
                         .body = {{.work = split.rest}}});
  return {first};
}

inline list<kernel_ir> kernels_of_phase(planning& context, stage made,
                                        const schedule_target& target);

inline list<kernel_ir> kernels_of_phases(planning& context, const stages& all,
                                         const schedule_target& target) {
  list<kernel_ir> kernels;
  for (const stage& each : all) kernels.append(kernels_of_phase(context, each, target));
  return kernels;
}

/// Returns the two kernels of a pure scan that `choice` splits over groups.
inline list<kernel_ir> split_scan_kernels(planning& context, const phase& work, const terms& grid,
                                          const schedule_choice& choice,
                                          const schedule_target& target) {
  const split_scan split(context, work, grid, choice);
  const stage clearing{.grid = split.first.stores[0].axes, .work = split.first};
  list<kernel_ir> kernels =
      choice.looks_back
          ? kernels_of_phase(context, clearing, target)
          : list<kernel_ir>{{"reduce", split.grid(), choice.group_size, {{.work = split.first}}}};
  kernels.push_back(
      {"scan", split.grid(), choice.group_size, {{.work = split.scan}}, {}, split.mailboxes});
  return kernels;
}

/// Returns the kernels of a chained product that matrix units do not take, or else none.
inline list<kernel_ir> chained_kernels(planning& context, const terms& grid, const phase& work,
                                       const schedule_target& target) {
  const auto chain =
      chains_in_blocks(context.traits) ? chained_product::find(work, grid) : std::nullopt;
  if (!chain) return {};
  const terms inside = all_under(chain->products);
  terms others = apart_from(outer_reductions(work, grid, small_extent), chain->products);
  others.erase_if([&](term each) { return inside.contains(each); });
  if (!others.empty())
    return kernels_of_phases(context, set_aside(context, work, grid, others), target);
  if (chain->suits_matrix_units(context.traits)) return {};
  const chained_blocks blocks(context, work, grid, *chain, target);
  list<kernel_ir> kernels{blocks.kernel};
  if (blocks.merge) kernels.append(kernels_of_phase(context, *blocks.merge, target));
  return kernels;
}

/// Returns the kernels of `work` under the tile schedule, or none if that does not apply.
inline list<kernel_ir> tiled_kernels(planning& context, terms grid, phase work,
                                     const schedule_target& target) {
  const device_traits& traits = context.traits;
  std::optional<tile_shape> shape = tile_shape::find(work, grid);
  if (!shape && !traits.gpu_schedules) shape = short_product_in(work, grid);
  if (!shape) return {};
  list<kernel_ir> kernels;
  const cpu_tiler vectors(*shape, grid, work);
  if (traits.gpu_schedules) {
    join_for_tiles(*shape, grid, work);
    shape = tile_shape::find(work, grid);
    if (!shape || shape->reduction_axes.count() > 1) return {};
  } else {
    // A scatter of rows needs a store for each lane of each copy, which takes the driver minutes to
    // build.
    const bool scatters_rows =
        grid.count() > 1 && std::ranges::any_of(work.stores, [](const store& each) {
          return !loads_under({each.position}).empty();
        });
    if (!vectors.applies() || scatters_rows) return {};
  }
  const nest_analysis nests(work, grid);
  schedule_choice choice(grid);
  unroll_short_axes(choice, nests, grid);
  const matrix_tiler matrices(nests, grid, shape->can_split, target);
  if (matrices.applies()) {
    matrices.schedule(choice);
  } else if (traits.gpu_schedules) {
    gpu_tiler(choice, *shape, nests, grid, target).run();
  } else {
    vectors.schedule(choice, nests, target);
  }
  bound_group_work(choice, work, grid, context);
  work.inner = choice.inner;
  // A tile has too many outputs for its last group to merge, so a separate kernel merges them.
  std::optional<split_phase> split;
  if (choice.parts > 1 && !split.emplace(context, work, grid, choice).is_split()) split.reset();
  phase& tile = split ? split->parts : work;
  if (!traits.gpu_schedules) {
    const axis_schedule wide =
        schedule_of(whole_schedule(choice.grid, choice.inner), vectors.vector_axis());
    // The copies run even where nothing is demanded, so they must then be a small part of the work.
    const auto affordable = [&](terms operands) {
      operands.erase_if([&](term each) {
        return work.on_demand() &&
               points_of(free_axes(each)) * small_extent > nests.heaviest().points();
      });
      return operands;
    };
    stages copies = pack_operands(context, affordable(vectors.operands_to_pack()), wide, tile);
    copies.append(store_operands(context, affordable(vectors.scalars_to_store()), tile));
    kernels = kernels_of_phases(context, copies, target);
  }
  kernels.push_back(
      {matrices.applies() ? matrix_tile_name : "tile", split ? split->grid() : choice.grid,
       choice.group_size,
       split ? list<kernel_step>{{.work = tile}} : row_cache(context, tile, choice.grid).steps()});
  if (split) kernels.append(kernels_of_phase(context, stage_over(grid, split->rest), target));
  return kernels;
}

inline list<kernel_ir> kernels_of_phase(planning& context, stage made,
                                        const schedule_target& target) {
  const bool in_order = made.work.writes_in_order();
  if (const stages ranges = in_order ? stages() : split_into_ranges(made); !ranges.empty())
    return kernels_of_phases(context, ranges, target);
  made.work = within_grid(made);
  collapse_reductions(made.work);
  const std::int64_t period = collapse_grid(made.grid, made.work, context.traits);
  if (!in_order && !(target.cooperative && context.traits.gpu_schedules) &&
      scans_under(made.work.roots()).empty()) {
    list<kernel_ir> tiled = chained_kernels(context, made.grid, made.work, target);
    if (tiled.empty()) tiled = tiled_kernels(context, made.grid, made.work, target);
    if (!tiled.empty()) return tiled;
  }
  schedule_choice choice = choose_schedule(made.work, made.grid, period, target);
  if (choice.parts > 1 && !made.work.on_demand()) {
    // The parts of a split share one axis.
    const terms all = outer_reductions(made.work, made.grid, tuning::max_unsplit_reduction);
    terms main = all;
    main.erase_if([&](term each) { return axes_of(each) != axes_of(all[0]); });
    const terms others = apart_from(all, main);
    if (!others.empty())
      return kernels_of_phases(context, set_aside(context, made.work, made.grid, others), target);
  }
  bound_group_work(choice, made.work, made.grid, context);
  if (is_pure_scan(made.work) && scan_in_parts(choice, made.work.stores[0].axes[0]).groups() > 1)
    return split_scan_kernels(context, made.work, made.grid, choice, target);
  own_columns(choice, made.work, made.grid, context.traits);
  if (std::optional<kernel_ir> binned = with_private_bins(context, made.work, made.grid, choice))
    return {std::move(*binned)};
  return scheduled_kernels(context, std::move(made.work), made.grid, choice, target);
}

}  // namespace sinew::detail
