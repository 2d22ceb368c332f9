#include "common/arguments.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "common/input_error.hpp"
#include "common/table/cell.hpp"
#include "common/text.hpp"

namespace app {

std::int64_t parse_integer(std::string_view text, std::int64_t least, std::int64_t most) {
  const auto [kind, number] = read_cell(text);
  if (kind != cell_kind::number || number != std::floor(number) ||
      number < static_cast<double>(least) || number > static_cast<double>(most)) {
    throw input_error(fmt::format("{} is not a whole number from {} to {}.", in_quotes(text),
                                  with_commas(least), with_commas(most)));
  }
  return static_cast<std::int64_t>(number);
}

std::uint64_t parse_seed(std::string_view text) {
  std::uint64_t seed = 0;
  const auto [end, status] = std::from_chars(text.begin(), text.end(), seed);
  if (status != std::errc() || end != text.end()) {
    throw input_error(in_quotes(text) + " is not a whole number from 0 to 2^64 - 1.");
  }
  return seed;
}

double parse_number(std::string_view text) {
  const auto [kind, number] = read_cell(text);
  if (kind != cell_kind::number) throw input_error(in_quotes(text) + " is not a number.");
  return number;
}

std::pair<double, double> parse_pair(std::string_view text) {
  const std::vector<std::string> parts = split(text, ',');
  if (parts.size() != 2) {
    throw input_error(in_quotes(text) + " is not two numbers with a comma between them.");
  }
  return {parse_number(parts[0]), parse_number(parts[1])};
}

std::size_t parse_choice(std::string_view text, std::span<const std::string> choices) {
  const auto found = std::find(choices.begin(), choices.end(), folded(text));
  if (found == choices.end()) {
    throw input_error(
        fmt::format("{} is not one of {}.", in_quotes(text), fmt::join(choices, ", ")));
  }
  return static_cast<std::size_t>(found - choices.begin());
}

}  // namespace app
