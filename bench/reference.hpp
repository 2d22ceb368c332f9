#pragma once

#include <cstdint>

namespace bench {

void reference_pairs(std::int64_t size);

}  // namespace bench
