#include "common/images/distorted_glyphs.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <random>
#include <span>

#include "common/glyphs.hpp"

namespace app {
namespace {

constexpr std::int64_t glyph_classes = 10, glyph_side = 28;

// The ink at a point between a glyph's dots, which lie 1 apart around its centre.
double ink_at(std::span<const double> dots, double y, double x) {
  const auto nearness = [](double from_centre, std::int64_t dot, std::int64_t count) {
    const std::int64_t place = dot - count / 2;
    return std::max(1 - std::abs(from_centre - static_cast<double>(place)), 0.0);
  };
  double ink = 0;
  for (std::int64_t at = 0; const double dot : dots) {
    if (dot > 0) {
      ink += nearness(y, at / glyph_grid.cols, glyph_grid.rows) *
             nearness(x, at % glyph_grid.cols, glyph_grid.cols);
    }
    ++at;
  }
  return ink;
}

grey_image distorted(std::span<const double> dots, std::mt19937_64& random) {
  // The standard's distributions differ from one library to the next.
  const auto between = [&](double low, double high) {
    return std::lerp(low, high, std::ldexp(static_cast<double>(random()), -64));
  };
  constexpr double middle = (glyph_side - 1) / 2.0, sharpness = 3.5;
  const double turn = between(-0.2, 0.2), slant = between(-0.2, 0.2);
  const double dot_height = between(2.4, 3), dot_width = between(2.3, 3.1);
  const double centre_y = middle + between(-2.5, 2.5), centre_x = middle + between(-3, 3);
  const double edge = between(0.3, 0.45);

  grey_image image{glyph_side, glyph_side, {}};
  for (int row = 0; row < glyph_side; ++row) {
    for (int col = 0; col < glyph_side; ++col) {
      const double y = (row - centre_y) * std::cos(turn) - (col - centre_x) * std::sin(turn);
      const double x = (row - centre_y) * std::sin(turn) + (col - centre_x) * std::cos(turn);
      const double ink = ink_at(dots, y / dot_height, (x + slant * y) / dot_width);
      image.pixels.push_back(
          static_cast<float>(std::clamp(0.5 + sharpness * (ink - edge), 0.0, 1.0)));
    }
  }
  return image;
}

}  // namespace

image_set distorted_glyphs(std::int64_t count, std::uint64_t seed) {
  const table glyphs = glyph_table(glyph_classes);
  const std::size_t dots = glyphs.schema.features.size();
  std::mt19937_64 random(seed);
  image_set set{.source = "distorted glyphs", .entries = {}, .strays = {}, .read = {}};
  std::vector<grey_image> images;
  for (std::size_t k = 0; k < glyphs.labels.size(); ++k) {
    for (std::int64_t i = 1; i <= count; ++i) {
      set.entries.push_back({fmt::format("{}/{}", glyphs.labels[k], i), glyphs.labels[k]});
      images.push_back(distorted(std::span(glyphs.values).subspan(k * dots, dots), random));
    }
  }
  set.read = [images = std::move(images)](std::size_t i) { return images[i]; };
  return set;
}

}  // namespace app
