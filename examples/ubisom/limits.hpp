// The limits of `ubisom`. docs/programs.md states them too.
#pragma once

#include <cstdint>

namespace app {

// Past these a typing mistake is likelier than a need, and would take the computer's memory.
inline constexpr std::int64_t max_units = 1 << 20;
inline constexpr std::int64_t max_map_values = 1 << 27;
inline constexpr std::int64_t max_window = 1 << 24;

/// Years of training on any device.
inline constexpr std::int64_t max_steps = 1'000'000'000'000'000;

}  // namespace app
