// What the device under test lacks, for cases that must then be skipped or do less.
#pragma once

#include "sinew/runtime/devices.hpp"
#include "sinew/runtime/interop.hpp"
#include "sinew/sinew.hpp"
#include "support/catch.hpp"

namespace sinew::test {

inline bool has_double() { return current_device_info().has_double; }

inline void needs_double() {
  if (!has_double()) SKIP("the device has no double");
}

/// Whether matrix units take products of plain floats, as an H100's do.
inline bool has_exact_matrix_units() {
  const matrix<float> m(128, 128);
  return explain(matmul(m, m)).find("(matrix_tile)") != std::string::npos;
}

/// Whether the device's floats have `feature`, such as CL_FP_DENORM.
inline bool floats_have(cl_device_fp_config feature) {
  cl_device_fp_config all = 0;
  REQUIRE(clGetDeviceInfo(native_device(), CL_DEVICE_SINGLE_FP_CONFIG, sizeof all, &all, nullptr) ==
          CL_SUCCESS);
  return (all & feature) != 0;
}

}  // namespace sinew::test
