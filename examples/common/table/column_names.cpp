#include "common/table/column_names.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <map>
#include <set>

#include "common/input_error.hpp"
#include "common/text.hpp"

namespace app {
namespace {

// About two lines of a terminal.
constexpr std::size_t most_listed = 14;

// "Sepal length" and "sepal_length" have the same key. So have "=x" and "'=x", as CSV guards it.
std::string key_of(std::string_view name) {
  std::string key = folded(name);
  std::erase_if(key, [](char c) { return std::string_view(" _-.'").find(c) != std::string::npos; });
  return key;
}

}  // namespace

std::string shown(const column& which) {
  return which.name.empty() ? which.caption() : "column " + in_quotes(which.name);
}

std::string listed(std::span<const column> columns) {
  std::string text;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const bool last = i + 1 == columns.size();
    if (i >= most_listed - 1 && !last) continue;
    if (i > 0) text += last && columns.size() > most_listed ? " ... " : ", ";
    text += printable(columns[i].caption());
  }
  return text;
}

std::string listed_names(std::span<const std::string> names) {
  std::vector<column> columns;
  for (const std::string& name : names) columns.push_back({columns.size(), name});
  return listed(columns);
}

std::size_t find_column(const std::string& source, std::span<const column> columns,
                        std::string_view flag, std::string_view selector) {
  // Numbers come first, so that every column can be reached whatever the others are called.
  std::size_t number = 0;
  const auto [end, status] = std::from_chars(selector.begin(), selector.end(), number);
  if (status == std::errc() && end == selector.end() && number < columns.size()) return number;

  const std::string name = folded(selector);
  const auto named = [&](const column& each) { return folded(each.caption()) == name; };
  const auto count = std::count_if(columns.begin(), columns.end(), named);
  if (count == 1) return std::find_if(columns.begin(), columns.end(), named)->number;
  if (count > 1) {
    throw input_error(fmt::format("{}: {} has {} columns named {}. Give a number, from 0.", flag,
                                  source, count, in_quotes(selector)));
  }
  throw input_error(fmt::format("{}: {} has no column {}. Its columns, numbered 0 to {}, are {}.",
                                flag, source, in_quotes(selector), columns.size() - 1,
                                listed(columns)));
}

std::vector<column> match_by_name(std::span<const std::string> wanted,
                                  std::span<const column> columns) {
  std::multimap<std::string, column> unmatched;
  for (const column& each : columns) unmatched.emplace(key_of(each.name), each);
  std::vector<column> matches;
  for (const std::string& name : wanted) {
    const std::string key = key_of(name);
    if (key.empty() || unmatched.count(key) != 1) return {};
    matches.push_back(std::move(unmatched.extract(key).mapped()));
  }
  return matches;
}

void check_by_position(std::span<const std::string> wanted, table_schema& schema) {
  const auto refuse = [&] {
    throw input_error(fmt::format(
        "{} has {} ({}), where {} ({}) should be. --ignore and --label leave columns out.",
        schema.source, counted(std::ssize(schema.features), "feature"), listed(schema.features),
        wanted.size(), listed_names(wanted)));
  };
  if (schema.features.size() != wanted.size()) refuse();

  std::set<std::string> wanted_keys;
  for (const std::string& name : wanted) wanted_keys.insert(key_of(name));
  bool renamed = false;
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    const std::string key = key_of(schema.features[i].name);
    if (key.empty() || wanted[i].empty() || key == key_of(wanted[i])) continue;
    if (wanted_keys.contains(key)) refuse();  // It is known, and belongs elsewhere.
    renamed = true;
  }
  if (renamed) {
    schema.warnings.push_back(fmt::format("{}: its features ({}) are taken in order for {}.",
                                          schema.source, listed(schema.features),
                                          listed_names(wanted)));
  }
}

}  // namespace app
