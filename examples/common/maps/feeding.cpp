#include "common/maps/feeding.hpp"

#include <algorithm>

namespace app {
namespace {

// A batch is long enough to hide its transfers, and short enough that Ctrl-C is answered within
// about a second on a CPU.
constexpr std::int64_t most_batch_rows = 4096;
constexpr std::int64_t most_batch_updates = 1 << 27;

// Steps draw their rows in blocks of this many, each block from a seed of its own.
constexpr std::int64_t draw_block = 4096;

}  // namespace

std::int64_t batch_rows(const sinew::matrix<float>& map) {
  return std::clamp<std::int64_t>(most_batch_updates / map.size(), 1, most_batch_rows);
}

sinew::matrix<float> draw_rows(const sinew::matrix<float>& data, std::uint64_t seed,
                               std::int64_t step, std::int64_t most) {
  const std::int64_t first = step % draw_block;
  const auto block =
      sinew::integers(sinew::seed_of(seed, step / draw_block), 0, data.rows(), draw_block);
  return data[sinew::slice<0>(block, first, first + most)];
}

}  // namespace app
