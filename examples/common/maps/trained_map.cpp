#include "common/maps/trained_map.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "common/csv_writer.hpp"
#include "common/input_error.hpp"
#include "common/maps/settings.hpp"
#include "common/model_file.hpp"
#include "common/table/cell.hpp"
#include "common/text.hpp"
#include "common/to_device.hpp"

namespace app {
namespace {

sinew::matrix<float> read_units(const std::filesystem::path& path, const trained_map& map,
                                summary& results) {
  table_options options;
  options.features = map.feature_names;
  options.label = "none";
  // map.csv repeats the data's names, and names such as wavelengths would pass for a unit.
  if (std::any_of(options.features.begin(), options.features.end(), could_be_number)) {
    options.header = true;
  }
  const table units = read_table(path, options);
  for (const std::string& warning : units.schema.warnings) results.warn(warning);
  if (units.rows() != map.units.rows()) {
    throw input_error(fmt::format(
        "--init: {} has {}, but a map of {} x {} has {}. Give its size with --rows and --cols.",
        units.schema.source, counted(units.rows(), "row"), map.grid.rows, map.grid.cols,
        counted(map.units.rows(), "unit")));
  }
  return to_device(units, units.schema, map.scale);
}

}  // namespace

trained_map trained_map::load(const std::filesystem::path& path) {
  const model_file file = model_file::load(path, std::array<std::string_view, 2>{"ubisom", "som"});
  const report::grid grid{file.number<std::int64_t>("options.rows"),
                          file.number<std::int64_t>("options.cols")};
  const std::vector<std::string>& names = file.texts("features");
  if (grid.rows < 1 || grid.cols < 1 || names.empty()) file.reject("its map is empty");
  check_map_size(grid, std::ssize(names));
  const std::vector<std::int64_t> shape{grid.rows * grid.cols, std::ssize(names)};
  return {sinew::matrix<float>(shape[0], shape[1], file.array<float>("state.map", shape)), grid,
          scaling::load(file, names.size()), names};
}

void trained_map::save(const std::filesystem::path& path) const {
  model_file file("som");
  file.put_number("options.rows", grid.rows);
  file.put_number("options.cols", grid.cols);
  file.put_texts("features", feature_names);
  scale.store(file);
  file.put_array("state.map", {units.rows(), units.cols()}, to_vector(units));
  file.save(path);
}

void write_units(const std::filesystem::path& path, const trained_map& map,
                 const table_schema& schema) {
  write_csv(path, schema.feature_captions(), map.scale.invert(to_vector(map.units)));
}

sinew::matrix<float> starting_units(const trained_map& random, const std::filesystem::path& init,
                                    summary& results) {
  if (!init.empty()) return read_units(init, random, results);
  std::vector<float> units = to_vector(random.units);
  for (std::size_t i = 0; i < units.size(); ++i) {
    if (random.scale.is_constant(i % random.feature_names.size())) units[i] = 0;
  }
  return sinew::matrix<float>(random.units.rows(), random.units.cols(), units);
}

}  // namespace app
