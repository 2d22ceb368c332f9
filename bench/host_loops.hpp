#pragma once

#include <cstdint>

namespace bench {

/// Reports the loop workloads as plain C++ on one core.
void host_loops();

/// Reports the GRNN as a plain OpenMP loop.
void host_pairs(std::int64_t size);

}  // namespace bench
