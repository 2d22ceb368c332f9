// Shapes as error messages write them.
#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "sinew/base/config.hpp"
#include "sinew/base/error.hpp"

namespace sinew::detail {

/// Stands for the extent of a range that has a bound on the device.
inline constexpr std::int64_t moving = -1021;

[[noreturn, SINEW_COLD]] inline void refuse_moving_range() {
  throw shape_error(
      "a range with a bound on the device has no shape, and cannot be stored. It can be combined "
      "elementwise, transposed, multiplied, reduced or assigned to. For a fixed length, write "
      "block<Axis>(e, begin, length).");
}

[[SINEW_COLD]] inline std::string shape_text(std::span<const std::int64_t> shape) {
  std::string text = "(";
  for (const std::int64_t extent : shape)
    text += (text.size() > 1 ? ", " : "") + (extent == moving ? "?" : std::to_string(extent));
  return text + ')';
}

}  // namespace sinew::detail
