// Storage: the device memory behind containers, shared until one of them changes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "sinew/runtime/opencl.hpp"

namespace sinew {
struct device_info;
}

namespace sinew::detail {

class storage;

/// Null for an array without elements.
using storage_ref = std::shared_ptr<storage>;

[[nodiscard]] storage_ref zeroed_storage(std::size_t bytes);
/// On the device of `beside`, or else on the current one.
[[nodiscard]] storage_ref uploaded_storage(const void* data, std::size_t bytes,
                                           const storage* beside = nullptr);
/// Holds a value on the host, and uploads it only if a kernel wants it.
[[nodiscard]] storage_ref deferred_storage(const void* data, std::size_t bytes);
[[nodiscard]] storage_ref borrowed_storage(cl_mem memory, std::size_t bytes);

/// Undefined contents that no command uses, for `write_aside`. Waits for the device.
[[nodiscard]] storage_ref idle_storage(std::size_t bytes);
/// Fills `to`, on any thread, while the device goes on with its commands.
void write_aside(storage& to, const void* data);

/// The device that holds `of`.
[[nodiscard]] const device_info& owner_of(const storage& of);

/// Gives `to` the value of `from`. They share it, unless other OpenCL code knows either buffer:
/// such a buffer stays with its one container, or goes with it if that is `moving`.
void assign_storage(storage_ref& to, const storage_ref& from, bool moving);

/// Copies a part to the host, and waits for it.
void read_bytes(storage& from, std::size_t offset, void* data, std::size_t bytes);
/// As `read_bytes`, from a host copy that is fetched once.
void read_element(storage& from, std::size_t offset, void* data, std::size_t bytes);
/// Overwrites a part in place. Nothing else may hold the old value.
void write_bytes(storage& to, std::size_t offset, const void* data, std::size_t bytes);

/// The buffer of `of`, for other OpenCL code to read.
[[nodiscard]] cl_mem shared_handle(storage& of);
/// A buffer that `of` alone holds, which other OpenCL code may change from now on.
[[nodiscard]] cl_mem exclusive_handle(storage_ref& of);

}  // namespace sinew::detail
