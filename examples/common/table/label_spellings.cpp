#include "common/table/label_spellings.hpp"

#include <fmt/core.h>

#include "common/table/limits.hpp"
#include "common/text.hpp"

namespace app {

std::optional<std::string> label_spellings::add(const std::string& label) {
  if (seen_.size() == most_compared_labels || !seen_.insert(label).second) return std::nullopt;
  std::string key = folded(label);
  if (key.size() < 2) return std::nullopt;
  if (key.ends_with('.')) key.pop_back();
  const auto [first, is_new] = first_by_key_.emplace(std::move(key), label);
  if (is_new) return std::nullopt;
  return fmt::format(
      "the labels {} and {} count as two classes. If they are one, spell them alike.",
      in_quotes(first->second), in_quotes(label));
}

}  // namespace app
