// One image, from a file as people have them.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace app {

inline constexpr std::int64_t most_image_side = 1 << 14;
inline constexpr std::int64_t most_image_pixels = 1 << 26;
inline constexpr std::int64_t most_image_file_bytes = 1 << 30;

struct grey_image {
  std::int64_t rows = 0;
  std::int64_t cols = 0;
  std::vector<float> pixels;  ///< Row by row, from 0 for black to 1 for white.
};

/// Reads PGM, PPM, PNG or JPEG, whatever the file is called. Colour becomes its luma, what is
/// transparent lies on white, and a photograph is turned upright. Throws an `input_error` that
/// names the file.
grey_image read_image(const std::filesystem::path& path);

/// Throws the `input_error` for a file called `name` that breaks its format's rules.
[[noreturn]] void reject_image(const std::string& name, std::string_view why);

/// Throws `input_error` if an image of this size is empty or past the limits.
void check_image_size(const std::string& name, std::int64_t rows, std::int64_t cols);

/// The brightness of a colour, by ITU-R BT.601.
inline double luma(double red, double green, double blue) {
  return 0.299 * red + 0.587 * green + 0.114 * blue;
}

}  // namespace app
