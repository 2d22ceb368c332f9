#include "common/report/html.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "common/text.hpp"

namespace app::report {
namespace {

std::string table_row(std::string_view tag, std::span<const std::string> cells) {
  std::string row = "<tr>";
  for (const std::string& cell : cells) row += fmt::format("<{0}>{1}</{0}>", tag, escaped(cell));
  return row + "</tr>\n";
}

}  // namespace

std::string escaped(std::string_view text) {
  std::string result;
  for (const char c : printable(text, text.size())) {
    if (std::string_view("&<>\"'").find(c) == std::string_view::npos) {
      result += c;
    } else {
      result += fmt::format("&#{};", static_cast<int>(c));
    }
  }
  return result;
}

std::string short_number(double value, double step) {
  if (value == 0) return "0";
  constexpr double largest_in_full = 1e10;
  const double size = std::abs(value);
  if (size >= 1000 && size < largest_in_full && (step >= 1 || step == 0)) {
    return with_commas(std::llround(value));
  }
  const double needed = step > 0 ? std::floor(std::log10(size)) - std::floor(std::log10(step)) : 0;
  return fmt::format("{:.{}g}", value, static_cast<int>(std::clamp(needed + 1, 3.0, 15.0)));
}

html paragraph(std::string_view text) { return {"<p>" + escaped(text) + "</p>\n"}; }

html table(std::span<const std::string> header, std::span<const std::vector<std::string>> rows) {
  std::string markup = "<table class=\"numbers\">\n" + table_row("th", header);
  for (const auto& row : rows) markup += table_row("td", row);
  return {markup + "</table>\n"};
}

html figure(std::string_view caption, const html& picture) {
  return {fmt::format("<figure><figcaption>{}</figcaption>\n{}</figure>\n", escaped(caption),
                      picture.markup)};
}

html gallery(const html& figures, int least_width) {
  return {fmt::format("<div class=\"gallery\" style=\"--least:{}px\">\n{}</div>\n", least_width,
                      figures.markup)};
}

}  // namespace app::report
