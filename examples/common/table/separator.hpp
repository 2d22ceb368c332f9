// Guesses what stands between the cells of a text table.
#pragma once

#include <deque>
#include <optional>

#include "common/table/line_reader.hpp"

namespace app {

/// A tab, a semicolon, a comma or a space, whichever is first to cut most lines cleanly into
/// numbers. `decimal` is the decimal mark, if the user has given one.
char guess_separator(const std::deque<line>& sample, std::optional<char> decimal);

}  // namespace app
