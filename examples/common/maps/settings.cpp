#include "common/maps/settings.hpp"

#include <fmt/core.h>

#include "common/arguments.hpp"
#include "common/input_error.hpp"
#include "common/text.hpp"

namespace app {
namespace {

// Past these a typing mistake is likelier than a need, and would take the computer's memory.
constexpr std::int64_t max_units = 1 << 20;
constexpr std::int64_t max_map_values = 1 << 27;

}  // namespace

void add_grid_options(command& to, std::optional<std::int64_t>& rows,
                      std::optional<std::int64_t>& cols) {
  to.option({"--rows", "N", "Rows of units (default 20)"},
            [&](const std::string& text) { rows = parse_integer(text, 1, max_units); });
  to.option({"--cols", "N", "Columns of units (default 40)"},
            [&](const std::string& text) { cols = parse_integer(text, 1, max_units); });
}

std::pair<double, double> parse_schedule(const std::string& text) {
  const auto ends = parse_pair(text);
  for (const double end : {ends.first, ends.second}) {
    if (end <= 0 || end > 1) throw input_error("both numbers must be above 0 and at most 1.");
  }
  return ends;
}

void check_map_size(report::grid units, std::int64_t features) {
  const double count = static_cast<double>(units.rows) * static_cast<double>(units.cols);
  if (count > max_units || count * static_cast<double>(features) > max_map_values) {
    throw input_error(fmt::format(
        "a map of {} x {} units with {} is past the limit of {} units and {} values. Lower --rows "
        "or --cols.",
        units.rows, units.cols, counted(features, "feature"), with_commas(max_units),
        with_commas(max_map_values)));
  }
}

}  // namespace app
