#include "common/report/axes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "common/report/html.hpp"

namespace app::report {
namespace {

std::vector<double> ticks_of(const axis& a) {
  std::vector<double> values;
  const auto last = std::llround(std::floor(a.most / a.step + 1e-6));
  for (auto i = std::llround(std::ceil(a.least / a.step - 1e-6)); i <= last; ++i) {
    values.push_back(static_cast<double>(i) * a.step);
  }
  return values;
}

std::string tick_text(const axis& a, double tick) {
  return a.logarithmic ? short_number(std::pow(10, tick), 0) : short_number(tick, a.step);
}

}  // namespace

double round_step(double range, int parts) {
  const double power = std::pow(10, std::floor(std::log10(range / parts)));
  for (const double factor : {1, 2, 5}) {
    if (factor * power * parts >= range) return factor * power;
  }
  return 10 * power;
}

axis rounded_axis(double least, double most, double from, double to, int parts) {
  // Ticks any closer than this, for their size, could not be counted.
  if (most - least <= 1e-14 * std::abs(most) + 1e-300) {
    least = std::min(least, 0.0);
    most = most - least > 1e-300 ? std::max(most, 0.0) : least + 1;
  }
  const double step = round_step(most - least, parts);
  // A float that stands for a round number may lie just past it.
  constexpr double slack = 1e-3;
  return {std::floor(least / step + slack) * step, std::ceil(most / step - slack) * step, from, to,
          step};
}

std::string draw_axes(const axis& x, const axis& y) {
  std::string svg;
  for (const double tick : ticks_of(y)) {
    svg += fmt::format(R"(<path d="M{0} {1:.1f}H{2}" stroke="#e6e9ee"/>)"
                       R"(<text x="{3}" y="{1:.1f}" dy="4" text-anchor="end">{4}</text>)",
                       x.from, y.place(tick), x.to, x.from - 8, tick_text(y, tick));
  }
  for (const double tick : ticks_of(x)) {
    svg += fmt::format(R"(<path d="M{0:.1f} {1}v4" stroke="#9aa1ad"/>)"
                       R"(<text x="{0:.1f}" y="{2}" text-anchor="middle">{3}</text>)",
                       x.place(tick), y.from, y.from + 18, tick_text(x, tick));
  }
  return svg;
}

}  // namespace app::report
