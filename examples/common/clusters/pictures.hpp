// The report's pictures of a partition.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "common/clusters/partition.hpp"
#include "common/ranks.hpp"
#include "common/report/page.hpp"

namespace app {

/// The rows that a picture shows: their numbers, and their coordinates.
struct drawn_rows {
  std::vector<std::size_t> numbers;
  std::vector<std::vector<double>> coordinates;
};

/// Chooses them among the rows of all ranks, and brings their `width` coordinates to rank 0.
drawn_rows choose_drawn_rows(const row_coordinates& row, std::size_t width,
                             const sinew::row_shares& shares);

/// The clusters on two principal axes. `rings` has as many coordinates for each cluster, in turn.
/// `explanation` says what the coordinates and the rings are.
void draw_clusters(report::page& page, const partition& found, const drawn_rows& dots,
                   std::span<const std::vector<double>> rings, std::string_view explanation);

/// How the labels are spread over the clusters, if there are labels.
void draw_labels(report::page& page, const partition& found);

struct shaded_cell {
  std::string text;
  double shade = 0;  ///< From 0 to 1.
};

/// A heat map with a row for each name and a column for each cluster.
report::html cluster_table(std::span<const std::string> names, std::size_t clusters,
                           const std::function<shaded_cell(std::size_t row, std::size_t k)>& cell);

}  // namespace app
