// What a Neocognitron has learnt and what it sees, drawn.
#pragma once

#include <span>
#include <string>

#include "common/images/image_set.hpp"
#include "common/report/page.hpp"
#include "neocognitron/model.hpp"

namespace app {

struct answered_image {
  image_set::entry entry;
  std::string answer;
  grey_image input;
};

/// Each image with its answer.
report::html answer_gallery(std::span<const answered_image> images);

/// Adds the feature of each plane of the first stage.
void draw_features(report::page& page, const neocognitron_model& model);

/// Adds the planes of every layer for one image.
void draw_layers(report::page& page, const neocognitron_model& model, const answered_image& image);

}  // namespace app
