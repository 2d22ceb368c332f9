#include "common/table/profile.hpp"

#include <fmt/core.h>

#include <cmath>
#include <set>

#include "common/table/body.hpp"
#include "common/text.hpp"

namespace app {
namespace {

// In fewer rows than this, distinct values are no sign of anything.
constexpr std::size_t fewest_identifiers = 10;

// Real identifiers repeat now and then, when one subject was measured twice.
constexpr double least_distinct_share = 0.9;

bool is_number(std::string_view cell, number_style style) {
  return read_cell(cell, style).kind == cell_kind::number;
}

bool is_mostly_numbers(std::span<const record> rows, std::size_t column) {
  std::size_t numbers = 0;
  std::size_t texts = 0;
  for (const record& row : rows) {
    const cell_kind kind = kind_in_any_style(row[column]);
    if (kind == cell_kind::number) ++numbers;
    if (kind == cell_kind::text) ++texts;
  }
  return numbers >= texts;
}

struct sighting {
  std::int64_t line = 0;
  std::string_view cell;
};

// The first cell of each sort that bears on the decimal mark.
struct sightings {
  std::optional<sighting> point, comma, doubtful, grouped;

  void add(sighting seen, char separator) {
    const std::optional<char> mark = decimal_mark_of(seen.cell, separator);
    if (!mark && (is_number(seen.cell, {}) || !could_be_number(seen.cell))) return;
    auto& unproven = is_number(seen.cell, {.decimal = ','}) ? doubtful : grouped;
    auto& proven = mark == '.' ? point : comma;
    auto& first = mark ? proven : unproven;
    if (!first) first = seen;
  }
};

struct column_tally {
  std::size_t numbers = 0;
  std::size_t whole_numbers = 0;
  std::size_t texts = 0;
  std::size_t filled = 0;
  std::string_view first_text;
  std::set<std::string_view> distinct;

  column_tally(std::span<const record> rows, std::size_t column, number_style style) {
    for (const record& row : rows) {
      const cell_value value = read_cell(row[column], style);
      if (value.kind == cell_kind::number) {
        ++numbers;
        if (value.number == std::floor(value.number)) ++whole_numbers;
      }
      if (value.kind == cell_kind::text && texts++ == 0) first_text = row[column];
      if (!row[column].empty()) ++filled;
      distinct.insert(row[column]);
    }
  }

  // A mixed column takes the side of its majority, so that the error points at the odd cell.
  column_kind kind() const {
    if (filled == 0) return column_kind::empty;
    return texts > numbers ? column_kind::text : column_kind::numbers;
  }
};

}  // namespace

std::optional<char> decimal_mark_of(std::string_view cell, char separator) {
  if (cell.find('.') != std::string_view::npos && is_number(cell, {})) return '.';
  if (cell.find(',') == std::string_view::npos || !is_number(cell, {.decimal = ','})) {
    return std::nullopt;
  }
  // Semicolons separate cells in just those countries where a comma is the decimal mark.
  if (separator != ';' && is_number(cell, {.decimal = '.', .grouped = true})) return std::nullopt;
  return ',';
}

std::optional<char> guess_decimal_mark(const record_source& source, const line_reader& lines) {
  sightings seen;
  for (std::size_t column = 0; column < source.columns.size(); ++column) {
    const column_kind kind = source.columns[column].kind;
    if (kind != column_kind::unknown && kind != column_kind::numbers) continue;
    if (!is_mostly_numbers(source.sample, column)) continue;
    for (const record& row : source.sample) seen.add({row.line, row[column]}, source.separator);
  }

  constexpr std::string_view advice =
      "Say which mark is the decimal one with --decimal point or --decimal comma.";
  if (seen.grouped) {
    lines.fail(seen.grouped->line, fmt::format("{} seems to have marks between its thousands. {}",
                                               in_quotes(seen.grouped->cell), advice));
  }
  if (seen.point && seen.comma) {
    lines.fail(seen.comma->line,
               fmt::format("{} has a decimal comma, but {} on line {} has a point. {}",
                           in_quotes(seen.comma->cell), in_quotes(seen.point->cell),
                           seen.point->line, advice));
  }
  if (seen.comma) return ',';
  if (seen.doubtful) {
    lines.fail(seen.doubtful->line,
               fmt::format("the comma in {} may mark decimals or thousands. {}",
                           in_quotes(seen.doubtful->cell), advice));
  }
  return seen.point ? std::optional('.') : std::nullopt;
}

void profile_columns(record_source& source, number_style style) {
  const std::size_t rows = source.sample.size();
  for (std::size_t column = 0; column < source.columns.size(); ++column) {
    column_profile& profile = source.columns[column];
    const column_tally tally(source.sample, column, style);
    profile.guessed = profile.kind == column_kind::unknown;
    if (profile.guessed) profile.kind = tally.kind();
    profile.mostly_numbers = profile.guessed && tally.numbers > tally.texts;
    profile.first_text = tally.first_text;

    const bool distinct = static_cast<double>(tally.distinct.size()) >=
                          least_distinct_share * static_cast<double>(rows);
    const bool serial =
        tally.whole_numbers == rows && (column == 0 || counts_rows(source.sample, column));
    profile.identifies =
        rows >= fewest_identifiers && distinct && (serial || profile.kind == column_kind::text);
  }
}

}  // namespace app
