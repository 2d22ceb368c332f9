// Sinew's side of the benchmarks.
#pragma once

#include <filesystem>
#include <sinew/sinew.hpp>

#include "workloads.hpp"

namespace bench {

void sinew_arrays(std::int64_t size);
void sinew_loops();
void sinew_precision(std::int64_t size);
/// Those whose name holds `asked.detail`.
void sinew_pairs(const request& asked);
void sinew_linalg(const request& asked);
/// `asked.detail` may choose "one" or "batch".
void sinew_images(const request& asked);
/// `asked.detail` may choose "pairs", "pendulums", "small" or "large".
void sinew_gradients(const request& asked);
/// `people` has a folder of photographs for each person.
void sinew_training(const std::filesystem::path& people);

inline reporter on_device(const char* peer = "Sinew") {
  return {peer, sinew::current_device_info().name};
}

template <class Run>
double device_seconds(Run&& run) {
  return seconds(run, sinew::finish);
}

/// `host_data`, as an expression.
inline sinew::expr<float, 1> device_data(std::int64_t size, std::uint32_t salt) {
  const auto word = (sinew::iota<std::uint32_t>(size) + salt * salt_factor) * hash_factor;
  return ((word ^ word >> 16U) * hash_factor >> 8U) * 0x1p-24;
}

inline sinew::matrix<float> device_matrix(std::int64_t rows, std::int64_t cols,
                                          std::uint32_t salt) {
  return reshape(device_data(rows * cols, salt), rows, cols);
}

}  // namespace bench
