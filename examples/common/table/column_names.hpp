// Finding columns by name, and naming them in messages.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "common/table/table.hpp"

namespace app {

/// `column "ash"`, or `column 3` for one with no name.
std::string shown(const column& which);

/// "a, b, c", cut short where there are many.
std::string listed(std::span<const column> columns);
std::string listed_names(std::span<const std::string> names);

/// The number of the column that `selector`, given to `flag`, stands for. Throws `input_error`.
std::size_t find_column(const std::string& source, std::span<const column> columns,
                        std::string_view flag, std::string_view selector);

/// The columns with the `wanted` names, in that order, whatever their letter case and punctuation.
/// None unless each name is found exactly once.
std::vector<column> match_by_name(std::span<const std::string> wanted,
                                  std::span<const column> columns);

/// Throws `input_error` unless the schema's features can stand for the `wanted` ones in order.
/// Adds a warning if their names differ.
void check_by_position(std::span<const std::string> wanted, table_schema& schema);

}  // namespace app
