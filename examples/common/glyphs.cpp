#include "common/glyphs.hpp"

#include <fmt/core.h>

#include <array>
#include <string_view>

namespace app {
namespace {

// I and O are left out, since they would pass for 1 and 0.
constexpr std::string_view names = "0123456789ABCDEFGHJKLMNPQRSTUVWXYZ";
static_assert(names.size() == glyph_count);

constexpr std::size_t glyphs_a_line = 12, gap = 2;
constexpr std::array<std::string_view, 21> sheet{
    ".###.  ..#..  .###.  ####.  #..#.  #####  .###.  #####  .###.  .###.  ..#..  ####.",
    "#...#  .##..  #...#  ....#  #..#.  #....  #....  ....#  #...#  #...#  .#.#.  #...#",
    "#..##  #.#..  ....#  ....#  #..#.  #....  #....  ...#.  #...#  #...#  #...#  #...#",
    "#.#.#  ..#..  ..##.  .###.  #####  ####.  ####.  ...#.  .###.  .####  #...#  ####.",
    "##..#  ..#..  .#...  ....#  ...#.  ....#  #...#  ..#..  #...#  ....#  #####  #...#",
    "#...#  ..#..  #....  ....#  ...#.  ....#  #...#  ..#..  #...#  ....#  #...#  #...#",
    ".###.  #####  #####  ####.  ...#.  ####.  .###.  ..#..  .###.  .###.  #...#  ####.",

    ".####  ####.  #####  #####  .####  #...#  ..###  #...#  #....  #...#  #...#  ####.",
    "#....  #...#  #....  #....  #....  #...#  ....#  #..#.  #....  ##.##  ##..#  #...#",
    "#....  #...#  #....  #....  #....  #...#  ....#  #.#..  #....  #.#.#  ##..#  #...#",
    "#....  #...#  ###..  ###..  #..##  #####  ....#  ##...  #....  #.#.#  #.#.#  ####.",
    "#....  #...#  #....  #....  #...#  #...#  ....#  #.#..  #....  #...#  #..##  #....",
    "#....  #...#  #....  #....  #...#  #...#  #...#  #..#.  #....  #...#  #..##  #....",
    ".####  ####.  #####  #....  .###.  #...#  .###.  #...#  #####  #...#  #...#  #....",

    ".###.  ####.  .####  #####  #...#  #...#  #...#  #...#  #...#  #####",
    "#...#  #...#  #....  ..#..  #...#  #...#  #...#  .#.#.  #...#  ....#",
    "#...#  #...#  .#...  ..#..  #...#  #...#  #...#  .#.#.  .#.#.  ...#.",
    "#...#  ####.  ..#..  ..#..  #...#  .#.#.  #.#.#  ..#..  ..#..  ..#..",
    "#.#.#  #..#.  ...#.  ..#..  #...#  .#.#.  #.#.#  .#.#.  ..#..  .#...",
    "#..#.  #...#  ....#  ..#..  #...#  ..#..  #.#.#  .#.#.  ..#..  #....",
    ".##.#  #...#  ####.  ..#..  .###.  ..#..  .#.#.  #...#  ..#..  #####",
};

}  // namespace

table glyph_table(std::int64_t count) {
  constexpr auto rows = static_cast<std::size_t>(glyph_grid.rows);
  constexpr auto cols = static_cast<std::size_t>(glyph_grid.cols);
  table glyphs;
  glyphs.schema.source = "the glyphs";
  glyphs.schema.format = fmt::format("built in, {} x {} pixels", cols, rows);
  for (std::size_t j = 0; j < rows * cols; ++j) {
    glyphs.schema.features.push_back({j, fmt::format("r{}c{}", j / cols, j % cols)});
  }
  glyphs.schema.label = {rows * cols, "class"};

  for (std::size_t i = 0; i < static_cast<std::size_t>(count); ++i) {
    const std::size_t top = i / glyphs_a_line * rows, left = i % glyphs_a_line * (cols + gap);
    for (std::size_t j = 0; j < rows * cols; ++j) {
      glyphs.values.push_back(sheet[top + j / cols][left + j % cols] == '#' ? 1 : -1);
    }
    glyphs.labels.emplace_back(1, names[i]);
    glyphs.lines.push_back(glyphs.rows() + 1);
  }
  return glyphs;
}

}  // namespace app
