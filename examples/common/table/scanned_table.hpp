// A table that is gone through several times, without having to fit in memory.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>

#include "common/table/table.hpp"

namespace app {

class scanned_table {
 public:
  /// 128 MiB of doubles, past which reading a file again is better than holding it.
  static constexpr std::size_t default_values_kept = 1 << 24;

  /// Reads the table once, showing its values to `observe`, so that any fault in it is found before
  /// the work starts. It is kept in memory if it is small, or is a pipe and cannot be read again.
  scanned_table(std::filesystem::path path, table_options options,
                const std::function<void(const table_schema&, const row_batch&)>& observe,
                std::size_t values_kept = default_values_kept);

  const table_schema& schema() const { return schema_; }
  std::int64_t rows() const { return rows_; }
  std::int64_t skipped() const { return skipped_; }

  /// Starts another pass. The reader must not outlive this table.
  std::unique_ptr<table_reader> open() const;

 private:
  std::filesystem::path path_;
  table_options options_;
  table_schema schema_;
  std::int64_t rows_ = 0;
  std::int64_t skipped_ = 0;
  std::optional<row_batch> kept_{std::in_place};
};

}  // namespace app
