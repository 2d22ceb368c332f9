#include "common/report/line_chart.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "common/report/axes.hpp"
#include "common/report/colours.hpp"

namespace app::report {
namespace {

// About one stretch a pixel.
constexpr std::size_t most_stretches = 1024;

// The drawing's size, and the plot's edges inside it.
constexpr double width = 1000, height = 150;
constexpr double left = 62, right = width - 30, top = 8, bottom = height - 22;

axis step_axis(const curve& values) {
  const auto first = static_cast<double>(values.first_step());
  const auto steps = static_cast<double>(values.steps());
  return {first, first + steps, left, right, std::max(1.0, round_step(steps, 10))};
}

axis value_axis(const curve& values) {
  double least = values.stretches().front().least;
  double most = least;
  for (const curve::stretch& each : values.stretches()) {
    least = std::min<double>(least, each.least);
    most = std::max<double>(most, each.most);
  }
  return rounded_axis(least, most, bottom, top, 4);
}

// An outline along the greatest values and back along the least: a line where they agree.
std::string draw_curve(const curve& values, const axis& x, const axis& y) {
  const auto& stretches = values.stretches();
  const auto point = [&](std::size_t i, float value) {
    const double step = static_cast<double>(i) * static_cast<double>(values.steps_per_stretch());
    return fmt::format("{:.1f},{:.1f} ", x.place(x.least + step), y.place(value));
  };
  std::string points;
  for (std::size_t i = 0; i < stretches.size(); ++i) points += point(i, stretches[i].most);
  for (std::size_t i = stretches.size(); i-- > 0;) points += point(i, stretches[i].least);
  return fmt::format(
      R"(<polygon points="{0}" fill="{1}" stroke="{1}" stroke-width="1.5" stroke-linejoin="round"/>)",
      points, category_colours[0]);
}

}  // namespace

void curve::add(std::span<const float> values) {
  for (const float value : values) {
    if (steps_ % steps_per_stretch_ == 0) {
      if (stretches_.size() == most_stretches) halve();
      stretches_.push_back({value, value});
    }
    stretch& last = stretches_.back();
    last = {std::min(last.least, value), std::max(last.most, value)};
    ++steps_;
  }
}

void curve::halve() {
  for (std::size_t i = 0; i < stretches_.size() / 2; ++i) {
    const stretch a = stretches_[2 * i];
    const stretch b = stretches_[2 * i + 1];
    stretches_[i] = {std::min(a.least, b.least), std::max(a.most, b.most)};
  }
  stretches_.resize(stretches_.size() / 2);
  steps_per_stretch_ *= 2;
}

html line_chart(const curve& values, std::span<const std::int64_t> marks,
                std::string_view description) {
  const axis x = step_axis(values);
  const axis y = value_axis(values);
  std::string svg = draw_axes(x, y);
  double last_drawn = 0;
  for (const std::int64_t mark : marks) {
    const double place = x.place(static_cast<double>(mark));
    if (place - last_drawn < 1) continue;
    last_drawn = place;
    svg += fmt::format(
        R"(<path class="mark" d="M{:.1f} {}V{}" stroke="#d33f49" stroke-dasharray="4 3"/>)", place,
        top, bottom);
  }
  return {fmt::format("<svg viewBox=\"0 0 {} {}\" role=\"img\" aria-label=\"{}\">{}{}</svg>\n",
                      width, height, escaped(description), svg, draw_curve(values, x, y))};
}

}  // namespace app::report
