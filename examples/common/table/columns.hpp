// Decides which columns are features and which is the label, whatever the file's format.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "common/table/table.hpp"

namespace app {

enum class column_kind {
  unknown,  ///< Until the rows have been looked at.
  numbers,
  text,
  nominal,  ///< Declared to hold categories, even if they are written as numbers.
  key,      ///< Known not to be a measurement.
  empty,
};

/// What is known of a column from the file's head and its first rows.
struct column_profile {
  std::string name;
  column_kind kind = column_kind::unknown;
  bool guessed = false;     ///< The kind comes from the first rows, and later ones may belie it.
  bool identifies = false;  ///< The values look like identifiers.
  bool mostly_numbers = false;  ///< Guessed, and numbers outnumber texts in the first rows.
  std::string first_text{};     ///< The first cell there that is text, if any is.
};

/// "class" or "label", in any letter case.
bool is_label_name(std::string_view name);

struct column_choice {
  table_schema schema;

  /// Columns that are not features only because no number was expected in them.
  std::vector<column> presumed_not_numeric;
};

/// Applies `options` to the columns of the file called `source`. Throws `input_error`.
column_choice choose_columns(const std::string& source, std::span<const column_profile> columns,
                             const table_options& options);

}  // namespace app
