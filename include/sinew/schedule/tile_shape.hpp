// Recognises work that benefits from tiling: a long reduction whose operands are each broadcast
// along some other axis, as in pair formulas, products and convolutions.
#pragma once

#include <optional>

#include "sinew/kernel/reducer.hpp"
#include "sinew/schedule/nest.hpp"
#include "sinew/schedule/tuning.hpp"

namespace sinew::detail {

inline bool varies_with(term value, term along) { return (value->levels & along->levels) != 0; }

/// Returns the axes that `value` depends on, outermost first. `value` must hold no reduction.
inline terms free_axes(term value) {
  terms axes = all_under({value});
  axes.erase_if([](term each) { return each->kind != term_kind::axis; });
  axes.sort_by([](term each) { return each->value; });
  return axes;
}

/// Returns the outermost terms in `formulas` that satisfy `wanted`.
inline terms largest_terms(const terms& formulas, const callback<bool(term)>& wanted) {
  terms found;
  term_table<int> seen;
  const auto visit = [&](const auto& self, term each) -> void {
    if (std::exchange(seen[each], 1) == 1) return;
    if (wanted(each)) return (void)found.push_back(each);
    for (const term operand : each->operands) self(self, operand);
  };
  for (const term each : formulas) visit(visit, each);
  return found;
}

/// Whether `value` is made from loads, without a reduction, and varies with some of `axes`.
inline bool is_loaded_along(term value, const terms& axes) {
  return !value->reduces && value->type != element_type::index &&
         (value->levels & levels_of(axes)) != 0 && !loads_under({value}).empty();
}

/// Returns the one of `axes` along which the last load of `source` has the least stride. A later
/// one wins a tie.
inline term closest_to_contiguous(term source, const terms& axes) {
  const terms loads = loads_under({source});
  term best = axes[0];
  for (const term each : loads.empty() ? terms() : axes) {
    const std::int64_t stride = stride_along(loads.back()->operands[0], each);
    if (stride > 0 && stride <= stride_along(loads.back()->operands[0], best)) best = each;
  }
  return best;
}

/// Returns `axes` with `fast` moved to the end, where a copy in their order is contiguous.
inline terms with_last(terms axes, term fast) {
  axes.erase(axes.find(fast));
  axes.push_back(fast);
  return axes;
}

/// Whether `source` can be computed from aligned vectors of `width` that lie `along`.
inline bool loads_aligned_vectors(term source, term along, int width) {
  return extent_of(along) % width == 0 &&
         std::ranges::all_of(loads_under({source}), [&](term load) {
           return !varies_with(load, along) ||
                  nest_analysis::is_aligned({.position = load->operands[0]}, along, width);
         });
}

/// Whether `reduce` is a long sum of products along one axis.
inline bool is_sum_of_products(term reduce) {
  if (!reduce) return false;
  const reduction& how = reduce->how;
  const term product = inputs_of(reduce)[0];
  return how.kind == reducer_kind::sum && how.axes == 1 && !how.merging && !how.in_order &&
         extent_of(reduce->operands[0]) > small_extent && product->kind == term_kind::apply &&
         product->op == operation::multiply;
}

class tile_shape {
 public:
  term core;             ///< the innermost long reduction
  terms reduction_axes;  ///< its last axes, which every output iterates in the same order
  terms outer;           ///< the enclosing axes, of the grid or of reductions
  terms loads;           ///< the loads that vary with `reduction_axes`
  terms bodies;          ///< the inputs of `core` and of the reductions that share its loop
  /// Those reductions keep this many registers of state for each point of `outer`.
  int state_registers = 0;
  /// The enclosing reductions keep this many.
  int outer_state_registers = 0;
  bool is_top_k = false;
  /// Whether threads or groups may split `reduction_axes`. Otherwise the order of the reduction
  /// must depend only on its extent, because another kernel may compute the same sum and must get
  /// the same bits.
  bool can_split = false;

  /// A reduction counts as long if it has more than `few` terms.
  static std::optional<tile_shape> find(const phase& work, const terms& grid,
                                        std::int64_t few = small_extent) {
    const nest_analysis nests(work, grid);
    if (nests.heaviest().points() < tuning::tiled_work) return {};
    tile_shape found;
    std::int64_t max_points = 0;
    for (const nest& each : nests.nests) {
      if (!each.reduce && each.points() > points_of(grid) * max_register_k) return {};
      if (!each.reduce || each.points() <= max_points) continue;
      const terms last = find_reduction_axes(each.reduce);
      if (points_of(last) <= few) continue;
      max_points = each.points();
      found.core = each.reduce;
      found.reduction_axes = last;
      found.outer = each.axes.part(0, each.axes.count() - last.count());
    }
    if (!found.core || found.outer.empty() || common_prefix(found.outer, grid) < grid.count())
      return {};
    terms path = found.outer;
    path.append(found.reduction_axes);
    for (int a = 1; a < path.count(); ++a) {
      if (path[a]->value <= path[a - 1]->value) return {};
    }
    found.describe(nests, grid);
    // At least one load must vary with the reduction, and each such load must be reused by several
    // points.
    for (const term each : found.loads) {
      if (2 * points_of(free_axes(each)) > nests.heaviest().points()) return {};
    }
    if (found.loads.empty()) return {};
    return found;
  }

  /// Returns a mask with a bit for each of `loads` that varies with `along`.
  [[nodiscard]] std::uint64_t load_mask(term along) const { return load_mask_in(loads, along); }

  /// Whether two points that differ along `along` share any load.
  [[nodiscard]] bool reuses_loads(term along) const {
    return std::ranges::any_of(loads, [&](term each) { return !varies_with(each, along); });
  }

  /// Whether points along `along` share a reduction. They can reuse it only within one thread.
  [[nodiscard]] bool reuses_reduction(term along) const {
    if (!varies_with(core, along) && !axes_of(core).contains(along)) return true;
    return std::ranges::any_of(all_under(bodies), [&](term each) {
      return each->kind == term_kind::reduce && (each->levels & levels_of(reduction_axes)) != 0 &&
             !varies_with(each, along);
    });
  }

  /// Counts the registers that hold loop-invariant operands of the reduction, for one point of
  /// `along`.
  [[nodiscard]] std::int64_t invariant_registers(term along) const {
    std::int64_t all = 0;
    for (const term each : loads_under(bodies)) {
      if (loads.contains(each) || !varies_with(each, along)) continue;
      terms inner = free_axes(each);
      inner.erase_if([&](term a) { return a->value < reduction_axes[0]->value; });
      all += points_of(inner) * divide_up(bytes_of(each->type), 4);
    }
    return all;
  }

  /// Returns the largest terms in the loop that hold no reduction and satisfy `wanted`.
  [[nodiscard]] terms operands(const callback<bool(term)>& wanted) const {
    const auto is_outside = [&](term each) {
      return (each->levels & (~0U << reduction_axes[0]->value)) == 0;
    };
    terms found = largest_terms(bodies, [&](term each) {
      return is_outside(each) || (is_loaded_along(each, reduction_axes) && wanted(each));
    });
    found.erase_if(is_outside);
    return found;
  }

 private:
  static std::uint64_t load_mask_in(const terms& all, term along) {
    std::uint64_t bits = 0;
    for (int i = 0; i < all.count(); ++i)
      bits |= std::uint64_t{varies_with(all[i], along)} << i % 64;
    return bits;
  }

  /// Returns the last axis of `reduce`, with the axes before it that index the same operands.
  static terms find_reduction_axes(term reduce) {
    const terms all = loads_under(inputs_of(reduce));
    const terms axes = axes_of(reduce);
    int first = axes.count() - 1;
    while (first > 0 && (load_mask_in(all, axes[first - 1]) & load_mask_in(all, axes.back())) != 0)
      --first;
    return axes.part(first, axes.count());
  }

  void describe(const nest_analysis& nests, const terms& grid) {
    terms counted;
    for (const nest& each : nests.nests) {
      if (!each.reduce || counted.contains(each.reduce)) continue;
      counted.push_back(each.reduce);
      const reducer how(each.reduce);
      const int registers =
          how.start().count() * static_cast<int>(divide_up(bytes_of(each.reduce->type), 4));
      is_top_k |= how.is_top_k();
      if (axes_of(each.reduce) == axes_of(core)) {
        bodies.append(how.inputs());
        state_registers += registers;
      } else if (outer.contains(each.reduce->operands[0])) {
        outer_state_registers += registers;
      }
    }
    std::int64_t footprint = 0;
    for (const term each : loads_under(bodies)) {
      if ((each->levels & levels_of(reduction_axes)) != 0) loads.push_back(each);
      footprint =
          std::max(footprint, nest_analysis::footprint({0, each->operands[0], free_axes(each)}));
    }
    const bool nested = outer.count() + reduction_axes.count() > grid.count() + core->how.axes;
    can_split = !nested && !far_larger(points_of(grid), footprint);
  }
};

}  // namespace sinew::detail
