// A trained Neocognitron with the names of its classes, and its file.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "common/summary.hpp"
#include "sinew/algorithms/neocognitron.hpp"

namespace app {

/// `name` is one of `preset_names`.
sinew::neocognitron_options preset_named(const std::string& name);

struct neocognitron_model {
  std::string preset;
  std::vector<std::string> classes;  ///< By the network's labels.
  sinew::neocognitron net;

  /// Throws `input_error`.
  static neocognitron_model load(const std::filesystem::path& path);
  void save(const std::filesystem::path& path) const;

  /// The class with this label, or "unknown".
  std::string name_of(std::int32_t label) const;

  /// Adds "preset", "classes" and "planes".
  void summarize(summary& results) const;
};

}  // namespace app
