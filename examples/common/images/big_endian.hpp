// The numbers in the headers of PNG and IDX.
#pragma once

#include <cstdint>
#include <string_view>

namespace app {

/// The number in the first four of `bytes`.
inline std::uint32_t big_endian(std::string_view bytes) {
  std::uint32_t value = 0;
  for (const char byte : bytes.substr(0, 4)) value = value << 8U | static_cast<unsigned char>(byte);
  return value;
}

}  // namespace app
