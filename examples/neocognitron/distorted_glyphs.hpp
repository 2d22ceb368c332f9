// The images that `neocognitron train` learns when it is given none.
#pragma once

#include <cstdint>

#include "common/images/image_set.hpp"

namespace app {

/// Of each digit's images, those that are learnt unless the user says otherwise.
inline constexpr std::int64_t glyphs_learnt = 20;

/// Thirty images of each digit, light on black: turned, slanted, stretched, moved and made bolder
/// or thinner at random.
image_set distorted_glyphs(std::uint64_t seed);

}  // namespace app
