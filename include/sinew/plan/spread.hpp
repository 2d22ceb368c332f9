// Small matrix products in a resident loop. With a row for each thread, they would occupy one warp,
// and every access to local memory would fall in one bank. So threads take elements instead.
#pragma once

#include "sinew/plan/collapse.hpp"
#include "sinew/plan/region_steps.hpp"

namespace sinew::detail {

/// Whether the heaviest work of `steps` is a matrix of reductions, other than many narrow rows.
inline bool has_small_products(kernel_steps& steps) {
  constexpr std::int64_t min_points = 4096, max_rows = 64;
  nest heaviest;
  for_each_phase(steps, [&](const phase& work) {
    for (const nest& each : nest_analysis(work, {}).nests) {
      if (each.points() > heaviest.points()) heaviest = each;
    }
  });
  if (!heaviest.reduce || heaviest.points() < min_points) return false;
  const terms outputs = heaviest.axes.part(0, heaviest.axes.count() - heaviest.reduce->how.axes);
  return outputs.count() > 1 && points_of(outputs) > max_rows &&
         (extent_of(outputs[0]) <= max_rows || extent_of(outputs.back()) >= small_extent);
}

/// The size of the largest wide matrix that `steps` rewrite whole and read at a column or a row
/// that moves, as an elimination does, or 0. Such a matrix cannot stay in registers.
inline std::int64_t eliminated_size(kernel_steps& steps) {
  const list<access> all = accesses_of(steps);
  const auto is_gathered = [&](int array) {
    return std::ranges::any_of(all, [&](const access& each) {
      return each.array == array && !each.writes &&
             !all_under({each.position}, term_kind::counter).empty();
    });
  };
  std::int64_t size = 0;
  for (const access& each : all) {
    if (each.writes && each.axes.count() == 2 && extent_of(each.axes[1]) > small_extent &&
        all_under({each.position}, term_kind::counter).empty() && is_gathered(each.array))
      size = std::max(size, points_of(each.axes));
  }
  return size;
}

/// Whether each thread may take any element of `target`: none shares a reduction with another, and
/// an array that the phase changes is read only where it is written.
inline bool is_free_to_spread(const phase& work, const store& target) {
  return std::ranges::all_of(
      all_under({target.position, target.value, target.condition}), [&](term each) {
        if (each->how.axes > 0)
          return each->kind == term_kind::reduce &&
                 each->operands[0]->value > target.axes.back()->value &&
                 (each->levels & target.axes.back()->levels) != 0;
        return each->kind != term_kind::load ||
               std::ranges::all_of(work.stores, [&](const store& other) {
                 return other.array != each->value ||
                        (other.axes == target.axes && other.position == each->operands[0]);
               });
      });
}

/// Joins the axes of each store into one, if all of them allow it.
inline void spread_stores(phase& work) {
  phase joined = work;
  for (store& each : joined.stores) {
    if (each.axes.empty()) continue;
    if (!is_free_to_spread(work, each)) return;
    terms formulas{each.position, each.value, each.condition};
    if (!join_axes(each.axes, 0, formulas, join_mode::forced, each.axes.count())) return;
    each.position = formulas[0];
    each.value = formulas[1];
    each.condition = formulas[2];
  }
  work = std::move(joined);
}

}  // namespace sinew::detail
