// The images that the stop `digits` learns: drawn ones, or the user's.
#pragma once

#include <algorithm>
#include <filesystem>
#include <map>

#include "common/images/distorted_glyphs.hpp"
#include "common/input_error.hpp"
#include "common/text.hpp"
#include "sinew/algorithms/neocognitron.hpp"

namespace tour {

struct digit_files {
  std::filesystem::path images, labels;
};

struct labelled_images {
  sinew::ndarray<float, 4> pixels;  ///< Images, 1 channel, 28 rows and 28 columns.
  sinew::vector<int> labels;        ///< From 0.
};

struct digit_sets {
  labelled_images train, test;
  std::int64_t classes;
};

/// Draws 100 of each digit if no file is named. Every fifth image of a class is kept for the test.
inline digit_sets read_digits(const digit_files& files) {
  constexpr std::int64_t side = 28, max_images = 100'000, max_classes = 1000;
  if (files.images.empty() && !files.labels.empty())
    throw app::input_error("--labels needs its images: --images FILE.");
  const app::image_set set = files.images.empty()
                                 ? app::distorted_glyphs(100, 0)
                                 : app::open_images({&files.images, 1}, {files.labels, true});
  if (set.entries.size() == 1) set.read(0);  // A file that is no image is refused as such.
  std::map<std::string, std::vector<std::size_t>> classes;
  for (std::size_t i = 0; const auto& entry : set.entries) classes[entry.label].push_back(i++);
  const auto has_five = [](const auto& each) { return each.second.size() >= 5; };
  if (classes.size() < 2 || std::ssize(classes) > max_classes ||
      std::ssize(set.entries) > max_images || std::ranges::none_of(classes, has_five)) {
    throw app::input_error(
        fmt::format("{} has {} with {}. Give at most {} images with 2 to {} labels, and 5 or more "
                    "with one of them.",
                    set.source, app::counted(std::ssize(set.entries), "image"),
                    app::counted(std::ssize(classes), "distinct label"),
                    app::with_commas(max_images), app::with_commas(max_classes)));
  }

  const auto part = [&](bool is_test) {
    std::vector<float> pixels;
    std::vector<int> labels;
    for (int label = 0; const auto& [name, places] : classes) {
      for (std::size_t k = 0; k < places.size(); ++k) {
        if ((k % 5 == 4) != is_test) continue;
        app::grey_image image = set.read(places[k]);
        if (image.rows != side || image.cols != side)
          image.pixels = to_vector(sinew::area_average(
              sinew::ndarray<float, 3>(1, image.rows, image.cols, image.pixels), side));
        pixels.insert(pixels.end(), image.pixels.begin(), image.pixels.end());
        labels.push_back(label);
      }
      ++label;
    }
    return labelled_images{sinew::ndarray<float, 4>(std::ssize(labels), 1, side, side, pixels),
                           sinew::vector<int>(labels)};
  };
  return {part(false), part(true), std::ssize(classes)};
}

}  // namespace tour
