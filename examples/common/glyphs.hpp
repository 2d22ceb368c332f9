// The patterns that the classifiers learn when they are given no data.
#pragma once

#include <cstdint>

#include "common/report/heat_map.hpp"
#include "common/table/table.hpp"

namespace app {

inline constexpr std::int64_t glyph_count = 34;
inline constexpr report::grid glyph_grid{.rows = 7, .cols = 5};

/// The first `count` of the digits and capitals, a glyph a row: +1 for ink and -1 for paper.
table glyph_table(std::int64_t count);

}  // namespace app
