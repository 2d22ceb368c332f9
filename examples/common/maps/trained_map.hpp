// A self-organising map with what it takes to place a user's data on it, and its files.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "common/report/heat_map.hpp"
#include "common/scaling.hpp"
#include "common/summary.hpp"
#include "sinew/sinew.hpp"

namespace app {

struct trained_map {
  sinew::matrix<float> units;  ///< In scaled units.
  report::grid grid;
  scaling scale;
  std::vector<std::string> feature_names;  ///< Empty strings for a table that had no header.

  /// Reads a model of `som`, or one of `ubisom`, which has the same entries and more. Throws
  /// `input_error`.
  static trained_map load(const std::filesystem::path& path);

  /// Writes a model of `som`.
  void save(const std::filesystem::path& path) const;
};

/// Writes map.csv: a unit a row, in the units of the data that `schema` describes.
void write_units(const std::filesystem::path& path, const trained_map& map,
                 const table_schema& schema);

/// The units in `init`, which is such a file. Throws `input_error` unless they fit the map. With no
/// `init`, those of `random`, but 0 in constant columns, where noise would count in every distance.
sinew::matrix<float> starting_units(const trained_map& random, const std::filesystem::path& init,
                                    summary& results);

}  // namespace app
