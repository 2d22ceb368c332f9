// What the planner and the printer may know about a device.
#pragma once

#include <cstdint>

namespace sinew::detail {

/// The lanes that an NVIDIA GPU runs in step.
inline constexpr int warp = 32;

/// Plain data, so that plans for any device can be made and tested without one.
struct device_traits {
  /// The hardware is a CPU. Its maths functions may round differently at each vector width.
  bool is_cpu = false;
  /// Kernels take a GPU's shape. Follows the hardware unless SINEW_SCHEDULE says otherwise.
  bool gpu_schedules = true;
  bool has_double = true;
  bool has_int64_atomics = true;
  /// Ten times NVIDIA's compute capability (90 for an H100), or 0 where PTX is not understood.
  int ptx_level = 0;
  /// What one group stores before an atomic is seen by any group that sees that atomic.
  bool orders_groups = false;
  int compute_units = 1;
  /// On a CPU, the vectors of 16 floats that fit in registers.
  int vector_registers = 32;
  /// The kernel shares one launch with others, in a fixed set of one group for each unit.
  bool cooperative = false;
  /// An earlier plan for this graph passed the limits, so schedules that add arguments are off.
  bool short_of_arguments = false;
  int max_group_size = 256;
  std::int64_t local_memory_bytes = 32768;
  std::int64_t max_argument_bytes = 1024;
};

}  // namespace sinew::detail
