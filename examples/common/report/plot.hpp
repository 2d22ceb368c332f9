// Points and lines on two axes.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "common/report/html.hpp"

namespace app::report {

struct point {
  double x = 0, y = 0;
};

enum class stroke { dots, rings, line, dashes };

struct series {
  stroke style = stroke::dots;
  std::string_view colour;
  std::vector<point> points{};
  std::string name{};  ///< For the legend, unless it is empty.
};

struct plot_frame {
  std::string x_caption, y_caption;
  int width = 480, height = 400;
  bool logarithmic_x = false;
};

/// Later series lie on top. At least one must have a point.
html plot(std::span<const series> all, const plot_frame& frame);

/// The rows to draw: all of them, or `most` from end to end, at uneven steps so that no period in
/// the data hides a part of it.
std::vector<std::size_t> rows_to_draw(std::size_t rows, std::size_t most);

}  // namespace app::report
