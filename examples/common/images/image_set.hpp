// The images that a user names: folders, single files, or an IDX file.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "common/images/image.hpp"

namespace app {

/// Listed at once, and decoded one at a time.
struct image_set {
  struct entry {
    std::string name;   ///< A file's path, or an image's number in its file.
    std::string label;  ///< Empty if it has none.
  };

  std::string source;
  std::vector<entry> entries;
  /// What lay in the folders beside the images.
  std::vector<std::string> strays;
  /// The image of an entry, by its place. Throws `input_error`.
  std::function<grey_image(std::size_t)> read;
};

struct image_options {
  /// The IDX file of an IDX file's labels.
  std::filesystem::path labels;
  /// Whether every image needs a label. One that is in no class's subfolder then takes the name of
  /// its own folder, or is a stray if that folder has classes.
  bool labelled = false;
};

/// The images of `paths` in the order given, and those of a folder in natural order. A subfolder's
/// name is the label of its images. Throws `input_error` if a path gives none.
image_set open_images(std::span<const std::filesystem::path> paths, const image_options& options);

}  // namespace app
