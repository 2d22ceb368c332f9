// PGM and PPM. stb reads neither their text forms nor a white other than 255 and 65535.
#pragma once

#include <string>
#include <string_view>

#include "common/images/image.hpp"

namespace app {

bool is_netpbm(std::string_view bytes);

/// `name` is for the errors.
grey_image decode_netpbm(std::string_view bytes, const std::string& name);

}  // namespace app
