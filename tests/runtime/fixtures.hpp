// A small kernel, and short ways to feed it and read it.
#pragma once

#include <array>
#include <cstddef>
#include <vector>

#include "sinew/base/error.hpp"
#include "sinew/runtime/device.hpp"
#include "sinew/runtime/profiler.hpp"
#include "support/catch.hpp"

namespace sinew::test {

using detail::buffer;
using detail::current_device;
using detail::launch_argument;
using detail::launch_range;

inline constexpr const char* ramp_source =
    "kernel void ramp(global int* out, int first) {"
    "  out[get_global_id(0)] = first + (int)get_global_id(0);"
    "}";

template <class T>
launch_argument argument(const T& value) {
  return {&value, sizeof(T)};  // NOLINT(bugprone-sizeof-expression): T may be cl_mem.
}

inline launch_range items(std::size_t global, std::size_t local = 1) {
  return {.dimensions = 1, .global = {global, 1, 1}, .local = {local, 1, 1}};
}

inline std::vector<int> read_ints(const buffer& from) {
  std::vector<int> values(from.size() / sizeof(int));
  current_device().download(from, 0, values.data(), from.size());
  return values;
}

inline void launch_ramp(detail::compiled_kernel& kernel, const buffer& out, int first) {
  current_device().launch(kernel, std::array{argument(out.handle()), argument(first)},
                          items(out.size() / sizeof(int)));
}

/// Whether the current device can compile, launch and read back.
inline bool device_works(int first = 7) {
  const buffer out = current_device().allocate(3 * sizeof(int));
  launch_ramp(*current_device().compile(ramp_source, "ramp"), out, first);
  return read_ints(out) == std::vector{first, first + 1, first + 2};
}

}  // namespace sinew::test
