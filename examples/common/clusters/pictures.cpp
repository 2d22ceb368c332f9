#include "common/clusters/pictures.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "common/clusters/principal_axes.hpp"
#include "common/report/colours.hpp"
#include "common/text.hpp"

namespace app {
namespace {

// More dots would only cover each other, and more values would delay the report.
constexpr std::size_t most_dots = 4000, most_dot_values = 1 << 21;

// More than anyone reads. The files have them all.
constexpr std::size_t most_table_names = 64, most_table_clusters = 24;

std::string_view cluster_colour(std::size_t k) {
  return report::category_colours[k % report::category_colours.size()];
}

std::string cell_markup(const shaded_cell& cell) {
  const auto [red, green, blue] = report::colour_at(report::ink, cell.shade);
  return fmt::format(R"(<td style="background:#{:02x}{:02x}{:02x}{}">{}</td>)", red, green, blue,
                     cell.shade > 0.55 ? ";color:#fff" : "", report::escaped(cell.text));
}

}  // namespace

drawn_rows choose_drawn_rows(const row_coordinates& row, std::size_t width,
                             const sinew::row_shares& shares) {
  const std::vector<std::size_t> numbers = report::rows_to_draw(
      static_cast<std::size_t>(shares.total()), std::min(most_dots, most_dot_values / width + 1));
  return {numbers, gathered_rows(row, numbers, shares)};
}

void draw_clusters(report::page& page, const partition& found, const drawn_rows& dots,
                   std::span<const std::vector<double>> rings, std::string_view explanation) {
  const std::size_t all = found.clusters().size(), clusters = found.sizes().size();
  const std::vector<std::size_t>& drawn = dots.numbers;
  const std::vector<std::vector<double>>& rows = dots.coordinates;
  const principal_axes axes(rows);

  // The dots of each colour, and then its rings.
  const std::size_t colours = std::min(clusters, report::category_colours.size());
  std::vector<report::series> layers(2 * colours);
  for (std::size_t k = 0; k < colours; ++k) {
    layers[k] = {.colour = cluster_colour(k),
                 .name = clusters == colours ? fmt::format("cluster {}", k) : ""};
    layers[colours + k] = {report::stroke::rings, cluster_colour(k)};
  }
  for (std::size_t i = 0; i < drawn.size(); ++i) {
    layers[static_cast<std::size_t>(found.clusters()[drawn[i]]) % colours].points.push_back(
        axes.place(rows[i]));
  }
  for (std::size_t i = 0; i < std::min(rings.size(), most_dots); ++i) {
    layers[colours + i * clusters / rings.size() % colours].points.push_back(axes.place(rings[i]));
  }

  const auto caption = [&](std::size_t axis) {
    return fmt::format("Axis {}: {:.0f}% of the variance", axis + 1, 100 * axes.share(axis));
  };
  page.add_section(
      "The clusters on two principal axes",
      fmt::format(
          "{} Clusters that overlap here may lie apart in other directions.{}{}", explanation,
          drawn.size() < all ? fmt::format(" {} are drawn.", counted(std::ssize(drawn), "row"))
                             : "",
          clusters > colours ? " The colours repeat." : ""),
      report::plot(layers, {caption(0), caption(1), 860, 520}));
}

void draw_labels(report::page& page, const partition& found) {
  if (found.by_label().empty()) return;
  std::vector<std::string> labels;
  for (const auto& [label, rows] : found.by_label()) labels.push_back(label);
  const auto cell = [&](std::size_t i, std::size_t k) {
    const auto& counts = found.by_label().at(labels[i]);
    const auto at = counts.find(static_cast<std::int64_t>(k));
    if (at == counts.end()) return shaded_cell{};
    return shaded_cell{with_commas(at->second),
                       static_cast<double>(at->second) / static_cast<double>(found.sizes()[k])};
  };
  page.add_section("Labels",
                   "The rows of each label in each cluster, shaded by their share of the cluster. "
                   "The clustering never sees the labels.",
                   cluster_table(labels, found.sizes().size(), cell));
}

report::html cluster_table(std::span<const std::string> names, std::size_t clusters,
                           const std::function<shaded_cell(std::size_t row, std::size_t k)>& cell) {
  const std::size_t rows = std::min(names.size(), most_table_names);
  const std::size_t cols = std::min(clusters, most_table_clusters);
  std::string markup = "<div class=\"shaded\"><table><tr><th>Cluster</th>";
  for (std::size_t k = 0; k < cols; ++k) {
    markup +=
        fmt::format(R"(<td style="border-bottom:4px solid {}">{}</td>)", cluster_colour(k), k);
  }
  for (std::size_t i = 0; i < rows; ++i) {
    markup += fmt::format("</tr>\n<tr><th>{}</th>", report::escaped(printable(names[i])));
    for (std::size_t k = 0; k < cols; ++k) markup += cell_markup(cell(i, k));
  }
  report::html table{markup + "</tr></table></div>\n"};
  if (rows < names.size() || cols < clusters) {
    table += report::paragraph(
        fmt::format("The first {} x {} of {} x {} are shown.", rows, cols, names.size(), clusters));
  }
  return table;
}

}  // namespace app
