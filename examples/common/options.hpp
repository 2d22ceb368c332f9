// The options that the programs have in common.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

#include "common/command.hpp"
#include "common/report/page.hpp"
#include "common/scaling.hpp"
#include "common/summary.hpp"
#include "common/table/table.hpp"

namespace app {

struct common_options {
  explicit common_options(const std::string& program) : out(program + "-out") {}

  std::string device;
  std::optional<std::uint64_t> seed;  ///< Unset means 0, or a resumed model's own.
  std::filesystem::path out;
  bool json = false;

  /// Makes the chosen device current, and names it in `results`.
  void open_device(summary& results) const;

  /// Saves the report, and prints `results` on standard output in the form that was asked for.
  void finish(summary& results, const report::page& page) const;
};

/// --device, --seed, --out and --json.
void add_common_options(command& to, common_options& options);

/// --label, --ignore, --header and the rest that docs/tables.md lists.
void add_table_options(command& to, table_options& options);

/// --scale. `default_kind` is for the help text.
void add_scale_option(command& to, std::optional<scale_kind>& kind, scale_kind default_kind);

}  // namespace app
