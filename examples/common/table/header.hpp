// Tells a text table's title, header and data apart.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "common/table/body.hpp"
#include "common/table/record.hpp"

namespace app {

struct header {
  std::size_t row = 0;             ///< All the rows below it are data.
  std::vector<std::string> names;  ///< Empty for a column that it leaves unnamed.
};

/// A row that starts with "# ". A spreadsheet's "#DIV/0!" is not one.
bool is_comment(const record& row);

/// The row that names the columns, if one plainly does. With `required`, the likeliest one.
std::optional<header> find_header(std::span<const record> rows, const table_body& body,
                                  bool required);

/// Where the data start in a table with no header.
std::size_t first_data_row(std::span<const record> rows, const table_body& body);

/// Whether that row could as well be a header: it mixes text with its numbers, or they are years
/// or column numbers.
bool could_be_header(std::span<const record> data, const table_body& body);

}  // namespace app
