#include "common/table/separator.hpp"

#include <algorithm>
#include <string_view>
#include <vector>

#include "common/table/cell.hpp"
#include "common/table/splitter.hpp"
#include "common/text.hpp"

namespace app {
namespace {

// In order of trust: a tab is hardly ever anything else, and a space often is.
constexpr std::string_view separators = "\t;, ";

struct evidence {
  char separator = ',';
  int split_lines = 0;    // Those that fall into several cells, a number among them.
  int unclean_lines = 0;  // Those of them that have numbers left stuck together.
};

// True of "1 2 a" and of "1,", but not of "3 stars".
bool holds_unsplit_numbers(std::string_view cell) {
  const std::size_t cut = cell.find_first_of(separators);
  if (cut == std::string_view::npos || could_be_number(cell)) return false;
  const std::string_view rest = trim(cell.substr(cut + 1));
  return could_be_number(cell.substr(0, cut)) &&
         (rest.empty() || could_be_number(rest.substr(0, rest.find_first_of(separators))));
}

evidence weigh(char separator, const std::deque<line>& sample) {
  evidence result{.separator = separator};
  splitter cutter(separator);
  for (const line& each : sample) {
    const record row{.line = each.number, .cells = cutter.split(each.text)};
    const auto any_cell = [&](auto test) {
      return std::any_of(row.cells.begin(), row.cells.end(), test);
    };
    // A tab at the end of a line may be there by accident; a semicolon is not.
    const std::size_t cells = separator == ';' ? row.cells.size() : row.width();
    if (cells < 2 || !any_cell(could_be_number)) continue;
    ++result.split_lines;
    if (any_cell(holds_unsplit_numbers)) ++result.unclean_lines;
  }
  return result;
}

}  // namespace

char guess_separator(const std::deque<line>& sample, std::optional<char> decimal) {
  // A decimal comma can stand beside separating commas only inside quotes.
  const bool comma_is_decimal =
      decimal == ',' && std::none_of(sample.begin(), sample.end(), [](const line& each) {
        return each.text.find('"') != std::string::npos && each.text.find(',') != std::string::npos;
      });

  std::vector<evidence> candidates;
  int most_lines = 0;
  for (const char separator : separators) {
    if (separator == ',' && comma_is_decimal) continue;
    candidates.push_back(weigh(separator, sample));
    most_lines = std::max(most_lines, candidates.back().split_lines);
  }

  // Majorities, so that neither a title nor one bad row decides.
  std::erase_if(candidates, [&](const evidence& e) { return 2 * e.split_lines <= most_lines; });
  if (candidates.empty()) return comma_is_decimal ? ';' : ',';  // One column.
  for (const evidence& candidate : candidates) {
    if (2 * candidate.unclean_lines <= candidate.split_lines) return candidate.separator;
  }
  return candidates.front().separator;
}

}  // namespace app
