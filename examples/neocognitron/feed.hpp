// From a user's images to the network's input.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "common/images/image_set.hpp"
#include "common/progress.hpp"
#include "common/summary.hpp"

namespace app {

struct image_feed {
  image_set set;
  std::int64_t side = 0;
  bool invert = false;

  /// The images at these places in the set, one after the other, at `side` x `side` pixels.
  std::vector<float> pixels(std::span<const std::size_t> places, progress_bar& progress) const;

  /// What the title of a report calls the images.
  std::string title() const;

  /// Adds "images" and "skipped".
  void summarize(summary& results) const;
};

}  // namespace app
