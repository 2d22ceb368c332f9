#pragma once

#include <fmt/core.h>

#include <fstream>
#include <iterator>

#include "sinew/base/config.hpp"
#include "sinew/base/error.hpp"
#include "sinew/exec/raw_kernel.hpp"
#include "sinew/runtime/compiled_kernel.hpp"
#include "sinew/runtime/device.hpp"

namespace sinew::detail {

class raw_call final : public opaque_call {
 public:
  raw_call(raw_kernel kernel, const launch_range& range, std::vector<raw_argument> arguments)
      : kernel_(std::move(kernel)), range_(range), arguments_(std::move(arguments)) {}

  void run(device& on, std::span<const buffer* const> arrays) const override {
    if (&on != kernel_.on)
      throw device_error("a kernel is launched on containers of another device than its own");
    list<launch_argument> passed;
    auto array = arrays.begin();
    for (const raw_argument& each : arguments_) {
      passed.push_back(each.is_array ? launch_argument{&(*array++)->handle(), sizeof(cl_mem)}
                       : each.bytes.empty()
                           ? launch_argument{nullptr, each.local_bytes}
                           : launch_argument{each.bytes.data(), each.bytes.size()});
    }
    on.launch(*kernel_.compiled, passed, range_);
  }

  [[nodiscard]] const std::string& name() const override { return kernel_.compiled->name(); }

 private:
  raw_kernel kernel_;
  launch_range range_;
  std::vector<raw_argument> arguments_;
};

SINEW_INLINE raw_kernel build_raw_kernel(std::string_view source, std::string_view name) {
  return {&current_device(), current_device().compile(source, name)};
}

SINEW_INLINE std::string read_source(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) throw error(fmt::format("kernel::from_file: cannot read {}", path));
  return {std::istreambuf_iterator<char>(file), {}};
}

SINEW_INLINE std::shared_ptr<const opaque_call> raw_launch(raw_kernel kernel, raw_range global,
                                                           raw_range local,
                                                           std::vector<raw_argument> arguments) {
  if (local.dimensions == 0) local.sizes[0] = 0;
  if (local.sizes[0] != 0 && local.dimensions != global.dimensions) {
    throw error(
        fmt::format("kernel::launch: the global size has {} dimensions and the local size {}",
                    global.dimensions, local.dimensions));
  }
  return std::make_shared<raw_call>(std::move(kernel),
                                    launch_range{global.dimensions, global.sizes, local.sizes},
                                    std::move(arguments));
}

}  // namespace sinew::detail
