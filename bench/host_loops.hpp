#pragma once

namespace bench {

/// Reports the loop workloads as plain C++ on one core.
void host_loops();

}  // namespace bench
