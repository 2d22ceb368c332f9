// The tile schedule on a CPU keeps a block of outputs in registers. It vectorises one axis and
// unrolls the others, so that each loaded operand is used several times.
#pragma once

#include "sinew/schedule/reduce.hpp"
#include "sinew/schedule/tile_shape.hpp"

namespace sinew::detail {

/// Finds a product whose sum is short, but whose other two axes are long. It is all that `work`
/// reduces.
inline std::optional<tile_shape> short_product_in(const phase& work, const terms& grid) {
  std::optional<tile_shape> shape = tile_shape::find(work, grid, tuning::max_untiled_terms);
  if (!shape || shape->outer != grid || shape->is_top_k ||
      all_under(work.roots(), term_kind::reduce).count() > 1)
    return {};
  const term last = grid.back();
  const bool shares_vectors = std::ranges::any_of(grid, [&](term other) {
    return std::min(extent_of(other), extent_of(last)) >= small_extent &&
           (shape->load_mask(last) & ~shape->load_mask(other)) != 0 &&
           (shape->load_mask(other) & ~shape->load_mask(last)) != 0;
  });
  // The sum keeps its plain order.
  shape->can_split = false;
  return shares_vectors ? shape : std::nullopt;
}

class cpu_tiler {
 public:
  cpu_tiler(const tile_shape& shape, const terms& grid, const phase& work)
      : shape_(shape),
        grid_(grid),
        lanes_(bytes_of(shape.core->type) == 8 ? tuning::cpu_vector / 2 : tuning::cpu_vector) {
    terms candidates = shape.outer;
    if (shape.can_split) candidates.push_back(shape.reduction_axes.back());
    double least = 0;
    for (const term each : candidates) {
      if (extent_of(each) < tuning::cpu_vector / 2 || (shape.is_top_k && !grid.contains(each)))
        continue;
      const double cost = cost_of_vectors(each, work);
      if (!vector_axis_ || cost < least) vector_axis_ = each, least = cost;
    }
  }

  [[nodiscard]] bool applies() const { return static_cast<bool>(vector_axis_); }

  [[nodiscard]] term vector_axis() const { return vector_axis_; }

  /// Returns the operands that should be packed: those that are not contiguous along `vector_axis`,
  /// and those of which many rows of outputs read a narrow strip.
  [[nodiscard]] terms operands_to_pack() const {
    terms found = scattered(vector_axis_);
    const std::int64_t points = points_of(shape_.outer) * points_of(shape_.reduction_axes);
    for (const term each : reads_strips() ? vector_operands(vector_axis_) : terms()) {
      if (points >= tuning::min_packed_reuse * points_of(free_axes(each))) found.include(each);
    }
    found.erase_if([&](term each) { return !packable(each); });
    return found;
  }

  /// Returns the scalar operands that should be computed first. Each of their operations would take
  /// the place of a vector's, in every tile along `vector_axis`.
  [[nodiscard]] terms scalars_to_store() const {
    terms found = shape_.operands([&](term each) { return !varies_with(each, vector_axis_); });
    const std::int64_t points = points_of(shape_.outer) * points_of(shape_.reduction_axes);
    found.erase_if([&](term each) {
      return each->kind == term_kind::load || !is_two_sided() || !packable(each) ||
             points < tuning::min_packed_reuse * points_of(free_axes(each));
    });
    return found;
  }

  void schedule(schedule_choice& choice, const nest_analysis& nests,
                const schedule_target& target) const {
    schedule_reduction(choice);
    fill_registers(choice, target.device.vector_registers);
    std::int64_t strips = 1;
    if (is_two_sided() && operand_bytes(true) > tuning::max_block_bytes) {
      strips = block_for_cache(choice, nests, target);
    } else {
      chunk_for_cpu(choice, nests.operations, target);
    }
    finish_reductions(choice.inner, nests);
    // A tile is bound by arithmetic, of which a norm's other scales would be most.
    for (axis_schedule& each : choice.inner) each.rescales_on_demand = true;
    if (shape_.can_split || shape_.outer.count() > grid_.count())
      choice.parts = std::max(strips, parts_for_cpu(choice, nests.heaviest().points(), target));
  }

 private:
  [[nodiscard]] bool along_reduction() const {
    return shape_.reduction_axes.contains(vector_axis_);
  }

  /// Whether the loop loads vectors along an outer axis, as well as the scalars that they meet.
  [[nodiscard]] bool is_two_sided() const {
    return !along_reduction() && shape_.load_mask(vector_axis_) != 0;
  }

  /// Whether the loop goes down long rows. Unless they are packed, such a strip maps to few cache
  /// sets.
  [[nodiscard]] bool reads_strips() const {
    return !along_reduction() && extent_of(vector_axis_) > tuning::min_packed_row &&
           points_of(shape_.reduction_axes) >= small_extent;
  }

  axis_schedule& plan_of(schedule_choice& choice, term axis) const {
    return grid_.contains(axis) ? choice.of_grid(axis) : choice.of_inner(axis);
  }

  void schedule_reduction(schedule_choice& choice) const {
    std::int64_t inside = 1;
    for (int a = shape_.reduction_axes.count() - 1; a >= 0; --a) {
      const term each = shape_.reduction_axes[a];
      axis_schedule& plan =
          choice.of_inner(each) = {.axis = each, .literal_extent = extent_of(each) <= small_extent};
      // Unrolled, a whole product's vectors would be loaded first, and push its sums out of the
      // registers.
      const bool is_whole_product = is_two_sided() && shape_.reduction_axes.count() == 1;
      if (plan.literal_extent && inside == 1 && each != vector_axis_ && !is_whole_product)
        plan = unrolled(each);
      plan.max_chain = std::max<std::int64_t>(tuning::tile_chain / inside, 1);
      inside *= extent_of(each);
    }
  }

  /// Chooses the block of outputs, which takes up to three quarters of the registers.
  void fill_registers(schedule_choice& choice, int all_registers) const {
    const bool two_sided = is_two_sided();
    // The compiler loads the operands of all unrolled taps ahead, so those leave more registers.
    const bool has_taps = two_sided && shape_.reduction_axes.count() > 1;
    const int registers = std::min(all_registers * 3 / 4, has_taps    ? tuning::max_crowded_sums
                                                          : two_sided ? tuning::max_product_sums
                                                                      : all_registers);
    const int width = std::min(lanes_, power_of_two_below(extent_of(vector_axis_)));
    const std::int64_t vectors = divide_up(extent_of(vector_axis_), width);
    const bool is_norm = shape_.core->how.kind == reducer_kind::norm;
    const int state =
        is_norm ? 1 : std::max(shape_.state_registers * lanes_ / tuning::cpu_vector, 1);
    // A product also needs registers for its vectors and for a scalar.
    const int max_vectors = std::clamp(two_sided ? all_registers / 8 / state : all_registers / 4, 1,
                                       tuning::cpu_unroll / (has_taps ? 2 : 1));
    int room =
        std::max(registers / state / (two_sided ? balanced_part(vectors, max_vectors) : 1), 1);
    int copies = 1;
    for (int a = shape_.outer.count() - 1; a >= 0; --a) {
      const term each = shape_.outer[a];
      if (each == vector_axis_) continue;
      const bool serves = along_reduction() ? shape_.reuses_loads(each)
                          : two_sided       ? !moves_vectors(each)
                                            : extent_of(each) <= small_extent;
      if (!serves && !shape_.reuses_reduction(each)) continue;
      axis_schedule& plan = plan_of(choice, each);
      // Where both sides' operands are vectors, a square block loads the fewest.
      const bool square =
          along_reduction() && copies == 1 && std::ranges::any_of(shape_.outer, [&](term other) {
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

    axis_schedule& wide = plan_of(choice, vector_axis_);
    wide.literal_extent = wide.single_tile = false;
    wide.vector = width;
    const std::int64_t each =
        shape_.invariant_registers(vector_axis_) * lanes_ / tuning::cpu_vector +
        std::int64_t{copies} * state;
    wide.unroll = along_reduction()
                      ? 1
                      : balanced_part(vectors, two_sided ? max_vectors
                                                         : std::clamp<std::int64_t>(
                                                               registers / each, 1, max_vectors));
    wide.peel = along_reduction();
  }

  /// Whether each point on `along` has vectors of its own, which no other shares.
  [[nodiscard]] bool moves_vectors(term along) const {
    return (shape_.load_mask(vector_axis_) & ~shape_.load_mask(along)) == 0;
  }

  /// Returns the bytes of the operands that are loaded as vectors, or else as scalars, for one
  /// point of the axes that both vary with.
  [[nodiscard]] std::int64_t operand_bytes(bool as_vectors) const {
    std::int64_t bytes = 0;
    for (const term each : shape_.loads) {
      if (varies_with(each, vector_axis_) != as_vectors) continue;
      terms axes = free_axes(each);
      axes.erase_if([&](term a) { return grid_.contains(a) && !shape_.reuses_loads(a); });
      bytes += nest_analysis::footprint({0, each->operands[0], axes}) * bytes_of(each->type);
    }
    return bytes;
  }

  /// Vectors that do not fit the cache are read a strip at a time, by a block of the scalars' rows
  /// that does. Returns the parts into which the reduction must be split for a strip to fit.
  std::int64_t block_for_cache(schedule_choice& choice, const nest_analysis& nests,
                               const schedule_target& target) const {
    const int bytes = bytes_of(shape_.core->type);
    const std::int64_t strip =
        points_of(shape_.reduction_axes) * plan_of(choice, vector_axis_).tile() * bytes;
    const std::int64_t max_strip = reads_strips() && operands_to_pack().empty()
                                       ? tuning::max_unpacked_strip_bytes
                                       : tuning::max_block_bytes;
    const std::int64_t max_parts = tuning::max_state_bytes / bytes / points_of(grid_);
    // If outputs are few, a part can hold both whole operands and still pay for its states.
    const std::int64_t whole =
        divide_up(operand_bytes(true) + operand_bytes(false), tuning::max_block_bytes);
    const std::int64_t wanted =
        whole * tuning::min_part_iterations <= points_of(shape_.reduction_axes)
            ? whole
            : divide_up(strip, max_strip);
    const std::int64_t parts =
        shape_.can_split ? std::max<std::int64_t>(std::min(wanted, max_parts), 1) : 1;
    choice.grid.sort_by([&](const axis_schedule& plan) { return !moves_vectors(plan.axis); });
    const auto rows = std::ranges::find_if(choice.grid, [&](const axis_schedule& plan) {
      return !moves_vectors(plan.axis) && !plan.literal_extent;
    });
    const std::int64_t blocks =
        rows == choice.grid.end()
            ? 1
            : std::min(divide_up(operand_bytes(false) / parts + 1, tuning::max_block_bytes),
                       divide_up(rows->tiles(), tuning::min_block_tiles));
    chunk_for_cpu(choice, nests.operations, target, blocks * parts);
    if (blocks > 1) split_into_chunks(*rows, blocks * rows->groups());
    return parts;
  }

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

  /// Estimates the vector operations if `along` is vectorised: the formula, the gathers, the
  /// scattered stores, and the horizontal reductions.
  [[nodiscard]] double cost_of_vectors(term along, const phase& work) const {
    const std::int64_t width = std::min(lanes_, power_of_two_below(extent_of(along)));
    const auto iterations = static_cast<double>(points_of(shape_.reduction_axes));
    const double points = static_cast<double>(points_of(shape_.outer)) * iterations;
    const double vectors = static_cast<double>(divide_up(extent_of(along), width)) /
                           static_cast<double>(extent_of(along));
    double cost = points * vectors * (shape_.reuses_reduction(along) ? 8 : 1);
    for (const term each : scattered(along))
      cost += packable(each) ? 4 * static_cast<double>(points_of(free_axes(each))) : points;
    const auto outputs = static_cast<double>(points_of(grid_));
    if (!grid_.contains(along)) cost += 16 * outputs;
    for (const store& each : work.stores)
      cost += stride_along(each.position, along) > 1 ? 2 * outputs : 0;
    // Along the reduction both operands are vectors, and a block of outputs loads half as much
    // again.
    if (shape_.reduction_axes.contains(along)) cost += points * vectors / 2;
    return cost;
  }

  const tile_shape& shape_;
  const terms& grid_;
  int lanes_;         ///< of a vector of 64 bytes
  term vector_axis_;  ///< null if no axis can be vectorised
};

}  // namespace sinew::detail
