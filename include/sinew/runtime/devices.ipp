#pragma once

#include <mutex>

#include "sinew/base/config.hpp"
#include "sinew/runtime/choice.hpp"
#include "sinew/runtime/device.hpp"
#include "sinew/runtime/devices.hpp"
#include "sinew/runtime/discovery.hpp"
#include "sinew/runtime/process.hpp"

namespace sinew {
namespace detail {

/// Opens a device and makes it current. The caller holds the process's mutex.
[[SINEW_COLD]] inline device& open_device(cl_device_id id, cl_command_queue adopted) {
  process_state& state = process();
  state.opened.reserve(state.opened.size() + 1);
  state.opened.push_back(new device(id, adopted));
  state.current = state.opened.back();
  return *state.opened.back();
}

/// Makes the device that `choice` means current. The caller holds the process's mutex.
[[SINEW_COLD]] inline device& switch_device(std::string_view choice) {
  const std::vector<device_info> all = devices();
  const device_info& chosen = choice.empty()
                                  ? choose_device(all, environment().device, "SINEW_DEVICE")
                                  : choose_device(all, choice, "Selecting a device");
  for (device* open : process().opened) {
    if (open->info().index == chosen.index && !open->adopted()) {
      process().current = open;
      return *open;
    }
  }
  return open_device(find_devices()[static_cast<std::size_t>(chosen.index)], nullptr);
}

[[SINEW_COLD, gnu::noinline]] inline device& open_default_device() {
  refuse_if_forked();
  const std::lock_guard lock(process().mutex);
  device* const current = process().current;
  return current != nullptr ? *current : switch_device("");
}

SINEW_INLINE device& current_device() {
  device* const current = process().current;
  return current != nullptr ? *current : open_default_device();
}

}  // namespace detail

[[SINEW_COLD]] SINEW_INLINE std::vector<device_info> devices() {
  const std::vector<cl_device_id> ids = detail::find_devices();
  std::vector<device_info> all(ids.size());
  for (std::size_t i = 0; i < ids.size(); ++i) all[i] = detail::describe_device(ids[i], ids);
  return all;
}

SINEW_INLINE device_info current_device_info() { return detail::current_device().info(); }

SINEW_INLINE void select_device(std::string_view choice) {
  detail::refuse_if_forked();
  const std::lock_guard lock(detail::process().mutex);
  detail::switch_device(choice);
}

}  // namespace sinew
