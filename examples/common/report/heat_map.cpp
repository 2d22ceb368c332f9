#include "common/report/heat_map.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "common/report/png.hpp"

namespace app::report {
namespace {

constexpr double widest_aspect = 12;
constexpr double tallest_aspect = 0.25;

// So that a picture fits on a laptop's screen.
constexpr double most_height_px = 520;

std::string base64(std::string_view bytes) {
  constexpr std::string_view digits =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string text;
  for (std::size_t start = 0; start < bytes.size(); start += 3) {
    const std::string_view group = bytes.substr(start, 3);
    unsigned bits = 0;
    for (std::size_t i = 0; i < group.size(); ++i) {
      bits |= unsigned{static_cast<unsigned char>(group[i])} << (16 - 8 * i);
    }
    for (std::size_t i = 0; i < 4; ++i) {
      text += i <= group.size() ? digits[(bits >> (18 - 6 * i)) & 63U] : '=';
    }
  }
  return text;
}

}  // namespace

std::string grid::css() const {
  const double aspect = std::clamp(static_cast<double>(cols) / static_cast<double>(rows),
                                   tallest_aspect, widest_aspect);
  return fmt::format("aspect-ratio:{:.4g};max-width:{:.0f}px", aspect, aspect * most_height_px);
}

html picture(std::span<const rgb> pixels, grid cells, std::string_view style,
             std::string_view description) {
  return {fmt::format(
      "<img class=\"cells\" style=\"{}\" alt=\"{}\" src=\"data:image/png;base64,{}\">\n", style,
      escaped(description), base64(png(pixels, cells)))};
}

html heat_map(std::span<const double> values, grid cells, const palette& colours,
              std::string_view description) {
  const double least = *std::min_element(values.begin(), values.end());
  const double most = *std::max_element(values.begin(), values.end());
  const double range = most - least;
  std::vector<rgb> pixels;
  pixels.reserve(values.size());
  for (const double value : values) {
    pixels.push_back(colour_at(colours, range > 0 ? (value - least) / range : 0));
  }
  return {picture(pixels, cells, cells.css(), description).markup +
          fmt::format("<div class=\"scale\">{}<i style=\"background:{}\"></i>{}</div>\n",
                      short_number(least, range / 10), gradient(colours),
                      short_number(most, range / 10))};
}

}  // namespace app::report
