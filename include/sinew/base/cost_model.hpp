// The cost model: the time that arithmetic, memory traffic and launches take on a device. It comes
// from the device's traits and never from a clock, so that plans and results repeat.
#pragma once

#include <algorithm>
#include <cstdint>

#include "sinew/base/device_traits.hpp"
#include "sinew/base/operation.hpp"

namespace sinew::detail {

/// One group processes an array of up to this many elements in about the time of a launch.
inline constexpr std::int64_t tiny_size = 4096;

/// Whether a value of `size` elements is far larger than what it is made from, when the largest
/// such array has `footprint` elements.
constexpr bool far_larger(std::int64_t size, std::int64_t footprint) {
  return size > 16 * tiny_size && size > 2 * footprint;
}

/// The cost of `op`, in plain operations.
constexpr int weight_of(operation op) { return row_of(op).rule == type_rule::inexact ? 10 : 1; }

/// Whether one thread may take every row of a scatter. That would exceed the limit of a driver that
/// cuts loops short.
constexpr bool cores_may_own_columns(const device_traits& traits) {
  return !traits.gpu_schedules && traits.faults.max_iterations == 0;
}

/// Whether a chained product can run as a loop over blocks, whose length nothing bounds.
constexpr bool chains_in_blocks(const device_traits& traits) {
  return traits.faults.max_iterations == 0;
}

struct cost_model {
  device_traits traits;

  /// The time that a launch adds to a queue of kernels that depend on each other.
  [[nodiscard]] double launch_nanoseconds() const { return traits.is_cpu ? 10'000 : 4'700; }

  /// The time that the groups of a cooperative loop wait for each other after a phase.
  [[nodiscard]] double team_wait_nanoseconds() const { return traits.is_cpu ? 500 : 3'000; }

  /// The share of a step's work that its launches must pass, for a cooperative loop to gain. A
  /// GPU's phases lose their tiles and most of their groups there, and a CPU's only their balance.
  [[nodiscard]] double team_overhead() const { return traits.is_cpu ? 0.1 : 1; }
  /// The same where a GPU's team loses no tile, and keeps operands in local memory.
  static constexpr double keeping_team_overhead = 0.25;

  /// Whether a CPU's cores should share a step with `phases` and nanoseconds of `work`, which takes
  /// a resident loop `resident`. They must win by a margin, since they also exchange their results.
  [[nodiscard]] bool cores_beat_one(double work, int phases, double resident) const {
    constexpr double margin = 1.5;
    return traits.is_cpu && !traits.gpu_schedules &&
           margin * (work / traits.compute_units + team_wait_nanoseconds() * phases) < resident;
  }

  /// How many times as fast short rows are in a resident loop, where a CPU transposes them.
  [[nodiscard]] double transposed_gain() const { return traits.gpu_schedules ? 1 : 3; }

  /// The operations that the device makes in the time in which it moves one byte.
  [[nodiscard]] double operations_per_byte() const { return traits.is_cpu ? 3 : 12; }

  /// The time of `operations` on floats, in a kernel that keeps the whole device busy.
  [[nodiscard]] double arithmetic_nanoseconds(double operations) const {
    // `unit_speed` is cautious, for the watchdog's sake.
    constexpr double usual_gain = 4;
    return operations / (usual_gain * traits.unit_speed * traits.compute_units);
  }

  /// The same in one group, or on one core.
  [[nodiscard]] double group_nanoseconds(double operations) const {
    return operations / (traits.is_cpu ? 30 : 64);
  }

  /// The time in which one group of a GPU reads `bytes`, each thread a row of its own.
  static double group_read_nanoseconds(std::int64_t bytes) {
    return static_cast<double>(bytes) / 8;
  }

  [[nodiscard]] double traffic_nanoseconds(double bytes) const {
    return arithmetic_nanoseconds(bytes * operations_per_byte());
  }

  /// The same for bytes that the last launch also touched. A CPU keeps a few megabytes in its
  /// caches.
  [[nodiscard]] double cached_traffic_nanoseconds(double bytes) const {
    constexpr double cache_bytes = 16 << 20, cache_gain = 3;
    return traffic_nanoseconds(bytes) / (traits.is_cpu && bytes <= cache_bytes ? cache_gain : 1);
  }

  /// The time of one more launch that writes `bytes`, which are then read `reads` times.
  [[nodiscard]] double store_nanoseconds(std::int64_t bytes, double reads = 1) const {
    return launch_nanoseconds() + traffic_nanoseconds(static_cast<double>(bytes) * (1 + reads));
  }

  /// The outputs of a tile that share one evaluation of an operand. A GPU's group stages it in
  /// local memory, and a CPU's core keeps it in a register.
  [[nodiscard]] double staged_reuse() const { return traits.gpu_schedules ? 128 : 6; }
  /// The same for an operand that holds a short or a long reduction, which is never staged.
  static constexpr double short_reduction_reuse = 24;
  static constexpr double long_reduction_reuse = 8;
  /// The same outside a tile, for an operand that stays the same along a thread's vector.
  static constexpr double vector_reuse = 16;

  /// One core with plain stores is assumed to be as fast as this many cores with atomics.
  static constexpr std::int64_t atomic_cost = 8;

  /// The operations that a core makes in the time of one store to an unforeseen place.
  static constexpr double scattered_store = 36;

  /// Whether a CPU should scatter rows of `width` in order, with each core at its own vectors of
  /// columns, rather than by atomics. Those compute each element, at `operations`, twice.
  [[nodiscard]] bool order_beats_atomics(std::int64_t width, double operations) const {
    const double cores = traits.compute_units;
    const double owners = std::clamp(static_cast<double>(width) / vector_reuse, 1.0, cores);
    return (operations + scattered_store) / owners <=
           (2 * operations + atomic_cost * scattered_store) / cores;
  }

  /// CLBlast's arithmetic takes this share of a tile's time, once it has padded its operands.
  static constexpr double library_share = 7.0 / 8;

  /// A loop's count is no part of its plan's key, so every loop is taken to have this many steps.
  static constexpr double loop_steps = 16;

  /// Estimates are rough, and a fused value takes no memory, so a store must win by this factor.
  static constexpr double store_margin = 1.5;
};

/// A private copy of a table is cleared and flushed, so each entry should take this many terms.
inline constexpr std::int64_t min_terms_per_bin = 8;

/// Whether groups should combine `terms` in copies of a table in local memory, before they update
/// the table itself. A driver that cuts loops short needs more groups than that would leave. An
/// NVIDIA GPU combines the atomics on a row of `width` in its cache, faster than it could in local
/// memory.
inline bool pays_for_private_bins(const device_traits& traits, std::int64_t terms,
                                  std::int64_t entries, std::int64_t width, std::int64_t bytes) {
  constexpr std::int64_t min_terms = 1 << 16, min_cached_width = 16;
  if (traits.ptx_level > 0 && width >= min_cached_width) return false;
  return traits.faults.max_iterations == 0 && bytes <= traits.local_memory_bytes * 3 / 4 &&
         terms >= std::max(min_terms, entries * min_terms_per_bin * traits.compute_units);
}

}  // namespace sinew::detail
