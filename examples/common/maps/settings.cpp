#include "common/maps/settings.hpp"

#include <fmt/core.h>

#include <cmath>

#include "common/arguments.hpp"
#include "common/input_error.hpp"
#include "common/maps/ubisom_model.hpp"
#include "common/options.hpp"
#include "common/table/scanned_table.hpp"
#include "common/text.hpp"

namespace app {
namespace {

// Past these a typing mistake is likelier than a need, and would take the computer's memory.
constexpr std::int64_t max_units = 1 << 20;
constexpr std::int64_t max_map_values = 1 << 27;

std::pair<double, double> parse_range(const std::string& text) {
  const auto [low, high] = parse_pair(text);
  if (low >= high || std::isinf(high - low)) throw input_error("LO must be less than HI.");
  return {low, high};
}

}  // namespace

void add_grid_options(command& to, std::optional<std::int64_t>& rows,
                      std::optional<std::int64_t>& cols) {
  to.option({"--rows", "N", "Rows of units (default 20)"},
            [&](const std::string& text) { rows = parse_integer(text, 1, max_units); });
  to.option({"--cols", "N", "Columns of units (default 40)"},
            [&](const std::string& text) { cols = parse_integer(text, 1, max_units); });
}

void add_window_option(command& to, std::optional<std::int64_t>& window) {
  to.option({"--window", "N", "Steps to order in, and to average over (default 2000)"},
            [&](const std::string& text) { window = parse_integer(text, 2, max_window); });
}

void add_scaling_options(command& to, scaling_arguments& given, scale_kind default_kind) {
  to.group("Scaling");
  add_scale_option(to, given.scale, default_kind);
  to.option({"--range", "LO,HI", "Scale this range to [0, 1] in every column"},
            [&](const std::string& text) { given.range = parse_range(text); });
  to.path({"--range-from", "FILE", "Scale as this table would be scaled"}, given.range_from);
  to.exclude("--range", "--range-from");
}

void check_scaling(const scaling_arguments& given) {
  if (given.range && given.scale.value_or(scale_kind::minmax) != scale_kind::minmax) {
    throw input_error("--range goes with --scale minmax only.");
  }
  if (!given.range_from.empty() && given.scale == scale_kind::none) {
    throw input_error("--range-from has no use with --scale none.");
  }
}

std::pair<std::vector<std::string>, scaling> reference_scaling(const scaling_arguments& given,
                                                               scale_kind kind, table_options table,
                                                               std::vector<std::string> names,
                                                               summary& results) {
  column_statistics statistics(names.size());
  table.features = std::move(names);
  const scanned_table reference(
      given.range_from, std::move(table),
      [&](const table_schema&, const row_batch& rows) { statistics.add(rows.values); }, 0);
  for (const std::string& warning : reference.schema().warnings) results.warn(warning);
  return {reference.schema().feature_names(), scaling(kind, statistics)};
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
