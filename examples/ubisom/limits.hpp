// The limits of `ubisom`. docs/programs.md states them too.
#pragma once

#include <cstdint>

namespace app {

inline constexpr std::int64_t max_window = 1 << 24;

/// Years of training on any device.
inline constexpr std::int64_t max_steps = 1'000'000'000'000'000;

}  // namespace app
