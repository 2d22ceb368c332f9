// Sharing a queue with other OpenCL code.
#pragma once

#include "sinew/runtime/opencl.hpp"

namespace sinew {

/// Makes `queue`, with its context and device, the place where new containers live and run. It
/// must be in-order. Sinew keeps a reference to it until the process ends.
void adopt_queue(cl_command_queue queue);

/// The current device's objects, valid until the process ends. The caller releases nothing.
/// Commands put on this queue run in order with Sinew's.
[[nodiscard]] cl_command_queue native_queue();
[[nodiscard]] cl_context native_context();
[[nodiscard]] cl_device_id native_device();

}  // namespace sinew
