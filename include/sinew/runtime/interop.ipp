#pragma once

#include "sinew/base/config.hpp"
#include "sinew/runtime/devices.ipp"
#include "sinew/runtime/interop.hpp"

namespace sinew {

SINEW_INLINE void adopt_queue(cl_command_queue queue) {
  using detail::query;
  if (queue == nullptr) throw device_error("adopt_queue: the queue is null.");
  detail::watch_for_fork();
  const auto properties =
      query<cl_command_queue_properties>(clGetCommandQueueInfo, queue, CL_QUEUE_PROPERTIES);
  if ((properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0) {
    throw device_error(
        "adopt_queue: the queue must be in-order. "
        "Create it without CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE.");
  }

  const std::lock_guard lock(detail::process().mutex);
  for (detail::device* open : detail::process().opened) {
    if (open->queue() == queue) {
      detail::process().current = open;
      return;
    }
  }
  detail::process().current = &detail::open_device(
      query<cl_device_id>(clGetCommandQueueInfo, queue, CL_QUEUE_DEVICE), queue);
}

SINEW_INLINE cl_command_queue native_queue() { return detail::current_device().queue(); }
SINEW_INLINE cl_context native_context() { return detail::current_device().context(); }
SINEW_INLINE cl_device_id native_device() { return detail::current_device().id(); }

}  // namespace sinew
