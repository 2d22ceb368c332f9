// The digits that programs learn when they are given no images.
#pragma once

#include <cstdint>

#include "common/images/image_set.hpp"

namespace app {

/// `count` images of each digit, light on black: turned, slanted, stretched, moved and made bolder
/// or thinner at random.
image_set distorted_glyphs(std::int64_t count, std::uint64_t seed);

}  // namespace app
