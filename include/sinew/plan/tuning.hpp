// The constants that schedules are chosen by. docs/performance.md has the results that they give.
#pragma once

#include <cstdint>
#include <cstdlib>

namespace sinew::detail::tuning {

inline int knob(const char* name, int usual) {  // SWEEP
  const char* text = std::getenv(name);
  return text == nullptr ? usual : std::atoi(text);
}

/// Below this many points a kernel is bound by its launch, and takes the plainest schedule.
inline constexpr std::int64_t large_work = 1 << 16;
/// The most copies of a nest's body that unrolling short axes may make.
inline constexpr int most_unrolled = 64;
/// Chains of this many float additions stay within about 2e-7.
inline constexpr std::int64_t sum_block = 16;

// On a GPU.
inline constexpr int gpu_group = 256;
/// Elements of 4 bytes in the widest load.
inline constexpr int gpu_vector = 4;

// On a CPU.
inline constexpr int cpu_vector = 16;
/// Independent vectors in flight: enough to hide the latency of an addition.
inline constexpr int cpu_unroll = 4;
/// Chunks for each core, so that a slow core holds up little.
inline constexpr std::int64_t chunks_per_core = 8;
/// A smaller chunk costs more to hand to a core than to compute.
inline constexpr std::int64_t smallest_chunk = 1 << 15;

}  // namespace sinew::detail::tuning
