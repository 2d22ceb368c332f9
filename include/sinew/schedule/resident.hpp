// In the resident schedule, one group runs a sequence of phases. On a CPU, the group is one thread.
#pragma once

#include "sinew/kernel/steps.hpp"
#include "sinew/schedule/reduce.hpp"

namespace sinew::detail {

/// Literal extents allow arrays to stay in registers, but each new extent needs a new build.
enum class extent_mode : std::uint8_t { arguments, literals };

class resident_scheduler {
 public:
  resident_scheduler(kernel_steps& steps, extent_mode extents, const schedule_target& target)
      : literal_extents_(extents == extent_mode::literals), gpu_(target.device.gpu_schedules) {
    list<nest> all;
    for_each_phase(steps, [&](const phase& work) { all.append(nest_analysis(work, {}).nests); });
    if (all.empty()) return;
    const nest heaviest = *std::ranges::max_element(all, {}, &nest::points);
    std::int64_t longest = 1;
    for (const term each : heaviest.axes) longest = std::max(longest, extent_of(each));
    if (heaviest.points() > max_single_thread)
      min_parallel_extent_ = std::min(min_parallel_extent_, longest);
    if (!gpu_) min_parallel_extent_ = tuning::cpu_vector;
    std::int64_t max_parallel = 1;
    for (const nest& each : all) {
      if (const term first = parallel_axis(each.axes))
        max_parallel = std::max(max_parallel, extent_of(first));
    }
    if (gpu_ && max_parallel > 1) {
      const term main = parallel_axis(heaviest.axes);
      threads_ = literal_extents_ ? threads_for(main ? extent_of(main) : max_parallel,
                                                main ? heaviest.points() / extent_of(main) : 1)
                                  : target.group_size;
      threads_ = std::min(threads_, power_of_two_below(target.max_group_size));
    }
  }

  /// Whether the threads would take a reduced axis of `work`, and merge for each of many outputs.
  static bool merges_often(const nest& work) {
    if (!work.reduce || work.points() <= max_single_thread) return false;
    const terms outer = work.axes.part(0, work.axes.count() - work.reduce->how.axes);
    std::int64_t parallel = 1;
    for (const term each : work.axes)
      parallel = std::max(parallel, std::min(extent_of(each), small_extent + 1));
    return points_of(outer) > small_extent &&
           std::ranges::none_of(outer, [&](term each) { return extent_of(each) >= parallel; });
  }

  /// Takes about `wanted` threads, which share even the short rows of a matrix.
  void spread_over(std::int64_t wanted, const schedule_target& target) {
    threads_ = std::min({std::max(power_of_two_below(wanted), warp), max_threads,
                         power_of_two_below(target.max_group_size)});
    min_parallel_extent_ = std::min(min_parallel_extent_, small_extent / 2);
  }

  [[nodiscard]] int threads() const { return threads_; }

  /// Returns the axis of a nest that is mapped to threads or vectorised, or null.
  [[nodiscard]] term parallel_axis(const terms& axes) const {
    for (const term each : axes) {
      if (extent_of(each) >= min_parallel_extent_) return each;
    }
    return {};
  }

  void operator()(phase& work) const {
    const nest_analysis analysis(work, {});
    work.inner.clear();
    terms parallel;
    for (const nest& each : analysis.nests) {
      const term first = parallel_axis(each.axes);
      if (first && !parallel.contains(first)) {
        parallel.push_back(first);
        work.inner.push_back(parallel_schedule(first, is_top_k(analysis, first)));
      }
    }
    terms refused;
    terms wanted;
    for (const nest& each : analysis.nests) {
      std::int64_t copies = 1;
      for (int a = each.axes.count() - 1; a >= 0; --a) {
        const term axis = each.axes[a];
        const axis_schedule plan = schedule_of(work.inner, axis);
        const bool loops =
            parallel.contains(axis)
                ? !plan.single_tile || axis != parallel_axis(each.axes)
                : extent_of(axis) > (literal_extents_ && gpu_ ? max_unrolled_extent : small_extent);
        copies = std::min(copies * (parallel.contains(axis) ? plan.unroll : extent_of(axis)),
                          max_copies + 1);
        if (loops || is_top_k(analysis, axis)) copies = max_copies + 1;
        if (!parallel.contains(axis))
          (copies <= (gpu_ && literal_extents_ ? max_copies : tuning::max_unrolled) ? wanted
                                                                                    : refused)
              .include(axis);
      }
    }
    for (const term axis : wanted) {
      if (!refused.contains(axis)) work.inner.push_back(unrolled(axis));
    }
    for (const term axis : refused) {
      work.inner.push_back({.axis = axis, .literal_extent = literal_extents_});
      if (!gpu_) work.inner.back().max_chain = 2 * tuning::sum_block;
    }
    finish_reductions(work.inner, analysis);
  }

 private:
  /// If no axis is long, a single thread runs a nest of up to this many points.
  static constexpr std::int64_t max_single_thread = 256;
  static constexpr std::int64_t max_unrolled_extent = 64;
  static constexpr std::int64_t max_copies = 160;
  static constexpr std::int64_t max_slots = 16;
  static constexpr int max_threads = 512;
  /// With more elements, and a value computed from each, a thread spills its 255 registers.
  static constexpr std::int64_t max_thread_elements = 96;

  static bool is_top_k(const nest_analysis& analysis, term axis) {
    return std::ranges::any_of(analysis.nests, [&](const nest& each) {
      return each.reduce && reducer(each.reduce).is_top_k() && axes_of(each.reduce).contains(axis);
    });
  }

  /// Four warps fill a multiprocessor's four schedulers, and more only repeat the scalar work. So a
  /// group is larger only if each thread's share would not fit its registers.
  static int threads_for(std::int64_t extent, std::int64_t each) {
    int threads = std::clamp(power_of_two_above(extent), warp, 4 * warp);
    const auto too_much = [&] {
      const std::int64_t slots = divide_up(extent, threads);
      return slots > 1 && (slots > max_slots / 2 || slots * each > max_thread_elements);
    };
    while (threads < max_threads && too_much()) threads *= 2;
    return threads;
  }

  [[nodiscard]] axis_schedule parallel_schedule(term axis, bool top_k) const {
    axis_schedule plan{.axis = axis, .literal_extent = literal_extents_};
    if (!gpu_) {
      plan.vector = top_k ? 1 : tuning::cpu_vector;
      plan.peel = literal_extents_;
      return plan;
    }
    plan.threads = threads_;
    const std::int64_t slots = divide_up(extent_of(axis), threads_);
    plan.single_tile = literal_extents_ && slots <= max_slots;
    if (plan.single_tile) plan.unroll = static_cast<int>(slots);
    return plan;
  }

  bool literal_extents_;
  bool gpu_;
  std::int64_t min_parallel_extent_ =
      small_extent + 1;  ///< axes at least this long run in parallel
  int threads_ = 1;
};

}  // namespace sinew::detail
