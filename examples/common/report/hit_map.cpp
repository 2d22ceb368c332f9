#include "common/report/hit_map.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <numbers>
#include <numeric>

#include "common/report/colours.hpp"
#include "common/text.hpp"

namespace app::report {
namespace {

// More discs along a side than this are too small to see.
constexpr std::int64_t most_discs_a_side = 100;

// A column with more labels than this holds identifiers; the later ones are counted together.
constexpr std::size_t most_labels = 1000;
constexpr std::size_t most_table_rows = 40;

// A map's corners collect many times the usual hits, and would shrink every other disc to a dot.
// So the busiest one cell in this many is drawn at full size.
constexpr std::size_t cells_per_full_disc = 20;

// More slices are too small to see, and would take megabytes. The usual grid never has so many.
constexpr std::size_t most_slices = 12'000;

constexpr double cell_size = 20;
constexpr double smallest_radius = 2.5, largest_radius = 9.6;

std::int64_t divide_up(std::int64_t a, std::int64_t b) { return (a + b - 1) / b; }

template <class Tally>
std::int64_t total_of(const Tally& hits) {
  std::int64_t total = 0;
  for (const auto& [key, count] : hits) total += count;
  return total;
}

using slice_sizes = std::map<std::string_view, std::int64_t>;  // Hits by colour.

template <class Tally>
slice_sizes slices_of(const Tally& hits, std::span<const std::string_view> colours) {
  slice_sizes slices;
  for (const auto& [label, count] : hits) slices[colours[label]] += count;
  return slices;
}

std::string draw_disc(double radius, const slice_sizes& slices) {
  if (slices.size() == 1) {
    return fmt::format(R"(<circle r="{:.1f}" fill="{}"/>)", radius, slices.begin()->first);
  }
  const auto rim = [&](double turn) {
    const double angle = 2 * std::numbers::pi * turn;
    return fmt::format("{:.2f} {:.2f}", radius * std::sin(angle), -radius * std::cos(angle));
  };
  const auto total = static_cast<double>(total_of(slices));
  std::string svg;
  double turn = 0;
  for (const auto& [colour, count] : slices) {
    // An arc of a whole turn has no length, and would not be drawn.
    const double share = std::min(static_cast<double>(count) / total, 0.999);
    svg += fmt::format(R"(<path d="M0 0L{0}A{1:.2f} {1:.2f} 0 {2:d} 1 {3}z" fill="{4}"/>)",
                       rim(turn), radius, share > 0.5, rim(turn + share), colour);
    turn += share;
  }
  return svg;
}

}  // namespace

hit_map::hit_map(grid cells)
    : block_(divide_up(std::max(cells.rows, cells.cols), most_discs_a_side)),
      blocks_{divide_up(cells.rows, block_), divide_up(cells.cols, block_)},
      cols_(cells.cols) {}

void hit_map::add(std::span<const std::int64_t> cells, std::span<const std::string> labels) {
  for (std::size_t i = 0; i < cells.size(); ++i) {
    const std::size_t label = number_of(labels.empty() ? "" : labels[i]);
    ++hits_[cells[i] / cols_ / block_ * blocks_.cols + cells[i] % cols_ / block_][label];
    ++totals_[label];
  }
}

std::size_t hit_map::number_of(const std::string& label) {
  if (const auto found = numbers_.find(label); found != numbers_.end()) return found->second;
  if (names_.size() < most_labels) numbers_[label] = names_.size();
  if (names_.size() <= most_labels) {
    names_.push_back(names_.size() < most_labels ? printable(label) : "(all later labels)");
    totals_.push_back(0);
  }
  return names_.size() - 1;
}

// By name while each can have a colour, so that two reports agree; else the commonest first.
std::vector<std::size_t> hit_map::labels_in_order() const {
  std::vector<std::size_t> order(names_.size());
  std::iota(order.begin(), order.end(), 0);
  const bool by_name = names_.size() <= category_colours.size();
  std::sort(order.begin(), order.end(), [&](std::size_t a, std::size_t b) {
    return by_name || totals_[a] == totals_[b] ? names_[a] < names_[b] : totals_[a] > totals_[b];
  });
  return order;
}

std::int64_t hit_map::hits_of_full_disc() const {
  std::vector<std::int64_t> totals{1};
  for (const auto& [block, hits] : hits_) totals.push_back(total_of(hits));
  std::sort(totals.begin(), totals.end(), std::greater());
  return totals[totals.size() / cells_per_full_disc];
}

html hit_map::picture() const {
  std::vector<std::string_view> colours(names_.size(), other_colour);
  std::string legend;
  const std::vector<std::size_t> order = labels_in_order();
  for (std::size_t i = 0; i < std::min(order.size(), category_colours.size()); ++i) {
    colours[order[i]] = category_colours[i];
    if (!names_[order[i]].empty()) legend += legend_entry(category_colours[i], names_[order[i]]);
  }
  if (order.size() > category_colours.size()) legend += legend_entry(other_colour, "others");

  const std::int64_t full = hits_of_full_disc();
  std::size_t all_slices = 0;
  for (const auto& [block, hits] : hits_) all_slices += slices_of(hits, colours).size();
  const bool sliced = all_slices <= most_slices;
  if (!sliced) legend += "<li>a disc shows only its commonest colour</li>";

  std::string discs;
  for (const auto& [block, hits] : hits_) {
    slice_sizes slices = slices_of(hits, colours);
    if (!sliced) slices = {*std::ranges::max_element(slices, {}, &slice_sizes::value_type::second)};
    const std::int64_t total = total_of(hits);
    const double size =
        std::sqrt(static_cast<double>(std::min(total, full)) / static_cast<double>(full));
    const std::int64_t row = block / blocks_.cols;
    const std::int64_t col = block % blocks_.cols;
    discs += fmt::format(
        "<g transform=\"translate({} {})\"><title>row {}, column {}: {}</title>{}</g>\n",
        (static_cast<double>(col) + 0.5) * cell_size, (static_cast<double>(row) + 0.5) * cell_size,
        row * block_, col * block_, counted(total, "hit"),
        draw_disc(std::max(smallest_radius, largest_radius * size), slices));
  }
  return {fmt::format(
      "<svg viewBox=\"0 0 {0} {1}\" style=\"{2}\" role=\"img\" aria-label=\"Hits\">"
      "<rect width=\"{0}\" height=\"{1}\" fill=\"#f4f5f7\"/>\n{3}</svg>\n"
      "<ul class=\"legend\">{4}<li>a full disc is {5} or more</li></ul>\n",
      static_cast<double>(blocks_.cols) * cell_size, static_cast<double>(blocks_.rows) * cell_size,
      blocks_.css(), discs, legend, counted(full, "hit"))};
}

html hit_map::label_table() const {
  if (names_.empty() || names_.front().empty()) return {};
  std::vector<std::int64_t> leading(names_.size());
  for (const auto& [block, hits] : hits_) {
    const auto leader = std::max_element(hits.begin(), hits.end(),
                                         [](auto a, auto b) { return a.second < b.second; });
    leading[leader->first] += leader->second;
  }
  std::vector<std::vector<std::string>> rows;
  for (const std::size_t label : labels_in_order()) {
    if (rows.size() == most_table_rows) {
      rows.push_back({fmt::format("and {} more", names_.size() - most_table_rows)});
      break;
    }
    const double share = static_cast<double>(leading[label]) / static_cast<double>(totals_[label]);
    rows.push_back(
        {names_[label], with_commas(totals_[label]), fmt::format("{:.0f}%", 100 * share)});
  }
  const std::vector<std::string> header{"Label", "Observations", "Share where it is the commonest"};
  return table(header, rows);
}

}  // namespace app::report
