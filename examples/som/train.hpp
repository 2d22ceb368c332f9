// What `som` does.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <utility>

#include "common/options.hpp"
#include "sinew/communicator.hpp"

namespace app {

/// What is unset takes its default.
struct som_arguments {
  std::filesystem::path data, init;
  table_options table;
  std::optional<scale_kind> scale;
  std::optional<std::int64_t> rows, cols, epochs;
  std::optional<std::pair<double, double>> rate, radius;
  bool online = false;
};

void train_som(const som_arguments& given, const common_options& options,
               const sinew::communicator& ranks);

}  // namespace app
