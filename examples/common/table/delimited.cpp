#include <fmt/core.h>

#include <algorithm>

#include "common/input_error.hpp"
#include "common/table/formats.hpp"
#include "common/table/header.hpp"
#include "common/table/separator.hpp"
#include "common/table/splitter.hpp"
#include "common/text.hpp"

namespace app {
namespace {

std::string separator_name(char separator) {
  switch (separator) {
    case ',':
      return "commas";
    case ';':
      return "semicolons";
    case '\t':
      return "tabs";
    case ' ':
      return "spaces";
    default:
      return "separator " + in_quotes({&separator, 1});
  }
}

// "1,5" is two whole numbers, or one with a decimal comma.
bool could_be_one_column(std::span<const record> data) {
  const auto digits = [](std::string_view cell) {
    return cell.find_first_not_of("0123456789") == std::string_view::npos;
  };
  return std::all_of(data.begin(), data.end(), [&](const record& row) {
    return row.cells.size() <= 2 && digits(row[0].substr(row[0].starts_with('-') ? 1 : 0)) &&
           digits(row[1]);
  });
}

// A line directly above the data that does not fit them is usually a title. But if it is their
// header, they have been split wrongly, or their label is about to be taken for a feature.
void check_line_above(const record& above, std::span<const record> data, const table_body& body,
                      const line_reader& lines, record_source& source) {
  if (above.line + 1 != data.front().line || is_comment(above) || above[0].starts_with("sep=")) {
    return;
  }
  const std::string as_title = fmt::format("If it is a title, use --skip-lines {}.", above.line);
  if (above.width() == 1) {
    if (source.separator != ',' || body.cells != 2 || !could_be_one_column(data)) return;
    lines.fail(above.line, fmt::format("{} may name one column of numbers with decimal commas. "
                                       "If so, use --decimal comma. {}",
                                       in_quotes(above[0]), as_title));
  }
  const std::string mismatch = fmt::format(
      "{} cells, but the rows below have {}, split at {}. If it is the header, check --separator "
      "and put quotes around cells that contain one. {}",
      above.width(), body.width, separator_name(source.separator), as_title);
  if (source.separator != ' ') lines.fail(above.line, mismatch);
  source.warnings.push_back(
      fmt::format("{}, line {} is left out: {}", lines.name(), above.line, mismatch));
}

// Where the data start in a table whose header was not found.
std::size_t start_without_header(const table_body& body, const table_options& options,
                                 const line_reader& lines, record_source& source) {
  const std::span<const record> rows = source.sample;
  const std::size_t start = first_data_row(rows, body);
  const auto data = rows.subspan(start);
  if (options.header == false) return start;

  if (start > 0) check_line_above(rows[start - 1], data, body, lines, source);
  if (options.header == true) {
    lines.fail(data.front().line,
               fmt::format("--header: no row of {} names stands above the data.", body.width));
  }
  if (could_be_header(data, body)) {
    lines.fail(data.front().line,
               "this could be the header or a row of data. Say which with --header or "
               "--no-header, or leave it out with --skip-lines.");
  }
  return start;
}

}  // namespace

record_source open_delimited(line_reader& lines, const table_options& options) {
  record_source source;
  source.separator =
      options.separator ? *options.separator : guess_separator(lines.peek(), options.decimal);
  source.next = split_rows(lines, source.separator);
  source.sample = read_sample(source.next, lines);
  if (source.sample.empty()) throw input_error(lines.name() + " is empty.");

  const table_body body = measure_body(source.sample);
  if (body.numeric.empty()) {
    throw input_error(
        fmt::format("{} has no rows of numbers when split at {}. If it should have, "
                    "name the right separator with --separator.",
                    lines.name(), separator_name(source.separator)));
  }

  std::optional<header> found;
  if (options.header != false) found = find_header(source.sample, body, options.header == true);
  const std::size_t start =
      found ? found->row + 1 : start_without_header(body, options, lines, source);

  source.columns.resize(body.width);
  source.format = separator_name(source.separator);
  if (found) {
    source.columns.resize(found->names.size());
    for (std::size_t i = 0; i < found->names.size(); ++i) source.columns[i].name = found->names[i];
    source.format += fmt::format(", header on line {}", source.sample[found->row].line);
  } else {
    source.format += fmt::format(", no header, data from line {}", source.sample[start].line);
  }
  source.sample.erase(source.sample.begin(),
                      source.sample.begin() + static_cast<std::ptrdiff_t>(start));

  // R and pandas leave the name out, and pandas makes one up when it reads such a file back.
  column_profile& first = source.columns.front();
  if (found && (first.name.empty() || first.name == "Unnamed: 0") && body.width > 1 &&
      counts_rows(source.sample, 0)) {
    first.kind = column_kind::key;
  }
  return source;
}

}  // namespace app
