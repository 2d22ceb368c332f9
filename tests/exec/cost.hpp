// What a piece of code asks of the device.
#pragma once

#include <cstdint>

#include "sinew/runtime/profiler.hpp"

namespace sinew::test {

struct cost {
  std::int64_t launches = profiler::number_launches();
  std::int64_t compiles = profiler::number_compiles();
  std::int64_t bytes_up = profiler::bytes_uploaded();
  std::int64_t downloads = profiler::number_downloads();
  std::int64_t extra_bytes = profiler::peak_bytes();  ///< of memory, at the peak
};

template <class Work>
cost cost_of(Work&& work) {
  profiler::reset_peak();
  const cost before;
  work();
  const cost after;
  return {after.launches - before.launches, after.compiles - before.compiles,
          after.bytes_up - before.bytes_up, after.downloads - before.downloads,
          after.extra_bytes - before.extra_bytes};
}

}  // namespace sinew::test
