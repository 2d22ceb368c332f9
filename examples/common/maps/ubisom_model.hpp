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

/// The file's `kind`.
inline constexpr const char* ubisom_kind = "ubisom";

inline constexpr std::int64_t max_window = sinew::ubisom::longest_window;

/// A new map. Throws `input_error` for options that are invalid, or past a limit.
sinew::ubisom make_ubisom(std::int64_t features, const sinew::ubisom_options& options);

struct ubisom_model {
  sinew::ubisom som;
  scaling scale;
  std::vector<std::string> feature_names;  ///< Empty strings for a table that had no header.

  /// Throws `input_error`.
  static ubisom_model from(const model_file& file);
  static ubisom_model load(const std::filesystem::path& path) {
    return from(model_file::load(path, ubisom_kind));
  }

  [[nodiscard]] model_file as_file() const;
  void save(const std::filesystem::path& path) const { as_file().save(path); }

  /// The map as it is now.
  trained_map frozen() const {
    return {som.map(), {som.options().rows, som.options().cols}, scale, feature_names};
  }
};

}  // namespace app
