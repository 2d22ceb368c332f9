// What the planner and the printer may know about a device.
#pragma once

#include <cstdint>

namespace sinew::detail {

/// The number of threads in an NVIDIA warp.
inline constexpr int warp = 32;

/// What a device offers of cl_khr_subgroups.
struct subgroup_traits {
  /// The size that plans assume, or 0 without subgroups. Each built kernel is checked against it.
  int size = 0;
  bool has_shuffles = false;
  /// A kernel can require a subgroup size.
  bool has_required_size = false;
  /// The major version of OpenCL C that declares the functions.
  int language = 2;
};

/// Faults of drivers, which kernels must avoid.
struct driver_faults {
  /// NVIDIA's assembler fuses two integer min or max operations, and drops the negation of an
  /// operand.
  bool loses_negations = false;
  /// PoCL's optimiser, before version 7, breaks barriers that lie in branches.
  bool breaks_branched_barriers = false;
  /// From version 7, PoCL may repeat a load after a barrier, when another thread has changed the
  /// value.
  bool repeats_loads = false;
  /// From version 7, in a group of one work-item, PoCL runs the code before a conditional barrier
  /// twice. It adds such barriers itself, to inner loops that it knows all work-items to enter.
  bool repeats_single_items = false;
  /// Rusticl in Mesa 22 finds `(long)i < 0` false for every `int`. A vector select makes that test.
  bool misreads_widened_signs = false;
  /// Intel's CPU runtime can crash as it vectorises a scalar loop that calls a maths function.
  bool crashes_in_vectoriser = false;
  /// If not 0, the driver silently ends a thread's loops after this many iterations in total, as
  /// llvmpipe does.
  std::int64_t max_iterations = 0;
  /// Builds on several threads are unsafe or gain nothing. Oclgrind crashes under host threads, and
  /// PoCL holds one lock for each context while it compiles.
  bool builds_serially = false;
};

/// Plain data, so that plans for any device can be made and tested without one.
struct device_traits {
  /// The hardware is a CPU. Its maths functions may round differently at each vector width.
  bool is_cpu = false;
  /// Kernels take a GPU's shape. Follows the hardware unless SINEW_SCHEDULE says otherwise.
  bool gpu_schedules = true;
  bool has_double = true;
  bool has_int64_atomics = true;
  /// The compiler takes Clang's `__builtin_prefetch` all the way to machine code.
  bool has_prefetch = false;
  /// Ten times NVIDIA's compute capability (90 for an H100), or 0 where PTX is not used.
  int ptx_level = 0;
  /// Products take the schedules of matrix units, with a portable twin for the instruction.
  bool emulates_matrix_units = false;
  /// A group that observes another group's atomic also observes the stores that preceded it.
  bool orders_groups = false;
  int compute_units = 1;
  /// On a CPU, the vectors of 16 floats that fit in registers.
  int vector_registers = 32;
  int max_group_size = 256;
  std::int64_t local_memory_bytes = 32768;
  /// A kernel whose groups each take a compute unit may declare this much more, which the driver
  /// does not promise to build.
  std::int64_t unreported_local_bytes = 0;
  std::int64_t max_argument_bytes = 1024;
  /// A cautious estimate of one compute unit's operations in a nanosecond.
  double unit_speed = 64;
  /// A kernel that is estimated to run longer is cut into several launches. A desktop's watchdog
  /// resets the GPU after about two seconds, which leaves room for an estimate that is far out.
  double max_launch_nanoseconds = 1e8;
  subgroup_traits subgroups{};
  driver_faults faults{};

  [[nodiscard]] constexpr std::int64_t single_group_local_bytes() const {
    return local_memory_bytes + unreported_local_bytes;
  }

  /// The number of threads that can exchange values without a group barrier, or 0.
  [[nodiscard]] constexpr int warp_size() const { return ptx_level > 0 ? warp : subgroups.size; }
};

/// The number of operations that the whole device executes in its longest allowed launch.
constexpr double operations_per_launch(const device_traits& traits) {
  return traits.max_launch_nanoseconds * traits.unit_speed * traits.compute_units;
}

/// The cost of a double operation, in float operations. Consumer GPUs have few double units.
constexpr double double_cost(const device_traits& traits) { return traits.is_cpu ? 2 : 16; }

}  // namespace sinew::detail
