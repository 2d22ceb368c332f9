// Pixels as a PNG file.
#pragma once

#include <span>
#include <string>

#include "common/report/heat_map.hpp"

namespace app::report {

/// The file's bytes. `pixels` has one entry for each cell.
std::string png(std::span<const rgb> pixels, grid cells);

}  // namespace app::report
