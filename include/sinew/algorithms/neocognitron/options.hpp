// The shape of a Neocognitron, and its three presets.
#pragma once

#include <fmt/core.h>

#include <array>
#include <cmath>
#include <cstdint>

#include "sinew/sinew.hpp"

namespace sinew {

/// On each axis, cell i reads the `area` inputs from i * `stride` - `pad`, with 0 outside.
struct cell_window {
  std::int64_t area = 1;
  std::int64_t stride = 1;
  std::int64_t pad = 0;

  /// The cells on an axis of this many inputs.
  [[nodiscard]] std::int64_t cells(std::int64_t inputs) const {
    return (inputs + 2 * pad - area) / stride + 1;
  }
};

/// A layer of S-cells, each plane of which detects one feature.
struct s_layer_options {
  cell_window window;
  double theta = 0.3;  ///< The least likeness to its feature at which a cell responds.
  double q = 1e6;      ///< The strength with which a seed is learnt.

  // For the two stages, which choose their seeds.
  double learning_theta = 0.3;  ///< A place that is more like some plane than this seeds none.
  double floor = 0;             ///< Nor does one fainter than this share of its image's strongest.
};

/// A layer of C-cells, each plane of which blurs one plane of S-cells.
struct c_layer_options {
  cell_window window;
  double gain = 1;
  double fall = 1;  ///< An input at distance v from the centre weighs gain * fall^v.
};

/// The defaults are the preset `faces`.
struct neocognitron_options {
  std::int64_t side = 57;  ///< Of the square images.

  /// The input is an image less `contrast_share` of its mean within this radius, as a plane of its
  /// positive part and one of its negative part. At radius 0 it is the image itself.
  std::int64_t contrast_radius = 6;
  double contrast_share = 0.8;

  // clang-format off
  std::array<s_layer_options, 3> s{{
      {.window = {7, 2, 3}, .theta = .47, .q = 400, .learning_theta = .47, .floor = .2},
      {.window = {3, 1, 1}, .theta = .55, .q = 20, .learning_theta = .72, .floor = .1},
      {.window = {11, 1, 0}}}};
  std::array<c_layer_options, 2> c{{
      {.window = {5, 2, 2}, .gain = .5, .fall = .9},
      {.window = {5, 1, 2}, .gain = .25, .fall = .7}}};
  // clang-format on

  std::int64_t stage_images = 100;  ///< The most images from which the two stages learn.
  std::int64_t most_planes = 1024;  ///< A stage stops growing here, as it must on noise.

  /// A batch is taken in pieces whose layers fit in this much memory.
  std::int64_t working_bytes = std::int64_t{1} << 29;

  static neocognitron_options faces() { return {}; }

  // clang-format off
  /// With the sides and areas of the S-layers of Poli et al.
  static neocognitron_options faces_paper() {
    return {.contrast_radius = 8, .contrast_share = .7,
            .s{{{.window = {7, 3, 5}, .theta = .51, .q = 300, .learning_theta = .56, .floor = .1},
                {.window = {7, 2, 6}, .theta = .45, .q = 45, .learning_theta = .61, .floor = .1},
                {.window = {5, 1, 2}}}},
            .c{{{.window = {5, 1, 2}, .gain = 1, .fall = .9},
                {.window = {5, 2, 2}, .gain = .25, .fall = .9}}}};
  }

  /// For light strokes on black.
  static neocognitron_options digits() {
    return {.side = 28, .contrast_radius = 0, .contrast_share = 0,
            .s{{{.window = {5, 1, 2}, .theta = .6, .q = 50, .learning_theta = .6, .floor = .5},
                {.window = {3, 1, 1}, .theta = .57, .q = 40, .learning_theta = .64, .floor = .5},
                {.window = {5, 1, 0}}}},
            .c{{{.window = {3, 2, 0}, .gain = 1, .fall = .7},
                {.window = {7, 2, 3}, .gain = 2, .fall = .7}}}};
  }
  // clang-format on

  [[nodiscard]] std::int64_t input_planes() const { return contrast_radius > 0 ? 2 : 1; }
};

namespace detail {

inline const neocognitron_options& checked(const neocognitron_options& options) {
  const auto require = [](bool holds, const char* what) {
    if (!holds) throw error(fmt::format("neocognitron: {}.", what));
  };
  const auto is_share = [](double x) { return x > 0 && x < 1; };
  const auto is_positive = [](double x) { return x > 0 && std::isfinite(x); };
  std::int64_t side = options.side;
  const auto pass = [&](const cell_window& window) {
    require(window.area > 0 && window.stride > 0 && window.pad >= 0,
            "a window needs an area and a stride from 1, and a pad from 0");
    require(window.area <= side + 2 * window.pad, "a window is larger than the planes it reads");
    side = window.cells(side);
  };
  require(side > 0 && options.stage_images > 0 && options.most_planes > 0,
          "side, stage_images and most_planes must be at least 1");
  require(options.contrast_radius >= 0 && std::isfinite(options.contrast_share),
          "the contrast needs a radius from 0 and a finite share");
  for (std::size_t l = 0; l < options.s.size(); ++l) {
    const s_layer_options& s = options.s[l];
    require(is_share(s.theta) && is_share(s.learning_theta), "a theta must lie between 0 and 1");
    require(is_positive(s.q) && s.floor >= 0 && s.floor < 1,
            "q must be above 0, and a floor in [0, 1)");
    pass(s.window);
    if (l == options.c.size()) break;
    require(is_positive(options.c[l].gain) && is_positive(options.c[l].fall),
            "a gain and a fall must be above 0");
    pass(options.c[l].window);
  }
  return options;
}

}  // namespace detail
}  // namespace sinew
