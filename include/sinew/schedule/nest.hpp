// The analysis behind the schedulers: the loop nests of a phase, and the strides of its accesses.
#pragma once

#include <bit>

#include "sinew/base/cost_model.hpp"
#include "sinew/kernel/kernel.hpp"

namespace sinew::detail {

/// The axes around a store or a reduction, outermost first.
struct nest {
  terms axes;
  term reduce;  ///< null for a store

  [[nodiscard]] std::int64_t points() const { return points_of(axes); }
};

/// A load or a store, with the axes around it.
struct access {
  int array = 0;
  term position{};
  terms axes{};
  bool writes = false;
  int bytes = 4;  ///< of an element
};

/// Stands for a stride that depends on data. It is longer than any cache line or page.
inline constexpr std::int64_t unknown_stride = 1 << 20;

/// Returns the stride of `position` along `along`.
inline std::int64_t stride_along(term position, term along) {
  if ((position->levels & along->levels) == 0) return 0;
  if (position == along) return 1;
  using enum term_kind;
  const term_kind kind = position->kind;
  if (kind == clamp || kind == wrap || kind == modulo || kind == quotient) {
    return stride_along(position->operands[0], along);
  }
  if (kind != affine) return unknown_stride;
  std::int64_t least = 0;
  for (int i = 0; i < position->operands.count(); ++i) {
    const std::int64_t inner = std::min(stride_along(position->operands[i], along), unknown_stride);
    const std::int64_t step = std::abs(position->amounts[i].value) * inner;
    if (step != 0 && (least == 0 || step < least)) least = step;
  }
  return least;
}

class nest_analysis {
 public:
  list<nest> nests;
  list<access> accesses;
  terms scans;
  std::int64_t operations = 0;  ///< an estimate of the scalar operations in all
  bool atomic = false;          ///< some store is atomic

  /// `outer` are the axes around the stores' own. With `chosen`, the unrolled copies of an axis
  /// share the operations that do not depend on it.
  nest_analysis(const phase& work, const terms& outer, schedule chosen = {})
      : chosen_(std::move(chosen)) {
    for (const store& each : work.stores) {
      terms axes = outer;
      axes.append(each.axes);
      nests.push_back({axes, {}});
      accesses.push_back({each.array, each.position, axes, true, bytes_of(each.value->type)});
      operations += points_of(axes);
      atomic |= each.atomic();
      for (const term root : {each.position, each.value, each.condition}) visit(root, axes);
    }
  }

  /// Returns the nest with the most points.
  [[nodiscard]] const nest& heaviest() const {
    return *std::ranges::max_element(nests, {}, &nest::points);
  }

  /// Returns the candidate along which the most data is closest to contiguous.
  [[nodiscard]] term fastest(const terms& candidates) const {
    list<std::int64_t> votes = list<std::int64_t>::filled(candidates.count(), 0);
    for (const access& each : accesses) {
      int best = -1;
      std::int64_t least = 0;
      for (int i = 0; i < candidates.count(); ++i) {
        const std::int64_t stride =
            each.axes.contains(candidates[i]) ? stride_along(each.position, candidates[i]) : 0;
        if (stride != 0 && (best < 0 || stride <= least)) best = i, least = stride;
      }
      if (best >= 0) votes[best] += footprint(each) * (each.writes ? 3 : 2);
    }
    int winner = candidates.count() - 1;
    for (int i = winner - 1; i >= 0; --i) {
      if (votes[i] > votes[winner]) winner = i;
    }
    return candidates[winner];
  }

  /// Whether most data along `along` can be accessed as aligned vectors of `width`.
  [[nodiscard]] bool aligned(term along, int width) const {
    std::int64_t balance = 0;
    for (const access& each : accesses) {
      if (!each.axes.contains(along) || stride_along(each.position, along) == 0) continue;
      const linear rest(add_scaled(each.position, along, -1));
      const bool fits = is_aligned(each, along, width);
      if (fits || stride_along(each.position, along) > 1 || rest.divisor() % width != 0) {
        balance += (fits ? 1 : -1) * footprint(each) * (fits ? 2 : 1);
      }
    }
    return balance > 0;
  }

  /// Returns the lanes that make 16 bytes of the widest element that varies `along`, but at least
  /// `least`. It is fewer if longer vectors would not be aligned.
  [[nodiscard]] int lanes_of_16_bytes(term along, int least) const {
    int lanes = 16;
    for (const access& each : accesses) {
      if (!each.axes.contains(along) || stride_along(each.position, along) == 0) continue;
      lanes = std::min(lanes, 16 / each.bytes);
      while (lanes > least && !is_aligned(each, along, lanes)) lanes /= 2;
    }
    return std::max(lanes, least);
  }

  /// Whether the stores are aligned vectors of `width`, and the loads have a stride of at most 1.
  [[nodiscard]] bool slides(term along, int width) const {
    return std::ranges::all_of(accesses, [&](const access& each) {
      return each.writes ? is_aligned(each, along, width) : stride_along(each.position, along) <= 1;
    });
  }

  /// Whether adjacent points on `along` share at least half of the windows that `inner` unrolls.
  [[nodiscard]] bool overlaps(term along, const schedule& inner) const {
    terms positions;
    for (const access& each : accesses) positions.push_back(each.position);
    return std::ranges::any_of(all_under(positions), [&](term index) {
      const std::int64_t step =
          index->kind == term_kind::affine ? linear(index).coefficient_of(along) : 0;
      return step != 0 && std::ranges::any_of(inner, [&](const axis_schedule& window) {
               const std::int64_t tap = linear(index).coefficient_of(window.axis);
               return tap != 0 && step % tap == 0 &&
                      2 * std::abs(step / tap) <= extent_of(window.axis);
             });
    });
  }

  /// Whether all points on `along` share a load that varies with `fast`, inside a reduction.
  [[nodiscard]] bool shares_terms(term along, term fast, const schedule& inner) const {
    return std::ranges::any_of(accesses, [&](const access& each) {
      const auto varies = [&](term axis) { return (each.position->levels & axis->levels) != 0; };
      return !each.writes && !varies(along) && varies(fast) &&
             std::ranges::any_of(inner, varies, &axis_schedule::axis);
    });
  }

  /// Whether the last axis of `loops` has other reductions inside it, and indexes only arrays that
  /// are the same for all of `grid`.
  [[nodiscard]] bool is_table_axis(const nest& loops, const terms& grid) const {
    const term along = loops.axes.back();
    const auto is_inner = [&](const nest& each) {
      return each.axes.count() > loops.axes.count() && each.axes.contains(along);
    };
    return !grid.empty() && std::ranges::any_of(nests, is_inner) &&
           std::ranges::none_of(accesses, [&](const access& each) {
             return each.axes.contains(along) && (each.position->levels & along->levels) != 0 &&
                    (each.position->levels & levels_of(grid)) != 0;
           });
  }

  /// Whether `along` goes through runs that start at loaded offsets, as in a ragged array, and
  /// through no column.
  [[nodiscard]] bool reads_runs(term along) const {
    bool found = false;
    for (const access& each : accesses) {
      const std::int64_t stride =
          each.axes.contains(along) ? stride_along(each.position, along) : 0;
      if (stride <= 1) continue;
      if (stride != unknown_stride) return false;
      const terms offsets = loads_under({each.position});
      found |= !offsets.empty() && std::ranges::none_of(offsets, [&](term offset) {
        return (offset->levels & along->levels) != 0;
      });
    }
    return found;
  }

  /// Whether every store has a stride of at most 1 along `along`.
  [[nodiscard]] bool stores_follow(term along) const {
    return std::ranges::all_of(accesses, [&](const access& each) {
      return !each.writes || stride_along(each.position, along) <= 1;
    });
  }

  static bool is_aligned(const access& each, term along, int width) {
    return linear(each.position).coefficient_of(along) == 1 &&
           linear(add_scaled(each.position, along, -1)).divisor() % width == 0;
  }

  /// Returns the cost of one term without its operands, in simple operations.
  static std::int64_t cost_of(term each) {
    return each->kind == term_kind::apply ? weight_of(each->op) : 1;
  }

  /// Bounds the number of distinct elements that an access touches.
  static std::int64_t footprint(const access& each) {
    std::int64_t points = 1;
    for (const term along : each.axes) {
      if ((each.position->levels & along->levels) != 0) points *= extent_of(along);
    }
    return std::min(points, each.position->high - each.position->low + 1);
  }

 private:
  [[nodiscard]] std::int64_t evaluations(term formula, const terms& axes) const {
    std::int64_t count = 1;
    for (const term each : axes) {
      const bool varies = (formula->levels & each->levels) != 0;
      count *= divide_up(extent_of(each), varies ? 1 : schedule_of(chosen_, each).unroll);
    }
    return count;
  }

  void visit(term formula, const terms& around) {
    if (formula->operands.empty()) return;
    // A term is hoisted out of the inner axes that it does not depend on.
    int depth = around.count();
    while (depth > 0 && (formula->levels & around[depth - 1]->levels) == 0) --depth;
    key_.clear();
    key_.push_back(formula->id);
    for (int a = 0; a < depth; ++a) key_.push_back(around[a]->id);
    if (seen_[key_]++ > 0) return;
    const bool same_axes = depth == around.count() && formula->kind != term_kind::reduce;
    terms changed = same_axes ? terms() : around.part(0, depth);
    if (formula->kind == term_kind::reduce) {
      changed.append(axes_of(formula));
      nests.push_back({changed, formula});
    }
    const terms& axes = same_axes ? around : changed;
    if (formula->kind == term_kind::scan) scans.include(formula);
    if (formula->kind == term_kind::load)
      accesses.push_back({static_cast<int>(formula->value), formula->operands[0], axes, false,
                          bytes_of(formula->type)});
    if (formula->type != element_type::index)
      operations += evaluations(formula, axes) * cost_of(formula);
    for (const term operand : formula->operands) visit(operand, axes);
  }

  schedule chosen_;
  key_map<int> seen_;
  lookup_key key_;  ///< kept for its memory
};

}  // namespace sinew::detail
