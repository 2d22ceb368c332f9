// The subcommands of `ubisom`.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "common/options.hpp"

namespace app {

/// What is unset takes its default, or its value in the resumed model.
struct train_arguments {
  std::filesystem::path data;
  table_options table;

  std::optional<std::int64_t> rows, cols, window;
  std::optional<double> beta;
  std::optional<std::pair<double, double>> rate, radius;

  std::optional<scale_kind> scale;
  std::optional<std::pair<double, double>> range;
  std::filesystem::path range_from;

  std::optional<std::int64_t> steps;
  std::filesystem::path init, resume;
};

struct project_arguments {
  std::filesystem::path model, data;
  table_options table;
};

void train(const train_arguments& arguments, const common_options& options);
void project(const project_arguments& arguments, const common_options& options);

std::vector<std::string> stream_names();

/// `stream` is a position in `stream_names()`.
void generate(std::size_t stream, const common_options& options);

}  // namespace app
