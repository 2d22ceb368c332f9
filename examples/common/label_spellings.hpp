// Notices labels that are probably one class, typed in two ways.
#pragma once

#include <span>
#include <string>

#include "common/summary.hpp"

namespace app {

/// Warns of the first two labels that differ only in letter case or a final full stop. Single
/// letters are exempt, since "a" and "A" are often meant as two.
void warn_of_spellings(std::span<const std::string> labels, summary& results);

}  // namespace app
