// The settings that every self-organising map has, and their limits.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>

#include "common/command.hpp"
#include "common/report/heat_map.hpp"

namespace app {

/// --rows and --cols.
void add_grid_options(command& to, std::optional<std::int64_t>& rows,
                      std::optional<std::int64_t>& cols);

/// The "I,F" of --rate or --radius.
std::pair<double, double> parse_schedule(const std::string& text);

/// Throws `input_error` for a map past the limits that docs/programs.md states.
void check_map_size(report::grid units, std::int64_t features);

}  // namespace app
