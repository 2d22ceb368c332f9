#include "grnn/pictures.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "common/report/heat_map.hpp"
#include "common/text.hpp"
#include "sinew/runtime/devices.hpp"

namespace app {
namespace {

constexpr std::size_t most_targets_drawn = 8, most_predictions_drawn = 3000;
constexpr int prediction_plot_px = 420;

// Each pixel is a query over all the samples. These many pairs take a second or a few.
constexpr double surface_pairs_on_gpu = 0x1p39, surface_pairs_on_cpu = 0x1p32;
constexpr double least_surface_pixels = 64, most_surface_pixels = 400;

std::int64_t surface_side(std::int64_t samples) {
  const double pairs =
      sinew::current_device_info().kind == "gpu" ? surface_pairs_on_gpu : surface_pairs_on_cpu;
  return std::llround(std::clamp(std::sqrt(pairs / static_cast<double>(samples)),
                                 least_surface_pixels, most_surface_pixels));
}

}  // namespace

void draw_predictions(report::page& page, const table& truth, std::span<const double> predicted) {
  const std::size_t width = truth.schema.features.size();
  const auto rows = report::rows_to_draw(truth.lines.size(), most_predictions_drawn);
  report::html figures;
  for (std::size_t j = 0; j < std::min(width, most_targets_drawn); ++j) {
    report::series dots{report::stroke::dots, report::category_colours[0]};
    for (const std::size_t i : rows)
      dots.points.push_back({truth.values[i * width + j], predicted[i * width + j]});
    const auto [least, most] = std::ranges::minmax(dots.points, {}, &report::point::x);
    const report::series diagonal{report::stroke::dashes,
                                  report::category_colours[3],
                                  {{least.x, least.x}, {most.x, most.x}}};
    figures += report::figure(printable(truth.schema.features[j].caption()),
                              report::plot(std::vector{dots, diagonal}, {"True", "Predicted"}));
  }
  std::string text = "A perfect prediction lies on the dashed line.";
  if (rows.size() < truth.lines.size())
    text += fmt::format(" {} are drawn.", counted(std::ssize(rows), "row"));
  if (width > most_targets_drawn)
    text += fmt::format(" The first {} targets are shown.", most_targets_drawn);
  page.add_section("Predicted against true", text, report::gallery(figures, prediction_plot_px));
}

void draw_errors(report::page& page, std::vector<report::point> trials, double sigma,
                 bool is_start) {
  std::ranges::sort(trials, {}, &report::point::x);
  // Far enough down, each estimate is the nearest sample's, and nothing changes any more.
  while (trials.size() > 3 && trials[2].x < sigma &&
         std::abs(trials[2].y - trials[0].y) <= 1e-4 * trials[0].y) {
    trials.erase(trials.begin());
  }
  const auto [least, most] = std::ranges::minmax(trials, {}, &report::point::y);
  const std::vector<report::series> layers{
      {report::stroke::line, report::category_colours[0], trials},
      {report::stroke::dots, report::category_colours[0], trials},
      {report::stroke::dashes, report::category_colours[3], {{sigma, least.y}, {sigma, most.y}}}};
  page.add_section(
      "The error against sigma",
      fmt::format("The RMSE at samples that are left out in turn. A small sigma copies the nearest "
                  "sample, and a large one blurs them all. The dashed line is the sigma that {}.",
                  is_start ? "every feature started from" : "was used"),
      report::plot(layers, {"Sigma, in scaled units", "Leave-one-out RMSE", 860, 320, true}));
}

surface::surface(const column_statistics& inputs, std::int64_t samples) {
  if (inputs.columns().size() != 2) return;
  least = {inputs.columns()[0].least, inputs.columns()[1].least};
  most = {inputs.columns()[0].most, inputs.columns()[1].most};
  if (least.x == most.x || least.y == most.y) return;

  side = surface_side(samples);
  const auto share = [&](std::int64_t i) {
    return static_cast<double>(i) / static_cast<double>(side - 1);
  };
  for (std::int64_t i = 0; i < side * side; ++i) {
    pixels.values.push_back(std::lerp(least.x, most.x, share(i % side)));
    pixels.values.push_back(std::lerp(most.y, least.y, share(i / side)));
    pixels.lines.push_back(i);
  }
}

void draw_surface(report::page& page, const surface& square, const table_schema& inputs,
                  const table_schema& targets, std::span<const double> estimates) {
  const auto& [least, most, side, pixels] = square;
  std::vector<double> first(pixels.lines.size());
  for (std::size_t i = 0; i < first.size(); ++i) first[i] = estimates[i * targets.features.size()];

  const std::vector<std::string> names = inputs.feature_captions();
  const std::string target = printable(targets.features.front().caption());
  page.add_section(
      "The estimate",
      fmt::format("The prediction of {} at {} x {} points, with {} from {:.6g} to {:.6g} "
                  "across, and {} from {:.6g} to {:.6g} upwards.",
                  target, side, side, printable(names[0]), least.x, most.x, printable(names[1]),
                  least.y, most.y),
      report::heat_map(first, {side, side}, report::viridis, target));
}

}  // namespace app
