// What the first rows of a text table say about its numbers and its columns.
#pragma once

#include <optional>

#include "common/table/cell.hpp"
#include "common/table/line_reader.hpp"
#include "common/table/record.hpp"

namespace app {

/// The decimal mark that the sample uses, if it uses any. Where that is open to doubt, throws an
/// `input_error` that names --decimal.
std::optional<char> guess_decimal_mark(const record_source& source, const line_reader& lines);

/// The decimal mark that one cell proves, if it proves any: "1,234" beside commas or tabs does not.
std::optional<char> decimal_mark_of(std::string_view cell, char separator);

/// Completes the profiles of the source's columns from its sample.
void profile_columns(record_source& source, number_style style);

}  // namespace app
