// The tile schedule on a CPU keeps a block of outputs in registers. It vectorises one axis and
// unrolls the others, so that each loaded operand is used several times.
#pragma once

#include "sinew/schedule/reduce.hpp"
#include "sinew/schedule/tile_shape.hpp"

namespace sinew::detail {

class cpu_tiler {
 public:
  cpu_tiler(const tile_shape& shape, const terms& grid) : shape_(shape), grid_(grid) {
    terms candidates = shape.outer;
    if (shape.can_split) candidates.push_back(shape.reduction_axes.back());
    double least = 0;
    for (const term each : candidates) {
      if (extent_of(each) < tuning::cpu_vector / 2 || (shape.is_top_k && !grid.contains(each)))
        continue;
      const double cost = cost_of_vectors(each);
      if (!vector_axis_ || cost < least) vector_axis_ = each, least = cost;
    }
  }

  [[nodiscard]] bool applies() const { return static_cast<bool>(vector_axis_); }

  [[nodiscard]] term vector_axis() const { return vector_axis_; }

  /// Returns the operands that should be packed: those that are not contiguous along `vector_axis`,
  /// and those of which many rows of outputs read a narrow strip.
  [[nodiscard]] terms operands_to_pack() const {
    terms found = scattered(vector_axis_);
    const bool strips = !shape_.reduction_axes.contains(vector_axis_) &&
                        extent_of(vector_axis_) > tuning::min_packed_row &&
                        points_of(shape_.reduction_axes) >= tuning::tile_chain;
    const std::int64_t points = points_of(shape_.outer) * points_of(shape_.reduction_axes);
    for (const term each : strips ? vector_operands(vector_axis_) : terms()) {
      if (points >= tuning::min_packed_reuse * points_of(free_axes(each))) found.include(each);
    }
    found.erase_if([&](term each) { return !packable(each); });
    return found;
  }

  void schedule(schedule_choice& choice, const nest_analysis& nests,
                const schedule_target& target) const {
    const auto plan_of = [&](term each) -> axis_schedule& {
      return grid_.contains(each) ? choice.of_grid(each) : choice.of_inner(each);
    };
    std::int64_t inside = 1;
    for (int a = shape_.reduction_axes.count() - 1; a >= 0; --a) {
      const term each = shape_.reduction_axes[a];
      axis_schedule& plan =
          choice.of_inner(each) = {.axis = each, .literal_extent = extent_of(each) <= small_extent};
      if (plan.literal_extent && inside == 1 && each != vector_axis_) plan = unrolled(each);
      plan.max_chain = std::max<std::int64_t>(tuning::tile_chain / inside, 1);
      inside *= extent_of(each);
    }

    const bool along_reduction = shape_.reduction_axes.contains(vector_axis_);
    const bool two_sided = !along_reduction && shape_.load_mask(vector_axis_) != 0;
    const int registers = target.device.vector_registers * 3 / 4;
    // A long reduction down long rows maps to a few cache sets, so its loads hit the next level.
    // Each loaded vector must then be reused for more rows of the other operand.
    const bool far = extent_of(vector_axis_) >= 8 * tuning::cpu_vector &&
                     points_of(shape_.reduction_axes) >= tuning::tile_chain;
    const int max_vectors = std::min(
        tuning::cpu_unroll, std::max(target.device.vector_registers / (two_sided && far ? 8 : 4) /
                                         (two_sided ? shape_.state_registers : 1),
                                     1));
    int room = std::max(
        registers / shape_.state_registers /
            (two_sided ? balanced_part(divide_up(extent_of(vector_axis_), tuning::cpu_vector),
                                       max_vectors)
                       : 1),
        1);
    int copies = 1;
    for (int a = shape_.outer.count() - 1; a >= 0; --a) {
      const term each = shape_.outer[a];
      if (each == vector_axis_) continue;
      const bool serves = along_reduction ? shape_.reuses_loads(each)
                          : two_sided
                              ? (shape_.load_mask(vector_axis_) & ~shape_.load_mask(each)) != 0
                              : extent_of(each) <= small_extent;
      if (!serves && !shape_.reuses_reduction(each)) continue;
      axis_schedule& plan = plan_of(each);
      // Where both sides' operands are vectors, a square block loads the fewest.
      const bool square =
          along_reduction && copies == 1 && std::ranges::any_of(shape_.outer, [&](term other) {
            return shape_.reuses_loads(other) && shape_.load_mask(other) != shape_.load_mask(each);
          });
      const bool shares_sums = shape_.reuses_reduction(each) && !varies_with(shape_.core, each);
      plan.unroll = balanced_part(extent_of(each), shares_sums ? tuning::max_register_outputs
                                                   : square    ? std::min(room, max_vectors)
                                                               : room);
      plan.literal_extent = plan.single_tile = false;
      if (plan.unroll == extent_of(each)) plan = unrolled(each);
      room = std::max(room / plan.unroll, 1);
      copies *= plan.unroll;
    }

    axis_schedule& wide = plan_of(vector_axis_);
    wide.literal_extent = wide.single_tile = false;
    wide.vector = std::min(tuning::cpu_vector, power_of_two_below(extent_of(vector_axis_)));
    const std::int64_t each =
        shape_.invariant_registers(vector_axis_) + std::int64_t{copies} * shape_.state_registers;
    wide.unroll =
        along_reduction
            ? 1
            : balanced_part(divide_up(extent_of(vector_axis_), wide.vector),
                            two_sided ? max_vectors
                                      : std::clamp<std::int64_t>(registers / each, 1, max_vectors));
    wide.peel = along_reduction;
    // The vectorised axis goes outermost, so that its operands stay in the cache while the other
    // axes iterate.
    if (two_sided)
      choice.grid.sort_by([&](const axis_schedule& plan) { return plan.axis != vector_axis_; });
    chunk_for_cpu(choice, nests.operations, target);
    finish_reductions(choice.inner, nests);
    if (shape_.can_split || shape_.outer.count() > grid_.count())
      choice.parts = parts_for_cpu(choice, nests.heaviest().points(), target);
    if (shape_.can_split && two_sided) {
      // A part's strip of the vector operand stays in the cache, while the other axes iterate.
      const std::int64_t strip = points_of(shape_.reduction_axes) * plan_of(vector_axis_).tile() *
                                 bytes_of(shape_.core->type);
      const std::int64_t max_parts =
          tuning::max_state_bytes / bytes_of(shape_.core->type) / points_of(grid_);
      choice.parts =
          std::max(choice.parts, std::min(divide_up(strip, tuning::max_strip_bytes), max_parts));
    }
  }

 private:
  /// Returns the operands that vary with `along`.
  [[nodiscard]] terms vector_operands(term along) const {
    return shape_.operands([&](term each) {
      const auto misses = [&](term other) { return other != along && !varies_with(each, other); };
      return varies_with(each, along) &&
             (each->kind == term_kind::load || std::ranges::any_of(shape_.outer, misses));
    });
  }

  /// Returns those of them that are not contiguous along it. What is loaded before the loop may lie
  /// anywhere.
  [[nodiscard]] terms scattered(term along) const {
    terms found = vector_operands(along);
    found.erase_if([&](term each) {
      return std::ranges::all_of(loads_under({each}), [&](term load) {
        return !varies_with(load, along) || !shape_.loads.contains(load) ||
               linear(load->operands[0]).coefficient_of(along) == 1;
      });
    });
    return found;
  }

  /// Windows are not packed, because the copy would be many times larger than their source.
  static bool packable(term source) {
    std::int64_t elements = 0;
    for (const term each : loads_under({source}))
      elements += nest_analysis::footprint({0, each->operands[0], free_axes(each)});
    return points_of(free_axes(source)) <= 2 * elements;
  }

  /// Estimates the vector operations if `along` is vectorised: the formula, the gathers, and the
  /// horizontal reductions.
  [[nodiscard]] double cost_of_vectors(term along) const {
    const std::int64_t width = std::min(tuning::cpu_vector, power_of_two_below(extent_of(along)));
    const auto iterations = static_cast<double>(points_of(shape_.reduction_axes));
    const double points = static_cast<double>(points_of(shape_.outer)) * iterations;
    const double vectors = static_cast<double>(divide_up(extent_of(along), width)) /
                           static_cast<double>(extent_of(along));
    double cost = points * vectors * (shape_.reuses_reduction(along) ? 8 : 1);
    for (const term each : scattered(along))
      cost += packable(each) ? 4 * static_cast<double>(points_of(free_axes(each))) : points;
    if (!grid_.contains(along)) cost += 16 * static_cast<double>(points_of(grid_));
    return cost;
  }

  const tile_shape& shape_;
  const terms& grid_;
  term vector_axis_;  ///< null if no axis can be vectorised
};

}  // namespace sinew::detail
