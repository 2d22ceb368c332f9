// The input and the output of every scheduler, and the decisions that several of them share.
#pragma once

#include <bit>

#include "sinew/base/device_traits.hpp"
#include "sinew/schedule/nest.hpp"
#include "sinew/schedule/tuning.hpp"

namespace sinew::detail {

/// The device that a kernel is scheduled for, and the limits that the planner adds for that kernel.
struct schedule_target {
  const device_traits& device;
  /// The planner lowers this when a kernel's groups need too much local memory.
  int max_group_size = device.max_group_size;
  /// The size of a GPU's group, where the kernel has no reason for another.
  int group_size = tuning::gpu_group;
  std::int64_t large_work = tuning::large_work;
  /// The kernel is a part of a cooperative launch, which has one group for each compute unit.
  bool cooperative = false;
  /// Schedules that add kernel arguments are not allowed.
  bool short_of_arguments = false;
};

inline axis_schedule& entry_for(schedule& chosen, term axis) {
  const auto found = std::ranges::find(chosen, axis, &axis_schedule::axis);
  return found != chosen.end() ? *found : chosen.push_back({.axis = axis});
}

/// A scheduler's result: the schedules of the grid, and of the axes inside a grid point.
struct schedule_choice {
  schedule grid;
  schedule inner{};
  int group_size = 1;
  std::int64_t parts = 1;  ///< the number of groups that split each long reduction or scan
  /// A group takes this many parts in turn, and merges their states in memory.
  std::int64_t parts_per_group = 1;
  bool looks_back = false;  ///< the parts of a scan exchange their totals within one launch

  /// Starts with a group for each grid point.
  explicit schedule_choice(const terms& axes) {
    for (const term each : axes) grid.push_back({.axis = each, .chunk = 1, .single_tile = true});
  }

  axis_schedule& of_grid(term axis) { return entry_for(grid, axis); }

  axis_schedule& of_inner(term axis) { return entry_for(inner, axis); }

  [[nodiscard]] std::int64_t groups() const { return kernel_ir{"", grid}.groups(); }
};

inline int power_of_two_above(std::int64_t n) {
  return static_cast<int>(
      std::bit_ceil(static_cast<std::uint64_t>(std::min<std::int64_t>(n, 1 << 20))));
}
inline int power_of_two_below(std::int64_t n) {
  return static_cast<int>(
      std::bit_floor(static_cast<std::uint64_t>(std::clamp<std::int64_t>(n, 1, 1 << 20))));
}

/// Divides `n` into the fewest equal parts of at most `limit`, and returns their size.
inline int balanced_part(std::int64_t n, std::int64_t limit) {
  return static_cast<int>(divide_up(n, divide_up(n, limit)));
}

inline int default_group_size(const schedule_target& target) {
  return power_of_two_below(std::min(target.group_size, target.max_group_size));
}

/// The most groups of a cooperative launch.
inline int team_size(const device_traits& device) {
  return device.gpu_schedules ? device.compute_units
                              : std::min(device.compute_units, tuning::max_team_cores);
}

/// The chunks into which a CPU divides work that has `operations`.
inline std::int64_t chunks_for_cpu(std::int64_t operations, const schedule_target& target) {
  const std::int64_t most = target.cooperative
                                ? team_size(target.device)
                                : target.device.compute_units * tuning::chunks_per_core;
  return std::clamp<std::int64_t>(operations / tuning::min_chunk_operations, 1, most);
}

/// Returns how many of `loads` each thread issues at a time: 1 until the device is full, and at
/// most `limit`.
inline int loads_per_thread(std::int64_t loads, int limit, const schedule_target& target) {
  const std::int64_t each =
      target.cooperative
          ? power_of_two_above(divide_up(
                loads, std::int64_t{target.device.compute_units} * default_group_size(target)))
          : loads / target.device.compute_units / tuning::threads_per_unit;
  return static_cast<int>(std::clamp<std::int64_t>(each, 1, limit));
}

inline axis_schedule unrolled(term axis) {
  return {.axis = axis,
          .unroll = static_cast<int>(extent_of(axis)),
          .literal_extent = true,
          .single_tile = true};
}

/// Returns the lanes of a vector `along`. Narrow elements get more, unless the formula is so long
/// that its loads hardly matter.
inline int lanes_for_gpu(const nest_analysis& nests, term along) {
  const bool is_short = nests.operations <= nests.heaviest().points() * small_extent &&
                        nests.scans.empty() && extent_of(along) >= 16 * warp;
  return is_short ? nests.lanes_of_16_bytes(along, tuning::gpu_vector) : tuning::gpu_vector;
}

/// Vectorises `plan` with aligned vectors, and peels the remainder if the extent leaves one.
inline void vectorise_for_gpu(axis_schedule& plan, int width = tuning::gpu_vector) {
  plan.vector = width;
  plan.aligned = extent_of(plan.axis) % plan.vector == 0;
  plan.peel = plan.peel || !plan.aligned;
}

/// Maps the threads that `choice` has not used to grid axes that have none, innermost first.
inline void map_spare_threads(schedule_choice& choice, int group_size) {
  for (int a = choice.grid.count() - 1; a >= 0 && choice.group_size * 2 <= group_size; --a) {
    axis_schedule& plan = choice.grid[a];
    if (plan.threads > 1 || plan.literal_extent) continue;
    const int left = power_of_two_below(group_size / choice.group_size);
    plan.threads =
        a == 0 ? left
               : std::min(left, power_of_two_above(divide_up(extent_of(plan.axis), plan.vector)));
    plan.thread_stride = choice.group_size;
    choice.group_size *= plan.threads;
  }
}

/// Divides `plan` among at most `wanted` groups.
inline void split_into_chunks(axis_schedule& plan, std::int64_t wanted) {
  plan.single_tile = false;
  plan.chunk = divide_up(plan.tiles(), wanted);
  // A last vector that is shifted back must stay within its own chunk.
  const auto left_over = [&] { return extent_of(plan.axis) % (plan.chunk * plan.tile()); };
  while (plan.chunk < plan.tiles() && left_over() > 0 && left_over() < plan.vector) ++plan.chunk;
}

/// Gives each thread one contiguous chunk of the grid, and each core several chunks. The
/// caller will divide each of them `further`.
inline void chunk_for_cpu(schedule_choice& choice, std::int64_t operations,
                          const schedule_target& target, std::int64_t further = 1) {
  std::int64_t wanted = divide_up(chunks_for_cpu(operations, target), further);
  for (axis_schedule& plan : choice.grid) {
    if (plan.literal_extent) continue;
    split_into_chunks(plan, wanted);
    wanted = divide_up(wanted, plan.groups());
  }
}

}  // namespace sinew::detail
