// The subcommands of `ubisom`.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "common/maps/settings.hpp"
#include "common/options.hpp"
#include "ubisom/wire/address.hpp"

namespace app {

/// What is unset takes its default, or its value in the resumed model.
struct train_arguments : scaling_arguments {
  std::filesystem::path data;
  table_options table;

  std::optional<std::int64_t> rows, cols, window;
  std::optional<double> beta;
  std::optional<std::pair<double, double>> rate, radius;

  std::optional<std::int64_t> steps;
  std::filesystem::path init, resume;
};

struct project_arguments {
  std::filesystem::path model, data;
  table_options table;
};

struct send_arguments {
  std::filesystem::path data;
  table_options table;
  server_address server;
  std::optional<double> rate;
  std::int64_t batch = 1000;
  bool resume = false;
  bool checkpoint = false;
  bool json = false;
};

void train(const train_arguments& arguments, const common_options& options);
void project(const project_arguments& arguments, const common_options& options);
void send_rows(const send_arguments& given);

std::vector<std::string> stream_names();

/// `stream` is a position in `stream_names()`.
void generate(std::size_t stream, const common_options& options);

}  // namespace app
