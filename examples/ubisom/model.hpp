// A UbiSOM with what it takes to feed it a user's data, and its file.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "common/maps/trained_map.hpp"
#include "common/scaling.hpp"
#include "sinew/algorithms/ubisom.hpp"

namespace app {

/// A new map. Throws `input_error` for options that are invalid, or past a limit.
sinew::ubisom make_ubisom(std::int64_t features, const sinew::ubisom_options& options);

struct ubisom_model {
  sinew::ubisom som;
  scaling scale;
  std::vector<std::string> feature_names;  ///< Empty strings for a table that had no header.

  /// Throws `input_error`.
  static ubisom_model load(const std::filesystem::path& path);
  void save(const std::filesystem::path& path) const;

  /// The map as it is now.
  trained_map frozen() const {
    return {som.map(), {som.options().rows, som.options().cols}, scale, feature_names};
  }
};

}  // namespace app
