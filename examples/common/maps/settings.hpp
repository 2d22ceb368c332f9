// The settings that every self-organising map has, and their limits.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "common/command.hpp"
#include "common/report/heat_map.hpp"
#include "common/scaling.hpp"
#include "common/summary.hpp"
#include "common/table/table.hpp"

namespace app {

/// --rows and --cols.
void add_grid_options(command& to, std::optional<std::int64_t>& rows,
                      std::optional<std::int64_t>& cols);

/// --window.
void add_window_option(command& to, std::optional<std::int64_t>& window);

/// A scaling that may have to be known before the data are.
struct scaling_arguments {
  std::optional<scale_kind> scale;
  std::optional<std::pair<double, double>> range;
  std::filesystem::path range_from;
};

/// --scale, --range and --range-from. `default_kind` is for the help text.
void add_scaling_options(command& to, scaling_arguments& given, scale_kind default_kind);

/// Throws `input_error` if they contradict each other.
void check_scaling(const scaling_arguments& given);

/// Scans --range-from for the features `names`, and gives their names there and their scaling.
std::pair<std::vector<std::string>, scaling> reference_scaling(const scaling_arguments& given,
                                                               scale_kind kind, table_options table,
                                                               std::vector<std::string> names,
                                                               summary& results);

/// The "I,F" of --rate or --radius.
std::pair<double, double> parse_schedule(const std::string& text);

/// Throws `input_error` for a map past the limits that docs/programs.md states.
void check_map_size(report::grid units, std::int64_t features);

}  // namespace app
