// The member of `device` that calls CLBlast.
#pragma once

#include <fmt/core.h>

#include "sinew/base/config.hpp"
#include "sinew/runtime/device_state.hpp"
// After the choice of OpenCL's version.
#include <clblast_c.h>

namespace sinew::detail {

[[SINEW_COLD]] SINEW_INLINE void device::multiply(const product_shape& shape, const buffer& a,
                                                  const buffer& b, const buffer& product) {
  cl_command_queue commands = queue();
  const std::size_t a_stride = shape.a_transposed ? shape.m : shape.k;
  const std::size_t b_stride = shape.b_transposed ? shape.k : shape.n;
  const auto call = [&](auto* function, auto... rest) {
    // The lock serves all devices, so nothing that waits for this one may happen under it.
    const std::lock_guard lock(process().blas);
    const CLBlastStatusCode status = function(
        CLBlastLayoutRowMajor, shape.a_transposed ? CLBlastTransposeYes : CLBlastTransposeNo,
        shape.b_transposed ? CLBlastTransposeYes : CLBlastTransposeNo, shape.m, shape.n, shape.k,
        rest...);
    check_status(status, "Multiplying matrices with CLBlast");
  };
  const auto run = [&]<class T>(T one, auto* scratch_size, auto* gemm) {
    constexpr std::size_t start = 0;
    std::size_t bytes = 0;
    call(scratch_size, start, a_stride, start, b_stride, start, shape.n, &commands, &bytes);
    const buffer scratch = allocate(bytes);
    // CLBlast multiplies what the product held by 0, which would keep a NaN.
    zero(product, product.size());
    call(gemm, one, a.handle(), start, a_stride, b.handle(), start, b_stride, T{0},
         product.handle(), start, shape.n, &commands, nullptr, scratch.handle());
  };
  if (shape.is_double) {
    run(1.0, CLBlastDGemmTempBufferSize, CLBlastDgemmWithTempBuffer);
  } else {
    run(1.0F, CLBlastSGemmTempBufferSize, CLBlastSgemmWithTempBuffer);
  }
  process().launches.add(1);
  // PoCL compiles on its own threads at a first launch, and crashes if the process exits meanwhile.
  if (traits().is_cpu) finish();
}

}  // namespace sinew::detail
