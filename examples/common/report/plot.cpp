#include "common/report/plot.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <random>

#include "common/report/axes.hpp"
#include "common/report/colours.hpp"
#include "common/text.hpp"

namespace app::report {
namespace {

// Around the plot, for the ticks and the captions.
constexpr double left_margin = 76, right_margin = 24, top_margin = 10, bottom_margin = 44;

// Past this many, dots are drawn smaller.
constexpr std::size_t crowd = 600;

double along(const plot_frame& frame, point p) {
  return frame.logarithmic_x ? std::log10(p.x) : p.x;
}

std::pair<axis, axis> axes_around(std::span<const series> all, const plot_frame& frame) {
  point least{INFINITY, INFINITY}, most{-INFINITY, -INFINITY};
  for (const series& each : all) {
    for (const point p : each.points) {
      least = {std::min(least.x, along(frame, p)), std::min(least.y, p.y)};
      most = {std::max(most.x, along(frame, p)), std::max(most.y, p.y)};
    }
  }
  const double right = frame.width - right_margin;
  return {
      frame.logarithmic_x
          ? axis{std::floor(least.x), std::floor(most.x) + 1, left_margin, right, 1, true}
          : rounded_axis(least.x, most.x, left_margin, right, frame.width / 70),
      rounded_axis(least.y, most.y, frame.height - bottom_margin, top_margin, frame.height / 50)};
}

std::string draw_series(const series& drawn, const plot_frame& frame, const axis& x, const axis& y,
                        double radius) {
  const bool joined = drawn.style == stroke::line || drawn.style == stroke::dashes;
  std::string marks;
  for (const point p : drawn.points) {
    const double across = x.place(along(frame, p)), down = y.place(p.y);
    marks += joined ? fmt::format("{:.1f},{:.1f} ", across, down)
                    : fmt::format(R"(<circle cx="{:.1f}" cy="{:.1f}" r="{}"/>)", across, down,
                                  drawn.style == stroke::rings ? 6.5 : radius);
  }
  if (joined) {
    return fmt::format(R"(<polyline points="{}" fill="none" stroke="{}" stroke-width="1.5"{}/>)",
                       marks, drawn.colour,
                       drawn.style == stroke::dashes ? R"( stroke-dasharray="5 4")" : "");
  }
  return fmt::format("<g fill=\"{}\" {}>{}</g>\n", drawn.colour,
                     drawn.style == stroke::rings ? R"(stroke="#1d2330" stroke-width="2.5")"
                                                  : R"(fill-opacity=".65")",
                     marks);
}

}  // namespace

html plot(std::span<const series> all, const plot_frame& frame) {
  const auto [x, y] = axes_around(all, frame);
  std::size_t points = 0;
  for (const series& each : all) points += each.points.size();

  std::string svg = draw_axes(x, y), legend;
  for (const series& each : all) {
    svg += draw_series(each, frame, x, y, points > crowd ? 1.8 : 3.2);
    if (!each.name.empty()) legend += legend_entry(each.colour, each.name);
  }
  return {fmt::format(
      R"svg(<svg viewBox="0 0 {0} {1}" style="max-width:{0}px" role="img" aria-label="{5} against {3}">)svg"
      R"svg(<text x="{2}" y="{1}" dy="-5" text-anchor="middle">{3}</text>)svg"
      R"svg(<text transform="translate(12 {4}) rotate(-90)" text-anchor="middle">{5}</text>)svg"
      "{6}</svg>\n<ul class=\"legend\">{7}</ul>\n",
      frame.width, frame.height, (x.from + x.to) / 2, escaped(printable(frame.x_caption)),
      (y.from + y.to) / 2, escaped(printable(frame.y_caption)), svg, legend)};
}

std::vector<std::size_t> rows_to_draw(std::size_t rows, std::size_t most) {
  std::minstd_rand jitter;
  std::vector<std::size_t> chosen(std::min(rows, most));
  for (std::size_t i = 0; i < chosen.size(); ++i) {
    const std::size_t first = i * rows / chosen.size(), end = (i + 1) * rows / chosen.size();
    chosen[i] = first + jitter() % (end - first);
  }
  return chosen;
}

}  // namespace app::report
