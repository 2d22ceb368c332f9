// Asking the drivers which devices there are, and what each can do.
#pragma once

#include <string>
#include <vector>

#include "sinew/base/config.hpp"
#include "sinew/base/device_traits.hpp"
#include "sinew/runtime/devices.hpp"
#include "sinew/runtime/handle.hpp"
#include "sinew/runtime/settings.hpp"

namespace sinew::detail {

/// Every device of every platform, in the drivers' order.
[[SINEW_COLD]] inline std::vector<cl_device_id> find_devices() {
  watch_for_fork();
  // Drivers start up inside these calls, and PoCL cannot do that on two threads at once.
  static std::mutex starting;
  const std::lock_guard lock(starting);

  // A platform that fails to answer, such as a GPU's driver with no GPU, must not hide the others.
  cl_uint count = 0;
  if (clGetPlatformIDs(0, nullptr, &count) != CL_SUCCESS) count = 0;
  std::vector<cl_platform_id> platforms(count);
  if (count > 0)
    check_status(clGetPlatformIDs(count, platforms.data(), nullptr), "Listing drivers");

  std::vector<cl_device_id> found;
  for (cl_platform_id platform : platforms) {
    if (clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, nullptr, &count) != CL_SUCCESS) continue;
    const std::size_t first = found.size();
    found.resize(first + count);
    check_status(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, count, found.data() + first, nullptr),
                 "Listing devices");
  }
  if (found.empty()) {
    throw device_error(
        "No OpenCL device was found. Install your GPU's OpenCL driver, or PoCL to run on the CPU "
        "(on Debian and Ubuntu: apt install pocl-opencl-icd).");
  }
  return found;
}

template <class Answer>
Answer device_property(cl_device_id id, cl_device_info property) {
  return query<Answer>(clGetDeviceInfo, id, property);
}

inline std::string device_text(cl_device_id id, cl_device_info property) {
  return query_text(clGetDeviceInfo, id, property);
}

[[SINEW_COLD]] inline bool has_extension(cl_device_id id, const char* extension) {
  return device_text(id, CL_DEVICE_EXTENSIONS).find(extension) != std::string::npos;
}

/// `all` is the result of `find_devices()`, which gives the index.
[[SINEW_COLD]] inline device_info describe_device(cl_device_id id,
                                                  const std::vector<cl_device_id>& all) {
  const auto bytes = [&](cl_device_info property) {
    return static_cast<std::int64_t>(device_property<cl_ulong>(id, property));
  };
  device_info info;
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (all[i] == id) info.index = static_cast<int>(i);
  }
  info.name = device_text(id, CL_DEVICE_NAME);
  info.platform = query_text(
      clGetPlatformInfo, device_property<cl_platform_id>(id, CL_DEVICE_PLATFORM), CL_PLATFORM_NAME);
  info.driver = device_text(id, CL_DRIVER_VERSION);
  // Oclgrind claims every type, so the CPU is asked about first.
  const auto type = device_property<cl_device_type>(id, CL_DEVICE_TYPE);
  info.kind = (type & CL_DEVICE_TYPE_CPU) != 0   ? "cpu"
              : (type & CL_DEVICE_TYPE_GPU) != 0 ? "gpu"
                                                 : "accelerator";
  info.memory_bytes = bytes(CL_DEVICE_GLOBAL_MEM_SIZE);
  info.max_allocation_bytes = bytes(CL_DEVICE_MAX_MEM_ALLOC_SIZE);
  info.local_memory_bytes = bytes(CL_DEVICE_LOCAL_MEM_SIZE);
  info.compute_units = static_cast<int>(device_property<cl_uint>(id, CL_DEVICE_MAX_COMPUTE_UNITS));
  info.max_group_size =
      static_cast<int>(device_property<std::size_t>(id, CL_DEVICE_MAX_WORK_GROUP_SIZE));
  info.has_double = has_extension(id, "cl_khr_fp64");
  info.shares_host_memory = device_property<cl_bool>(id, CL_DEVICE_HOST_UNIFIED_MEMORY) == CL_TRUE;
  return info;
}

[[SINEW_COLD]] inline int ptx_level_of(cl_device_id id, const device_info& info) {
  // Other platforms can drive NVIDIA's hardware too, but do not take its inline assembly.
  if (!info.platform.starts_with("NVIDIA") || !has_extension(id, "cl_nv_device_attribute_query")) {
    return 0;
  }
  constexpr cl_device_info capability_major = 0x4000;
  constexpr cl_device_info capability_minor = 0x4001;
  return static_cast<int>(10 * device_property<cl_uint>(id, capability_major) +
                          device_property<cl_uint>(id, capability_minor));
}

[[SINEW_COLD]] inline device_traits traits_of(cl_device_id id, const device_info& info) {
  device_traits traits;
  traits.is_cpu = info.kind == "cpu";
  traits.gpu_schedules = environment().gpu_schedules.value_or(!traits.is_cpu);
  traits.has_double = info.has_double;
  traits.has_int64_atomics = has_extension(id, "cl_khr_int64_base_atomics");
  traits.ptx_level = ptx_level_of(id, info);
  // A CPU's atomics are full fences. A simulator claims to be every kind of device at once.
  const bool plain_cpu = (device_property<cl_device_type>(id, CL_DEVICE_TYPE) &
                          ~cl_device_type{CL_DEVICE_TYPE_DEFAULT}) == CL_DEVICE_TYPE_CPU;
  traits.orders_groups = traits.ptx_level >= 70 || plain_cpu;
  traits.compute_units = info.compute_units;
  if (device_property<cl_uint>(id, CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT) < 16)
    traits.vector_registers = 8;
  traits.max_group_size = info.max_group_size;
  traits.local_memory_bytes = info.local_memory_bytes;
  traits.max_argument_bytes =
      static_cast<std::int64_t>(device_property<std::size_t>(id, CL_DEVICE_MAX_PARAMETER_SIZE));
  return traits;
}

}  // namespace sinew::detail
