// A device's identity and its queue. `memory.ipp` and `launch.ipp` hold the other members.
#pragma once

#include "sinew/base/config.hpp"
#include "sinew/runtime/device_state.hpp"

namespace sinew::detail {

[[SINEW_COLD]] SINEW_INLINE device::device(cl_device_id id, cl_command_queue adopted)
    : state_(new state(id, adopted)) {
  log_line("using device {}: {} ({} {}), with {} schedules", info().index, name(), info().platform,
           info().driver, traits().gpu_schedules ? "gpu" : "cpu");
}

SINEW_INLINE const device_traits& device::traits() const { return state_->traits; }
SINEW_INLINE const std::string& device::name() const { return state_->info.name; }
SINEW_INLINE const device_info& device::info() const { return state_->info; }
SINEW_INLINE bool device::adopted() const { return state_->adopted; }
SINEW_INLINE cl_device_id device::id() const { return state_->id; }
SINEW_INLINE cl_context device::context() const { return state_->context.get(); }

SINEW_INLINE cl_command_queue device::queue() const {
  refuse_if_forked();
  return state_->queue.get();
}

SINEW_INLINE void device::throttle() {
  wait_for(handle(state_->last_mark.exchange(mark(queue()).detach())));
}

SINEW_INLINE void device::finish() { check_status(clFinish(queue()), "Waiting for the device"); }

}  // namespace sinew::detail
