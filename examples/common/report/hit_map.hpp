// Where observations fall on a grid, and with which labels.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "common/report/heat_map.hpp"
#include "common/report/html.hpp"

namespace app::report {

/// Gathers hits batch by batch, in memory that does not grow with their number.
class hit_map {
 public:
  explicit hit_map(grid cells);

  /// `cells` are numbered row by row. `labels` has one entry for each, or none.
  void add(std::span<const std::int64_t> cells, std::span<const std::string> labels);

  /// A disc for each cell, whose area shows its hits and whose slices show their labels.
  html picture() const;

  /// Each label's observations and the share of them on cells that it leads. Empty without labels.
  html label_table() const;

 private:
  using tally = std::map<std::size_t, std::int64_t>;  // Hits by label.

  std::size_t number_of(const std::string& label);
  std::vector<std::size_t> labels_in_order() const;
  std::int64_t hits_of_full_disc() const;

  std::int64_t block_;  // A large grid is drawn in blocks of this many cells a side.
  grid blocks_;
  std::int64_t cols_;
  std::map<std::int64_t, tally> hits_;  // By block.
  std::map<std::string, std::size_t> numbers_;
  std::vector<std::string> names_;
  std::vector<std::int64_t> totals_;
};

}  // namespace app::report
