// The subcommands of `neocognitron`.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "common/options.hpp"

namespace app {

/// The words for --preset.
inline const std::vector<std::string> preset_names{"faces", "faces-paper", "digits"};

struct neocognitron_arguments {
  std::vector<std::filesystem::path> images;  ///< None for the glyphs.
  std::filesystem::path labels;
  bool invert = false;

  // For train.
  std::optional<std::string> preset;
  std::optional<std::int64_t> train_per_class;

  // For classify.
  std::filesystem::path model;
};

void train_neocognitron(const neocognitron_arguments& given, const common_options& options);
void classify_images(const neocognitron_arguments& given, const common_options& options);

}  // namespace app
