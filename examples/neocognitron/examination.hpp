// A model's answers for some images: written to a file, counted and drawn.
#pragma once

#include <filesystem>
#include <span>
#include <vector>

#include "common/report/confusion.hpp"
#include "neocognitron/feed.hpp"
#include "neocognitron/model.hpp"
#include "neocognitron/pictures.hpp"

namespace app {

class examination {
 public:
  /// Recognises the images at `places`, of which there must be one, and writes predictions.csv in
  /// `folder`. The memory that this takes does not grow with their number.
  examination(const neocognitron_model& model, const image_feed& feed,
              std::span<const std::size_t> places, const std::filesystem::path& folder);

  /// Adds "tested" and "unknown", and "accuracy" if there were labels.
  void summarize(summary& results) const;

  /// Adds every section of the report.
  void draw(report::page& page) const;

 private:
  void count(answered_image answered);

  const neocognitron_model& model_;
  report::confusion answers_{"image"};
  std::vector<answered_image> first_;
  std::vector<answered_image> mistakes_;
  std::int64_t tested_ = 0;
  std::int64_t labelled_ = 0;
  std::int64_t wrong_ = 0;
  std::int64_t unknown_ = 0;
  std::int64_t strangers_ = 0;
};

}  // namespace app
