// The report's pictures of a partition.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "common/clusters/partition.hpp"
#include "common/report/page.hpp"

namespace app {

/// Gives the coordinates of a row, by its number.
using row_coordinates = std::function<std::vector<double>(std::size_t)>;

/// The clusters on two principal axes. `rings` has as many coordinates for each cluster, in turn.
/// `explanation` says what the coordinates and the rings are.
void draw_clusters(report::page& page, const partition& found, const row_coordinates& row,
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
