// The values of command-line options. Each parser throws an `input_error` that says what it wanted.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>

namespace app {

/// Accepts 1e6 too.
std::int64_t parse_integer(std::string_view text, std::int64_t least, std::int64_t most);

std::uint64_t parse_seed(std::string_view text);

/// A finite number.
double parse_number(std::string_view text);

/// "0.1,0.08"
std::pair<double, double> parse_pair(std::string_view text);

/// The position of `text` among `choices`, in any letter case.
std::size_t parse_choice(std::string_view text, std::span<const std::string> choices);

}  // namespace app
