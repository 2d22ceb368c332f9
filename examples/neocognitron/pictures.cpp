#include "neocognitron/pictures.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "common/report/heat_map.hpp"
#include "common/text.hpp"

namespace app {
namespace {

constexpr report::palette greys{0x000000, 0x333333, 0x666666, 0x999999, 0xCCCCCC, 0xFFFFFF};
constexpr report::rgb between_tiles{0xFF, 0xFF, 0xFF};

constexpr int thumbnail_px = 104;

// A sheet of tiles is about this many times as wide as it is high, with at least so many a row.
constexpr double sheet_aspect = 4;
constexpr std::int64_t least_tiles_a_row = 12;
constexpr std::int64_t most_tiles = 4096;

// Square tiles side by side. `cells` run from 0 to 1, by row, column and tile.
report::html sheet(std::span<const float> cells, std::int64_t side, const report::palette& colours,
                   std::string_view description) {
  const std::int64_t tiles = std::ssize(cells) / (side * side), shown = std::min(tiles, most_tiles);
  const std::int64_t across = std::max<std::int64_t>(
      least_tiles_a_row, std::llround(std::sqrt(sheet_aspect * static_cast<double>(shown))));
  // Small tiles are enlarged, so that the gaps between them stay thin.
  const std::int64_t zoom = std::max<std::int64_t>(24 / side, 1), pitch = side * zoom + 2;
  const report::grid size{(shown + across - 1) / across * pitch, across * pitch};
  std::vector<report::rgb> pixels;
  for (std::int64_t row = 0; row < size.rows; ++row) {
    for (std::int64_t col = 0; col < size.cols; ++col) {
      const std::int64_t tile = row / pitch * across + col / pitch;
      const std::int64_t y = row % pitch / zoom, x = col % pitch / zoom;
      pixels.push_back(
          tile < shown && y < side && x < side
              ? report::colour_at(colours,
                                  cells[static_cast<std::size_t>((y * side + x) * tiles + tile)])
              : between_tiles);
    }
  }
  return report::picture(pixels, size, "", description);
}

report::html layer_figure(std::string_view name, std::string_view role,
                          const sinew::cell_planes& layer) {
  const std::int64_t side = layer.shape()[1], planes = layer.shape()[3];
  std::vector<float> cells = to_vector(layer);
  const float greatest = std::ranges::max(cells);
  for (float& cell : cells) cell = greatest > 0 ? cell / greatest : 0;
  const std::string caption = fmt::format(
      "{}, {}: {} of {} x {}{}, from 0 to {:.2g}", name, role, counted(planes, "plane"), side, side,
      planes > most_tiles ? fmt::format(" (the first {})", with_commas(most_tiles)) : "", greatest);
  return report::figure(caption, sheet(cells, side, report::viridis, name));
}

}  // namespace

report::html answer_gallery(std::span<const answered_image> images) {
  report::html figures;
  for (const auto& [entry, answer, input] : images) {
    std::vector<report::rgb> pixels;
    pixels.reserve(input.pixels.size());
    for (const float pixel : input.pixels) pixels.push_back(report::colour_at(greys, pixel));
    const std::filesystem::path path = entry.name;
    const std::string name = (path.parent_path().filename() / path.filename()).string();
    report::html picture = report::picture(pixels, {input.rows, input.cols}, "", name);
    picture.markup +=
        fmt::format("<div class=\"scale\">{}</div>", report::escaped(printable(name, 20)));
    figures += report::figure(
        (entry.label.empty() ? "" : printable(entry.label) + " as ") + printable(answer), picture);
  }
  return report::gallery(figures, thumbnail_px);
}

void draw_features(report::page& page, const neocognitron_model& model) {
  const sinew::ndarray<float, 4>& a = model.net.weights().s[0].a;
  const auto area = static_cast<std::size_t>(a.shape()[0]);
  const auto inputs = static_cast<std::size_t>(a.shape()[2]);
  const auto planes = static_cast<std::size_t>(a.shape()[3]);
  const std::vector<float> weights = to_vector(a);

  // The second input, if there is one, is the contrast's dark part.
  std::vector<float> cells(area * area * planes), strongest(planes);
  for (std::size_t i = 0; i < cells.size(); ++i) {
    const std::size_t at = i / planes * inputs * planes + i % planes;
    cells[i] = weights[at] - (inputs > 1 ? weights[at + planes] : 0);
    strongest[i % planes] = std::max(strongest[i % planes], std::abs(cells[i]));
  }
  for (std::size_t i = 0; i < cells.size(); ++i) {
    cells[i] /= strongest[i % planes];
    if (inputs > 1) cells[i] = (1 + cells[i]) / 2;
  }
  page.add_section(
      "What the first stage learnt",
      fmt::format("The weights of each plane of S1, in the order of their growing. Each is a patch "
                  "of {0} x {0} pixels that no earlier plane answered. {1}",
                  area,
                  inputs > 1 ? "White asks for a pixel lighter than its surroundings, and black "
                               "for a darker one."
                             : "White asks for ink."),
      sheet(cells, a.shape()[0], greys, "The weights of S1"));
}

void draw_layers(report::page& page, const neocognitron_model& model, const answered_image& image) {
  const sinew::neocognitron_layers layers = model.net.layers(
      sinew::ndarray<float, 3>(1, image.input.rows, image.input.cols, image.input.pixels));
  report::html figures =
      report::figure("The image", sheet(image.input.pixels, image.input.rows, greys, "The image"));
  if (model.net.options().contrast_radius > 0) {
    figures += layer_figure("Contrast", "the light and the dark", layers.input);
  }
  figures += layer_figure("S1", "where each feature is", layers.s[0]);
  figures += layer_figure("C1", "the same, blurred", layers.c[0]);
  figures += layer_figure("S2", "where each group of features is", layers.s[1]);
  figures += layer_figure("C2", "the same, blurred", layers.c[1]);
  figures += layer_figure("S3", "the likeness to each training image", layers.s[2]);
  page.add_section(
      "One image, layer by layer",
      fmt::format("Image {}, for which the answer is {}. Yellow marks a layer's strongest cells.",
                  printable(image.entry.name, 200), in_quotes(image.answer)),
      figures);
}

}  // namespace app
