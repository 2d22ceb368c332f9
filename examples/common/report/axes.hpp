// The axes of a chart in SVG.
#pragma once

#include <cmath>
#include <string>

namespace app::report {

struct axis {
  double least, most;
  double from, to;           ///< Where those two are drawn.
  double step;               ///< Between ticks.
  bool logarithmic = false;  ///< The values are exponents, and the ticks show their powers of 10.

  double place(double value) const { return std::lerp(from, to, (value - least) / (most - least)); }
};

/// 1, 2 or 5 times a power of ten, which cuts `range` into at most `parts`.
double round_step(double range, int parts);

/// An axis that takes in these values, and ends at ticks.
axis rounded_axis(double least, double most, double from, double to, int parts);

/// The ticks, with a line across the chart for each of `y`'s.
std::string draw_axes(const axis& x, const axis& y);

}  // namespace app::report
