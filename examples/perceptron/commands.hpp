// The subcommands of `perceptron`.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>

#include "common/options.hpp"

namespace app {

struct perceptron_arguments {
  std::filesystem::path data;  ///< Empty for the glyphs.
  table_options table;

  // For train.
  std::optional<std::int64_t> glyphs;
  std::optional<scale_kind> scale;
  std::optional<double> rate;
  std::int64_t rounds = 1000;

  // For classify.
  std::filesystem::path model;
};

void train_perceptron(const perceptron_arguments& given, const common_options& options);
void classify_table(const perceptron_arguments& given, const common_options& options);

}  // namespace app
