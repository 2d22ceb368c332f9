// From source to kernel: by way of memory, then the disk, then the compiler.
#pragma once

#include <fmt/core.h>

#include <list>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>

#include "sinew/base/config.hpp"
#include "sinew/runtime/compiled_kernel.hpp"
#include "sinew/runtime/discovery.hpp"
#include "sinew/runtime/disk_cache.hpp"
#include "sinew/runtime/text.hpp"
#include "sinew/runtime/trace.hpp"

namespace sinew::detail {

class kernel_cache {
 public:
  /// More than any one program uses. A kernel that is dropped lives on while a plan holds it.
  static constexpr std::size_t default_capacity = 1024;

  [[SINEW_COLD]] kernel_cache(cl_context context, cl_device_id id, const device_info& info,
                              const std::string& folder, trace* timeline,
                              std::size_t capacity = default_capacity)
      : context_(context), id_(id), timeline_(timeline), capacity_(capacity), disk_(folder) {
    const auto floats = device_property<cl_device_fp_config>(id, CL_DEVICE_SINGLE_FP_CONFIG);
    if ((floats & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0) {
      options_ += " -cl-fp32-correctly-rounded-divide-sqrt";
    }
    toolchain_ = fmt::format("{}\n{}\n{}\n{}\n{}\n", info.platform, info.name,
                             device_text(id, CL_DEVICE_VERSION), info.driver, options_);
  }

  /// Builds under the lock, so that threads that want the same new kernel compile it once.
  [[nodiscard, SINEW_COLD]] std::shared_ptr<compiled_kernel> get(std::string_view source,
                                                                 std::string_view name) {
    const std::string key = fmt::format("{}{}\n", toolchain_, name).append(source);
    const std::lock_guard lock(mutex_);
    for (auto kernel = recent_.begin(); kernel != recent_.end(); ++kernel) {
      if ((*kernel)->key() != key) continue;
      recent_.splice(recent_.begin(), recent_, kernel);
      return recent_.front();
    }

    handle<cl_program> program = load(key, name);
    const bool on_disk = static_cast<bool>(program);
    log_line("{} kernel {}\n{}", on_disk ? "loaded" : "building", name, source);
    if (!on_disk) program = build(source, name);
    recent_.push_front(std::make_shared<compiled_kernel>(std::move(program), std::string(name), key,
                                                         id_, on_disk));
    if (recent_.size() > capacity_) recent_.pop_back();
    return recent_.front();
  }

  /// Best after a launch, which is when PoCL makes the machine code.
  [[SINEW_COLD]] void save(const compiled_kernel& kernel) {
    // An adopted context may have several devices, and then a program has a binary for each.
    cl_program program = kernel.program();
    cl_uint devices = 0;
    clGetProgramInfo(program, CL_PROGRAM_NUM_DEVICES, sizeof devices, &devices, nullptr);
    if (!disk_.enabled() || devices != 1) return;
    const traced_scope scope(timeline_, "save", kernel.name(), 0);
    std::size_t bytes = 0;
    if (clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof bytes, &bytes, nullptr) !=
        CL_SUCCESS) {
      return;
    }
    std::string binary(bytes, '\0');
    char* data = binary.data();
    if (clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof data, &data, nullptr) == CL_SUCCESS) {
      disk_.save(kernel.key(), binary);
    }
  }

 private:
  cl_int build_status(const handle<cl_program>& program) const {
    return clBuildProgram(program.get(), 1, &id_, options_.c_str(), nullptr, nullptr);
  }

  /// Empty if the disk lacks the kernel, or the driver rejects what it has.
  [[nodiscard, SINEW_COLD]] handle<cl_program> load(std::string_view key,
                                                    std::string_view name) const {
    const std::string binary = disk_.load(key);
    if (binary.empty()) return {};
    const traced_scope scope(timeline_, "load", name, binary.size());
    const std::size_t bytes = binary.size();
    const auto* data = reinterpret_cast<const unsigned char*>(binary.data());
    handle program(clCreateProgramWithBinary(context_, 1, &id_, &bytes, &data, nullptr, nullptr));
    if (!program || build_status(program) != CL_SUCCESS) return {};
    return program;
  }

  [[nodiscard, SINEW_COLD]] handle<cl_program> build(std::string_view source,
                                                     std::string_view name) const {
    const traced_scope scope(timeline_, "compile", name, source.size());
    // An empty source crashes some drivers.
    const std::string terminated = std::string(source) + '\n';
    const char* text = terminated.c_str();
    cl_int status = CL_SUCCESS;
    handle program(clCreateProgramWithSource(context_, 1, &text, nullptr, &status));
    check_status(status, "Creating a program");

    process().compiles.add(1);
    status = build_status(program);
    if (status == CL_BUILD_PROGRAM_FAILURE) {
      throw device_error(fmt::format(
          "Kernel \"{}\" failed to build. SINEW_LOG=1 prints its source.\n{}", name,
          query_text(on_device(clGetProgramBuildInfo, id_), program.get(), CL_PROGRAM_BUILD_LOG)));
    }
    check_status(status, "Building a kernel");
    return program;
  }

  cl_context context_;
  cl_device_id id_;
  trace* timeline_;
  std::size_t capacity_;
  std::string options_ = "-cl-std=CL1.2 -w";
  std::string toolchain_;  ///< The start of every key.
  disk_cache disk_;

  std::mutex mutex_;
  std::list<std::shared_ptr<compiled_kernel>> recent_;  ///< Last used first.
};

}  // namespace sinew::detail
