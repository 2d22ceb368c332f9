// What the subcommands of `grnn` do.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>

#include "common/options.hpp"
#include "sinew/algorithms/grnn_workloads.hpp"
#include "sinew/communicator.hpp"

namespace app {

struct predict_arguments {
  std::filesystem::path train, test;
  table_options table;
  std::optional<scale_kind> scale;
  std::int64_t targets = 1;
  std::optional<double> sigma, sigma_scale;
  bool per_feature = false;
};

void predict(const predict_arguments& given, const common_options& options,
             const sinew::communicator& ranks);

/// What is unset takes its default.
struct generate_arguments {
  bool heat = false;  ///< Or else the Mandelbrot set.
  std::optional<std::int64_t> size, samples, points;
  std::optional<sinew::workloads::region> region;
  std::int64_t queries = 8192;
};

void generate(const generate_arguments& given, const common_options& options);

}  // namespace app
