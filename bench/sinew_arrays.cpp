#include <utility>

#include "sinew_bench.hpp"

using namespace sinew;

void bench::sinew_arrays(std::int64_t size) {
  const reporter report = on_device();
  const auto time = [&](const std::string& name, const auto& result, auto run) {
    run();
    const std::int64_t held = profiler::bytes_in_use();
    profiler::reset_peak();
    const double taken = device_seconds(run);
    if (profiler::peak_bytes() - held > size)
      throw error(name + " made a temporary of a quarter of the matrix or more");
    report(name, taken, digest(to_vector(result)));
  };

  {
    const vector<float> a = device_data(size, 1);
    const vector<float> b = device_data(size, 2);
    vector<float> y(size);
    const auto copy = [&] {
      clEnqueueCopyBuffer(native_queue(), native_handle(a), native_handle(std::as_const(y)), 0, 0,
                          static_cast<std::size_t>(size) * sizeof(float), 0, nullptr, nullptr);
    };
    on_device("copy")("copy", device_seconds(copy), 0);
    time("2*a + b", y, [&] { y = 2 * a + b; });
    scalar<float> total;
    time("sum", total, [&] { total = sum(a); });
    scalar<std::int64_t> at;
    time("argmin", at, [&] { at = argmin(a); });
  }

  for (const std::int64_t width : widths) {
    const matrix<float> m = device_matrix(size / width, width, 1);
    const vector<float> x = device_data(width, 3);
    vector<float> y;
    time(fmt::format("rows {}", width), y, [&] { y = sum<1>(square(m - x)); });
    time(fmt::format("columns {}", width), y, [&] { y = sum<0>(square(m - x)); });
  }

  matrix<float> m = device_matrix(size / stencil_width, stencil_width, 1);
  matrix<float> y;
  time("stencil", y, [&] {
    const auto zero = border::constant(0);
    const auto around =
        shift<0>(m, 1, zero) + shift<0>(m, -1, zero) + shift<1>(m, 1, zero) + shift<1>(m, -1, zero);
    y = m + 0.125 * (around - 4 * m);
  });

  m = device_matrix(size / 1024, softmax_width, 1);
  time("softmax", y, [&] {
    const auto weights = exp(m - max<1>(m).as_column());
    y = weights / sum<1>(weights).as_column();
  });
}
