#include "common/report/colours.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "common/report/html.hpp"

namespace app::report {

rgb colour_at(const palette& colours, double share) {
  const std::size_t intervals = colours.size() - 1;
  const double position = (share > 0 ? std::min(share, 1.0) : 0) * static_cast<double>(intervals);
  const std::size_t below = std::min(static_cast<std::size_t>(position), intervals - 1);
  const auto channel = [&](unsigned shift) {
    const double from = (colours[below] >> shift) & 0xFFU;
    const double to = (colours[below + 1] >> shift) & 0xFFU;
    return static_cast<std::uint8_t>(
        std::lround(std::lerp(from, to, position - static_cast<double>(below))));
  };
  return {channel(16), channel(8), channel(0)};
}

std::string gradient(const palette& colours) {
  std::string css = "linear-gradient(to right";
  for (const std::uint32_t colour : colours) css += fmt::format(",#{:06x}", colour);
  return css + ")";
}

std::string legend_entry(std::string_view colour, std::string_view text) {
  return fmt::format("<li><i style=\"background:{}\"></i>{}</li>\n", colour, escaped(text));
}

}  // namespace app::report
