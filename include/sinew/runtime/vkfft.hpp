// Fourier transforms by VkFFT, with a cache of its plans. Only sinew/fft.hpp includes this.
#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <clocale>
#include <cmath>
#include <cstdio>
#include <list>
#include <memory>
#include <mutex>

#include "sinew/runtime/buffer.hpp"
#include "sinew/runtime/device.hpp"
#include "sinew/runtime/opencl.hpp"
#include "sinew/runtime/process.hpp"

#if !__has_include(<vkFFT.h>)
#error "sinew/fft.hpp needs VkFFT's header. On Debian, install libvkfft-dev."
#endif

// VkFFT sets the locale of the whole process as it writes a kernel, and restores it from a pointer
// that is stale by then. So that call is disabled, and `fft_plan` sets the locale of its own
// thread. NOLINTBEGIN(*-macro-usage, *-identifier-naming)
#define VKFFT_BACKEND 3
#define setlocale(category, name) static_cast<const char*>(nullptr)
// NOLINTEND(*-macro-usage, *-identifier-naming)
#if defined(__GNUC__) && !defined(__clang__)
// It only writes kernels, and optimising it would take a minute.
#pragma GCC push_options
#pragma GCC optimize("O0")
#endif
#include <vkFFT.h>
#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC pop_options
#endif
#undef setlocale

namespace sinew::detail {

/// A transform along the middle axis of complex (outer, length, inner). The inverse is normalised.
struct fft_shape {
  std::uint64_t outer = 1, length = 1, inner = 1;
  bool is_double = false;
  bool inverse = false;

  bool operator==(const fft_shape&) const = default;
};

class fft_plan {
 public:
  fft_plan(const device& on, const fft_shape& shape)
      : shape_(shape), id_(on.id()), context_(on.context()) {
    const std::uint64_t elements = shape.outer * shape.length * shape.inner;
    bytes_ = elements * (shape.is_double ? 16 : 8);
    VkFFTConfiguration how{};
    how.FFTdim = shape.inner > 1 ? 2 : 1;
    how.size[0] = shape.inner > 1 ? shape.inner : shape.length;
    how.size[1] = shape.inner > 1 ? shape.length : 1;
    how.omitDimension[0] = shape.inner > 1 ? 1 : 0;
    how.numberBatches = shape.outer;
    how.doublePrecision = shape.is_double ? 1 : 0;
    // Its indices have 32 bits otherwise, and an awkward length is padded up to four times.
    how.useUint64 = elements >= std::uint64_t{1} << 29 ? 1 : 0;
    (shape.inverse ? how.makeInversePlanOnly : how.makeForwardPlanOnly) = 1;
    how.normalize = how.isInputFormatted = 1;
    how.device = &id_;
    how.context = &context_;
    // It keeps these addresses, and reads them at each launch.
    how.inputBuffer = &from_;
    how.buffer = &to_;
    how.inputBufferSize = how.bufferSize = &bytes_;
    const locale_t plain = newlocale(LC_ALL_MASK, "C", nullptr), users = uselocale(plain);
    const VkFFTResult status = initializeVkFFT(&application_, how);
    uselocale(users);
    freelocale(plain);
    require_success(status, "plan");
    process().compiles.add(1);
  }
  fft_plan(const fft_plan&) = delete;
  fft_plan& operator=(const fft_plan&) = delete;
  ~fft_plan() { deleteVkFFT(&application_); }

  /// Leaves `from` as it is.
  static void transform(device& on, const fft_shape& shape, const buffer& from, const buffer& to) {
    // A plan may hold a scratch buffer as large as its array, so few are kept. They are never
    // destroyed at exit, when the driver may be gone.
    constexpr std::size_t max_plans = 16;
    static auto* const plans = new std::list<fft_plan>;
    // A launch sets the arguments of the plan's own kernels.
    static auto* const mutex = new std::mutex;
    check_not_forked();
    const std::lock_guard lock(*mutex);
    const auto found = std::ranges::find_if(*plans, [&](const fft_plan& each) {
      return each.shape_ == shape && each.context_ == on.context() && each.id_ == on.id();
    });
    if (found == plans->end()) {
      plans->emplace_front(on, shape);
      if (plans->size() > max_plans) plans->pop_back();
    } else {
      plans->splice(plans->begin(), *plans, found);
    }
    plans->front().launch(on.queue(), from.handle(), to.handle());
  }

 private:
  void launch(cl_command_queue queue, cl_mem from, cl_mem to) {
    from_ = from;
    to_ = to;
    VkFFTLaunchParams parameters{};
    parameters.commandQueue = &queue;
    require_success(VkFFTAppend(&application_, shape_.inverse ? 1 : -1, &parameters), "run");
    process().launches.add(1);
  }

  void require_success(VkFFTResult status, const char* action) const {
    if (status == VKFFT_SUCCESS) return;
    throw device_error(
        fmt::format("VkFFT could not {} {} transforms of length {}: its error is {}.", action,
                    shape_.outer * shape_.inner, shape_.length, static_cast<int>(status)));
  }

  fft_shape shape_;
  cl_device_id id_;
  cl_context context_;
  cl_mem from_ = nullptr, to_ = nullptr;
  std::uint64_t bytes_ = 0;
  VkFFTApplication application_{};
};

}  // namespace sinew::detail
