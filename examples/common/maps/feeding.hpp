// The batches that a map is fed in.
#pragma once

#include <cstdint>

#include "sinew/sinew.hpp"

namespace app {

/// How many rows to send to the device at once, for a map of this size.
std::int64_t batch_rows(const sinew::matrix<float>& map);

/// Random rows of `data` for the steps from `step` on: at least one, and at most `most`. The row at
/// a step depends on the seed and the step alone.
sinew::matrix<float> draw_rows(const sinew::matrix<float>& data, std::uint64_t seed,
                               std::int64_t step, std::int64_t most);

}  // namespace app
