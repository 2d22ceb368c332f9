// The shape of a text table's data rows, against which the lines above them are judged.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "common/table/record.hpp"

namespace app {

/// What a row holds in the columns that hold numbers further down.
struct row_content {
  std::size_t numbers = 0;
  std::size_t texts = 0;
  std::size_t filled = 0;  ///< Those two, and marks of missing values.
};

struct table_body {
  std::size_t cells = 0;             ///< In a typical row, counting empty ones at its end.
  std::size_t width = 0;             ///< Up to the last column that any such row fills.
  std::vector<std::size_t> numeric;  ///< The columns that are mostly numbers. Maybe none.
  std::size_t first_complete = 0;    ///< The first row with all its numbers, else the last row.

  row_content content_of(const record& row) const;
};

table_body measure_body(std::span<const record> rows);

/// Whether `column` holds 0, 1, 2... or 1, 2, 3... down the rows.
bool counts_rows(std::span<const record> rows, std::size_t column);

}  // namespace app
