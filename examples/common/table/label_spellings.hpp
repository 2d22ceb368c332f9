// Notices labels that are probably one class, typed in two ways.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <unordered_set>

namespace app {

class label_spellings {
 public:
  /// Gives a warning if `label` is new, and differs from an earlier one only in letter case or a
  /// final full stop. Single letters are exempt, since "a" and "A" are often meant as two.
  std::optional<std::string> add(const std::string& label);

 private:
  std::unordered_set<std::string> seen_;
  std::map<std::string, std::string> first_by_key_;
};

}  // namespace app
