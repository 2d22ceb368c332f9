#include "common/label_spellings.hpp"

#include <fmt/core.h>

#include <map>

#include "common/text.hpp"

namespace app {

void warn_of_spellings(std::span<const std::string> labels, summary& results) {
  std::map<std::string, std::string_view> spellings;
  for (const std::string& label : labels) {
    std::string key = folded(label);
    if (key.size() < 2) continue;
    if (key.ends_with('.')) key.pop_back();
    const std::string_view first = spellings.emplace(key, label).first->second;
    if (first == label) continue;
    return results.warn(
        fmt::format("the labels {} and {} count as two classes. If they are one, spell them alike.",
                    in_quotes(first), in_quotes(label)));
  }
}

}  // namespace app
