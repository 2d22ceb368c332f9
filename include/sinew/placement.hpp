// Containers on several devices.
#pragma once

#include "sinew/expr/host.hpp"
#include "sinew/runtime/devices.hpp"

namespace sinew {

/// The device that holds `x`. One without elements is on none, and gives the current device.
template <element T, std::int64_t... Extents>
device_info device_of(const tensor<T, Extents...>& x) {
  const detail::storage_ref& data = *x.target().data;
  return data ? detail::owner_of(*data) : current_device_info();
}

/// The value of `e` in a container on another device, which is named as for `device_scope`. It
/// passes through the host.
template <expression E, class Choice>
detail::container_for<E> copy_to_device(const E& e, const Choice& device) {
  const detail::host_copy<detail::value_t<E>> values = e;
  const device_scope there(device);
  return values.template uploaded<detail::container_for<E>>();
}

}  // namespace sinew
