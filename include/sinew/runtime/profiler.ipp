#pragma once

#include "sinew/base/config.hpp"
#include "sinew/runtime/device.hpp"
#include "sinew/runtime/process.hpp"
#include "sinew/runtime/profiler.hpp"

namespace sinew {

SINEW_INLINE void finish() { detail::current_device().finish(); }

namespace profiler {

SINEW_INLINE std::int64_t number_launches() { return detail::process().launches.get(); }
SINEW_INLINE std::int64_t number_compiles() { return detail::process().compiles.get(); }
SINEW_INLINE std::int64_t number_uploads() { return detail::process().uploads.get(); }
SINEW_INLINE std::int64_t bytes_uploaded() { return detail::process().bytes_uploaded.get(); }
SINEW_INLINE std::int64_t number_downloads() { return detail::process().downloads.get(); }
SINEW_INLINE std::int64_t bytes_downloaded() { return detail::process().bytes_downloaded.get(); }
SINEW_INLINE std::int64_t bytes_in_use() { return detail::process().bytes_in_use.get(); }
SINEW_INLINE std::int64_t peak_bytes() { return detail::process().peak_bytes.get(); }
SINEW_INLINE void reset_peak() { detail::process().peak_bytes.set(bytes_in_use()); }

}  // namespace profiler
}  // namespace sinew
