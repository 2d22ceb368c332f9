// The settings that every self-organising map has, and how a bad one is refused.
#pragma once

#include <fmt/core.h>

#include <cstdint>

#include "sinew/sinew.hpp"

namespace sinew::detail {

inline constexpr std::int64_t most_map_units{1 << 24};

/// Checks the features, the grid and the rates, and gives a function that checks anything else.
template <class Options>
auto map_checks(const char* name, std::int64_t features, const Options& o) {
  const auto require = [name](bool holds, const char* what, auto value) {
    if (!holds) throw error(fmt::format("{}: {}, not {}.", name, what, value));
  };
  require(features >= 1, "there must be at least 1 feature", features);
  require(o.rows >= 1 && o.cols >= 1 && o.rows <= most_map_units / o.cols,
          "the grid must have 1 to 2^24 units", fmt::format("{} x {}", o.rows, o.cols));
  for (const double rate : {o.initial_rate, o.final_rate})
    require(rate > 0 && rate <= 1, "a rate must lie in (0, 1]", rate);
  return require;
}

}  // namespace sinew::detail
