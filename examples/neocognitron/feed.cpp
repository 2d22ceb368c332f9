#include "neocognitron/feed.hpp"

#include <fmt/core.h>

#include "common/text.hpp"
#include "sinew/algorithms/neocognitron.hpp"

namespace app {

std::vector<float> image_feed::pixels(std::span<const std::size_t> places,
                                      progress_bar& progress) const {
  std::vector<float> all;
  all.reserve(places.size() * static_cast<std::size_t>(side * side));
  for (const std::size_t place : places) {
    grey_image image = set.read(place);
    if (image.rows != side || image.cols != side) {
      const sinew::ndarray<float, 3> one(1, image.rows, image.cols, image.pixels);
      image.pixels = to_vector(area_average(one, side));
    }
    for (const float pixel : image.pixels) all.push_back(invert ? 1 - pixel : pixel);
    progress.advance(1);
  }
  return all;
}

std::string image_feed::title() const {
  return printable((std::filesystem::path(set.source) / "").parent_path().filename().string());
}

void image_feed::summarize(summary& results) const {
  const std::int64_t images = std::ssize(set.entries), strays = std::ssize(set.strays);
  results.set("images", images);
  results.set("skipped", strays);
  results.say("Images", fmt::format("{}: {}", with_commas(images), printable(set.source, 200)));
  if (strays == 0) return;
  results.say("Skipped", fmt::format("{}: {}{}", counted(strays, "stray file"),
                                     printable(set.strays[0], 200), strays > 1 ? ", ..." : ""));
}

}  // namespace app
