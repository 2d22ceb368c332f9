#include "common/table/body.hpp"

#include <algorithm>
#include <map>

#include "common/table/cell.hpp"

namespace app {
namespace {

bool has_number(const record& row) {
  return std::any_of(row.cells.begin(), row.cells.end(), could_be_number);
}

// The commonest length of a row with numbers. A header of that length votes for it too.
std::size_t typical_length(std::span<const record> rows) {
  std::map<std::size_t, int> votes;
  for (const record& row : rows) ++votes[row.cells.size()];
  std::pair<int, std::size_t> best{0, 0};
  for (const record& row : rows) {
    if (has_number(row)) best = std::max(best, {votes[row.cells.size()], row.cells.size()});
  }
  return best.second;
}

}  // namespace

row_content table_body::content_of(const record& row) const {
  row_content content;
  for (const std::size_t column : numeric) {
    const cell_kind kind = kind_in_any_style(row[column]);
    if (kind == cell_kind::number) ++content.numbers;
    if (kind == cell_kind::text) ++content.texts;
    if (!row[column].empty()) ++content.filled;
  }
  return content;
}

table_body measure_body(std::span<const record> rows) {
  table_body body;
  body.cells = typical_length(rows);

  std::vector<int> numbers(body.cells);
  std::vector<int> texts(body.cells);
  for (const record& row : rows) {
    if (row.cells.size() != body.cells || !has_number(row)) continue;
    body.width = std::max(body.width, row.width());
    for (std::size_t column = 0; column < body.cells; ++column) {
      const cell_kind kind = kind_in_any_style(row[column]);
      if (kind == cell_kind::number) ++numbers[column];
      if (kind == cell_kind::text) ++texts[column];
    }
  }
  for (std::size_t column = 0; column < body.cells; ++column) {
    if (numbers[column] > 0 && numbers[column] >= texts[column]) body.numeric.push_back(column);
  }

  while (body.first_complete + 1 < rows.size() &&
         body.content_of(rows[body.first_complete]).numbers < body.numeric.size()) {
    ++body.first_complete;
  }
  return body;
}

bool counts_rows(std::span<const record> rows, std::size_t column) {
  if (rows.empty()) return false;
  std::size_t expected = rows.front()[column] == "0" ? 0 : 1;
  return std::all_of(rows.begin(), rows.end(),
                     [&](const record& row) { return row[column] == std::to_string(expected++); });
}

}  // namespace app
