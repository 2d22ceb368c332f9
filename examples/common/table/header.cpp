#include "common/table/header.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "common/table/cell.hpp"

namespace app {
namespace {

// Fewer consecutive numbers than this are too easily data.
constexpr std::size_t shortest_numbered_header = 3;
constexpr double first_year = 1800;
constexpr double last_year = 2200;

// The row as a list of column names, if it has the length for that.
std::optional<record> as_names(std::span<const record> rows, std::size_t index,
                               const table_body& body) {
  record names = rows[index];
  // NumPy writes its header as a comment.
  if (names[0] == "#" && names.width() > body.cells) names.cells.erase(names.cells.begin());
  if (names[0].starts_with("# ")) names.cells[0].erase(0, 2);
  // R leaves out the cell above its row numbers.
  if (names.cells.size() + 1 == body.width && names.width() > 1 &&
      counts_rows(rows.subspan(index + 1), 0)) {
    names.cells.emplace(names.cells.begin());
  }
  if (names.cells.size() < body.width || names.width() > body.cells) return std::nullopt;
  return names;
}

bool ascends_by_one(const record& row, std::span<const std::size_t> columns) {
  double expected = read_cell(row[columns.front()]).number;
  return std::all_of(columns.begin(), columns.end(), [&](std::size_t column) {
    return row[column] == std::to_string(std::llround(expected++));
  });
}

// ",0,1,2": what pandas writes for columns that have no names.
bool is_numbered_beside_index(const record& names, const table_body& body) {
  return names[0].empty() && names[1] == "0" && body.numeric.size() > 1 &&
         ascends_by_one(names, std::span(body.numeric).subspan(1));
}

// How strongly a row claims to be the header; 0 if it does not.
std::size_t claim(const record& names, const record& below, const table_body& body) {
  std::set<std::string_view> distinct;
  bool names_label = false;
  for (std::size_t column = 0; column < names.width(); ++column) {
    if (!names[column].empty() && !could_be_number(names[column])) distinct.insert(names[column]);
    names_label = names_label || (is_label_name(names[column]) && below[column] != names[column]);
  }
  if (names_label || is_numbered_beside_index(names, body)) return names.width() + 1;
  const row_content content = body.content_of(names);
  // A spreadsheet pads a title with separators, but a header spans the columns.
  const bool spans =
      2 * content.filled > body.numeric.size() || names.width() > body.numeric.back();
  return spans && content.texts > content.numbers ? distinct.size() : 0;
}

bool has_shape_of_data(const record& row, const table_body& body) {
  return row.cells.size() == body.cells && (row.width() > 1 || body.cells == 1) && !is_comment(row);
}

bool has_fraction(std::span<const record> rows, const table_body& body) {
  return std::any_of(rows.begin(), rows.end(), [&](const record& row) {
    return std::any_of(body.numeric.begin(), body.numeric.end(), [&](std::size_t column) {
      return row[column].find_first_of(".,") != std::string_view::npos;
    });
  });
}

}  // namespace

bool is_comment(const record& row) { return row[0] == "#" || row[0].starts_with("# "); }

std::optional<header> find_header(std::span<const record> rows, const table_body& body,
                                  bool required) {
  std::optional<header> best;
  std::optional<header> first_to_fit;
  std::size_t best_claim = 0;
  for (std::size_t i = 0; i <= body.first_complete && i + 1 < rows.size(); ++i) {
    const std::optional<record> names = as_names(rows, i, body);
    if (!names) continue;
    if (!first_to_fit && names->width() >= body.width) first_to_fit = {i, names->cells};

    // Of two equal claims the lower wins, unless it directly follows the other: it is then a row
    // of units or of bad data, and is better reported than taken for the header.
    const std::size_t strength = claim(*names, rows[i + 1], body);
    const bool apart = best && rows[i].line > rows[best->row].line + 1;
    if (strength > best_claim || (strength == best_claim && apart)) {
      best = {i, names->cells};
      best_claim = strength;
    }
  }
  return best || !required ? best : first_to_fit;
}

std::size_t first_data_row(std::span<const record> rows, const table_body& body) {
  for (std::size_t i = 0; i < body.first_complete; ++i) {
    const row_content content = body.content_of(rows[i]);
    if (has_shape_of_data(rows[i], body) || (content.filled > 0 && content.texts == 0)) return i;
  }
  return body.first_complete;
}

bool could_be_header(std::span<const record> data, const table_body& body) {
  const record& first = data.front();
  if (body.content_of(first).texts > 0) return true;
  if (body.numeric.size() < shortest_numbered_header) return false;
  const double start = read_cell(first[body.numeric.front()]).number;
  const bool years = start >= first_year && start <= last_year;
  return (years || (start == 0 && has_fraction(data, body))) && ascends_by_one(first, body.numeric);
}

}  // namespace app
