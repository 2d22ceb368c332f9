// In the tile schedule on a GPU, each thread keeps several outputs in registers, and the group
// shares their operands through local memory.
#pragma once

#include "sinew/schedule/reduce.hpp"
#include "sinew/schedule/tile_shape.hpp"

namespace sinew::detail {

class gpu_tiler {
 public:
  gpu_tiler(schedule_choice& choice, const tile_shape& shape, const nest_analysis& nests,
            const terms& grid, const schedule_target& target)
      : choice_(choice),
        shape_(shape),
        nests_(nests),
        grid_(grid),
        target_(target),
        reduction_axis_(shape.reduction_axes.back()) {}

  void run() {
    for (const term each : shape_.outer) {
      if (!shape_.reuses_loads(each) && !shape_.reuses_reduction(each)) continue;
      (extent_of(each) <= small_extent || shape_.reuses_reduction(each) ? register_axes_
                                                                        : thread_axes_)
          .push_back(each);
    }
    thread_axes_.sort_by([](term each) { return -extent_of(each); });
    thread_axes_.truncate(2);
    unroll_register_axes();
    choice_.of_inner(reduction_axis_) = {.axis = reduction_axis_, .max_chain = tuning::tile_chain};
    if (thread_axes_.count() == 2) {
      map_two_axes();
    } else {
      map_one_axis();
    }
    stage();
    finish_reductions(choice_.inner, nests_);
    // A tile is bound by arithmetic, of which a norm's other scales would be most.
    for (axis_schedule& each : choice_.inner) each.rescales_on_demand = true;
    choose_parts();
  }

 private:
  axis_schedule& plan_of(term each) {
    return grid_.contains(each) ? choice_.of_grid(each) : choice_.of_inner(each);
  }

  [[nodiscard]] int max_threads(int wanted) const {
    return power_of_two_below(std::min(wanted, target_.max_group_size));
  }

  /// A blocked sum keeps a second copy of its state.
  [[nodiscard]] int state_copies() const {
    return reducer(shape_.core).needs_blocked_sum() &&
                   extent_of(reduction_axis_) > 2 * tuning::tile_chain
               ? 2
               : 1;
  }

  /// Returns the reduction axis that several groups may split, or null.
  [[nodiscard]] term splittable() const {
    const bool nested = shape_.outer.count() > grid_.count();
    if (shape_.can_split &&
        (!nested || extent_of(reduction_axis_) >= extent_of(shape_.outer.back())))
      return reduction_axis_;
    return nested ? shape_.outer[grid_.count()] : term();
  }

  [[nodiscard]] bool leaves_units_idle() const {
    const term along = splittable();
    const std::int64_t parts =
        along ? extent_of(along) / (along == reduction_axis_
                                        ? tuning::min_part_iterations
                                        : schedule_of(choice_.inner, along).tile())
              : 1;
    return choice_.groups() * std::max<std::int64_t>(parts, 1) <
           std::int64_t{2} * target_.device.compute_units;
  }

  /// Short axes, and those whose points share a reduction, are unrolled within a thread.
  void unroll_register_axes() {
    for (int a = register_axes_.count() - 1; a >= 0; --a) {
      const std::int64_t extent = extent_of(register_axes_[a]);
      const std::int64_t room =
          std::max((thread_axes_.count() == 2 ? tuning::max_register_outputs / 4
                                              : tuning::max_register_outputs) /
                       copies_,
                   1);
      axis_schedule& plan = plan_of(register_axes_[a]);
      plan.unroll = balanced_part(extent, room);
      plan.literal_extent = false;
      plan.single_tile = grid_.contains(plan.axis);
      if (plan.unroll == extent) plan = unrolled(plan.axis);
      copies_ *= plan.unroll;
    }
  }

  /// Threads are mapped to the one long axis. Any threads left over split the reduction.
  void map_one_axis() {
    const int group = max_threads(tuning::tile_group);
    if (!thread_axes_.empty()) {
      axis_schedule& plan = plan_of(thread_axes_[0]);
      const std::int64_t registers =
          shape_.invariant_registers(plan.axis) +
          std::int64_t{copies_} *
              (shape_.state_registers * state_copies() + shape_.outer_state_registers);
      const bool own_operands = shape_.load_mask(plan.axis) != 0;
      plan.unroll = power_of_two_below(std::min<std::int64_t>(
          tuning::max_line_registers / registers, shape_.is_top_k ? 1
                                                  : own_operands  ? 2
                                                                  : tuning::max_tile_unroll));
      for (;; plan.unroll /= 2) {
        plan.threads =
            std::min(group, power_of_two_above(divide_up(extent_of(plan.axis), plan.unroll)));
        if (plan.unroll == 1 ||
            (!leaves_units_idle() && (shape_.can_split || plan.threads == group)))
          break;
      }
      choice_.group_size = plan.threads;
    }
    if (!shape_.can_split || choice_.group_size == group) return;
    axis_schedule& reduced = choice_.of_inner(reduction_axis_);
    reduced.threads = std::min(group / choice_.group_size,
                               power_of_two_below(extent_of(reduction_axis_) / small_extent));
    if (shape_.is_top_k) reduced.threads = std::min(reduced.threads, tuning::max_top_k_threads);
    reduced.peel = reduced.threads > 1;
    choice_.group_size *= reduced.threads;
    if (!thread_axes_.empty()) plan_of(thread_axes_[0]).thread_stride = reduced.threads;
  }

  /// Each thread takes a patch of two axes, and reads a few adjacent elements of each at a time.
  void map_two_axes() {
    // Adjacent threads are mapped to a reduced axis, which then merges within a warp, or else to
    // the axis on which stores are contiguous.
    term fast = nests_.fastest(thread_axes_);
    for (const access& each : nests_.accesses) {
      for (const term along : each.writes ? thread_axes_ : terms()) {
        if (each.axes.contains(along) && stride_along(each.position, along) == 1) fast = along;
      }
    }
    for (const term each : thread_axes_) fast = grid_.contains(each) ? fast : each;
    // Adding an entry invalidates references, so both are added first.
    for (const term each : thread_axes_) plan_of(each);
    axis_schedule& across = plan_of(fast);
    axis_schedule& down = plan_of(thread_axes_[0] == fast ? thread_axes_[1] : thread_axes_[0]);
    const int group = max_threads(tuning::tile_group);
    if (!halve_short_side(across, down, group)) fill_patch(across, down, group);
    down.thread_stride = across.threads;
    choice_.group_size = across.threads * down.threads;
    for (axis_schedule* each : {&across, &down})
      each->run_length = std::min(each->unroll, tuning::gpu_vector);
  }

  /// Chooses the largest patch that fits the registers and leaves work for every compute unit.
  void fill_patch(axis_schedule& across, axis_schedule& down, int group) {
    across.unroll = down.unroll = tuning::max_tile_unroll;
    const auto registers = [&] {
      return down.unroll * (across.unroll * shape_.state_registers * state_copies() +
                            copies_ * shape_.outer_state_registers);
    };
    // Adjacent threads read the same operands for `down`, so that side stays longer, unless its
    // outer states are what fills the registers.
    const auto shrink = [&] {
      const bool crowded = registers() > across.unroll * down.unroll * 2 * shape_.state_registers;
      const bool cuts_down = down.unroll > 1 && (crowded || down.unroll > across.unroll);
      (cuts_down ? down : across).unroll /= 2;
    };
    while (registers() > tuning::max_patch_registers && down.unroll * across.unroll > 1) shrink();
    for (;; shrink()) {
      assign_threads(across, down, group);
      if (down.unroll * across.unroll <= 4 || !leaves_units_idle()) break;
    }

    // Half a warp costs as much as a whole one, so the largest patch is halved to fill it.
    const int threads = across.threads * down.threads;
    if (threads > warp && threads % warp == warp / 2 && 2 * threads <= target_.max_group_size &&
        std::min(across.unroll, down.unroll) == tuning::max_tile_unroll) {
      axis_schedule& many = across.threads > down.threads ? across : down;
      many.threads *= 2;
      many.unroll /= 2;
    }
  }

  /// Splits the short side of a long product between two threads. Every warp is then full, and its
  /// reads of local memory pair up. Each thread's stores are far apart, which only a long sum
  /// amortises. If this returns false, the caller must overwrite both schedules.
  bool halve_short_side(axis_schedule& across, axis_schedule& down, int group) {
    const std::int64_t half =
        divide_up(extent_of(across.axis), 2 * tuning::gpu_vector) * tuning::gpu_vector;
    if (shape_.state_registers > 1 || !shape_.can_split || group < tuning::tile_group ||
        copies_ > 1 || half > tuning::max_half_side ||
        extent_of(reduction_axis_) < tuning::long_product)
      return false;
    across.threads = down.unroll = 2;
    across.unroll = static_cast<int>(half);
    down.threads = group / 2;
    return extent_of(down.axis) >= down.tile() && !leaves_units_idle();
  }

  /// Arranges the threads in a square, unless a few threads cover one side with little waste.
  void assign_threads(axis_schedule& across, axis_schedule& down, int group) const {
    const auto needed = [](const axis_schedule& each) {
      return divide_up(extent_of(each.axis), each.unroll);
    };
    const int side = std::min(group, tuning::tile_side);
    if (shape_.is_top_k && !grid_.contains(across.axis)) {
      across.threads = 1;
      down.threads = std::min(std::max(group / 2, 1), power_of_two_above(needed(down)));
    } else if (axis_schedule& few = needed(down) < needed(across) ? down : across;
               needed(few) < side && group >= tuning::tile_group &&
               (&few == &down || grid_.contains(few.axis))) {
      axis_schedule& many = &few == &down ? across : down;
      few.threads = static_cast<int>(needed(few));
      many.threads =
          std::min(power_of_two_below(group / few.threads), power_of_two_above(needed(many)));
    } else {
      across.threads = std::min(side, power_of_two_above(needed(across)));
      down.threads = std::min(group / across.threads, power_of_two_above(needed(down)));
    }
  }

  /// Stages the operands that threads share, and those whose reads would otherwise not coalesce.
  void stage() {
    const auto missed = [&](term each) {
      return std::ranges::any_of(thread_axes_,
                                 [&](term along) { return !varies_with(each, along); });
    };
    const bool splits_reduction = choice_.of_inner(reduction_axis_).threads > 1;
    const terms sources = shape_.operands([&](term each) {
      if (elements_per_iteration(each) > tuning::max_staged_bytes / 8) return false;
      return missed(each) || (!splits_reduction && each->kind == term_kind::load &&
                              fastest_in(each) == reduction_axis_);
    });
    // If only the reduction axis is staged, each thread copies too little to use vectors.
    const bool plenty =
        thread_axes_.count() == 2 ||
        shape_.load_mask(thread_axes_.empty() ? reduction_axis_ : thread_axes_[0]) != 0;
    list<staging> staged;
    std::int64_t bytes = 1;
    for (const term each : sources) {
      const term along = fastest_in(each);
      const bool aligned = loads_aligned_vectors(each, along, tuning::gpu_vector);
      staged.push_back({each, along, aligned && plenty ? tuning::gpu_vector : 1,
                        along == reduction_axis_ ? tuning::threads_per_row : 0});
      bytes += (elements_per_iteration(each) + 3) * bytes_of(each->type);
    }
    axis_schedule& reduced = choice_.of_inner(reduction_axis_);
    reduced.staged = staged;
    if (!staged.empty() && !target_.device.is_cpu)
      reduced.pragma_unroll = tuning::tile_pragma_unroll;
    reduced.staged_iterations =
        std::min({power_of_two_below(std::min<std::int64_t>(tuning::max_staged_bytes,
                                                            target_.device.local_memory_bytes / 2) /
                                     bytes / reduced.threads),
                  power_of_two_above(reduced.tiles()),
                  std::max(2 * choice_.group_size / reduced.threads, 4)});
  }

  std::int64_t elements_per_iteration(term source) {
    std::int64_t elements = 1;
    for (const term each : free_axes(source)) {
      if (each != reduction_axis_)
        elements *= shape_.outer.contains(each) ? plan_of(each).tile() : extent_of(each);
    }
    return elements;
  }

  /// Returns the tiled axis along which the loads of `source` are closest to contiguous. An outer
  /// axis wins a tie.
  term fastest_in(term source) {
    terms axes = free_axes(source);
    axes.erase_if([&](term each) {
      return !shape_.outer.contains(each) || plan_of(each).literal_extent ||
             plan_of(each).tile() == 1;
    });
    axes.insert(0, reduction_axis_);
    return closest_to_contiguous(source, axes);
  }

  /// Aims at many more groups than compute units, so that the last wave is a small share.
  void choose_parts() {
    const term along = splittable();
    if (!along) return;
    axis_schedule& plan = choice_.of_inner(along);
    const bool is_innermost = along == reduction_axis_;
    const std::int64_t wanted = std::int64_t{target_.device.compute_units} *
                                (shape_.is_top_k ? tuning::top_k_waves : tuning::tile_waves);
    const std::int64_t state_bytes =
        points_of(grid_) * 4 *
        std::max(shape_.state_registers, is_innermost ? 0 : shape_.outer_state_registers);
    // Shorter parts are better than idle units.
    const bool scarce = choice_.groups() * plan.tiles() <
                        target_.device.compute_units * tuning::min_part_iterations;
    const std::int64_t least = scarce ? tuning::min_scarce_iterations : tuning::min_part_iterations;
    if (scarce && is_innermost) plan.staged_iterations = std::min(plan.staged_iterations, least);
    const std::int64_t min_iterations = std::max(least, plan.staged_iterations);
    const std::int64_t limit = is_innermost ? plan.tiles() / min_iterations : plan.tiles();
    choice_.parts = std::max<std::int64_t>(
        std::min({wanted / choice_.groups(), limit, tuning::max_state_bytes / state_bytes}), 1);
  }

  schedule_choice& choice_;
  const tile_shape& shape_;
  const nest_analysis& nests_;
  const terms& grid_;
  const schedule_target& target_;
  term reduction_axis_;
  terms register_axes_;  ///< the outer axes that are only unrolled
  terms thread_axes_;    ///< the outer axes that are mapped to threads, longest first
  int copies_ = 1;       ///< the copies of the formula that `register_axes_` make
};

}  // namespace sinew::detail
