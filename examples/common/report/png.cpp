#include "common/report/png.hpp"

#include <stb_image_write.h>

#include <new>

namespace app::report {

std::string png(std::span<const rgb> pixels, grid cells) {
  std::string bytes;
  const auto append = [](void* to, void* data, int size) {
    static_cast<std::string*>(to)->append(static_cast<char*>(data), static_cast<std::size_t>(size));
  };
  if (stbi_write_png_to_func(append, &bytes, static_cast<int>(cells.cols),
                             static_cast<int>(cells.rows), sizeof(rgb), pixels.data(), 0) == 0) {
    throw std::bad_alloc();
  }
  return bytes;
}

}  // namespace app::report
