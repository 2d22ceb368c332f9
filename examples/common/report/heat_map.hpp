// A matrix as a picture.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "common/report/colours.hpp"
#include "common/report/html.hpp"

namespace app::report {

/// The cells of a picture, which are numbered row by row from the top left.
struct grid {
  std::int64_t rows = 0;
  std::int64_t cols = 0;

  /// The style that keeps cells square, except in a grid too long or too tall to be seen that way.
  std::string css() const;
};

/// `pixels`, one for each cell, across the page or as the CSS in `style` says. `description` stands
/// in for the picture where it cannot be seen.
html picture(std::span<const rgb> pixels, grid cells, std::string_view style,
             std::string_view description);

/// One cell a value, over a colour scale from the least to the greatest.
html heat_map(std::span<const double> values, grid cells, const palette& colours,
              std::string_view description);

}  // namespace app::report
