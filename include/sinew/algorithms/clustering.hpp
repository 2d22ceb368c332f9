// What k-means and MRDCA-RWL share: iterating until nothing moves, and the best of many starts.
#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <functional>
#include <optional>
#include <utility>

#include "sinew/sinew.hpp"

namespace sinew {

/// How one run of a clustering went.
struct convergence {
  /// The last one is counted, although nothing moves in it.
  std::int64_t iterations = 0;
  /// False if the limit of iterations ended the run.
  bool converged = false;
};

/// Is told the criterion that each start has reached, as it ends.
using start_observer = std::function<void(double)>;

/// Is called after each iteration. It may throw, which abandons the clustering.
using iteration_observer = std::function<void()>;

namespace detail {

inline void check_count(const char* operation, const char* what, std::int64_t count,
                        std::int64_t most = INT32_MAX) {
  if (count < 1 || count > most)
    throw error(fmt::format("{}: there must be 1 to {} {}, not {}.", operation, most, what, count));
}

/// `iterate()` gives the number of things that it moved, which is all that the host reads.
template <class Iterate>
convergence until_still(std::int64_t most_iterations, const iteration_observer& observe,
                        Iterate iterate) {
  convergence run;
  for (; !run.converged && run.iterations < most_iterations; ++run.iterations) {
    run.converged = iterate().value() == 0;
    if (observe) observe();
  }
  return run;
}

/// The first of `run(0)`, `run(1)`... whose `criterion` is the least.
template <class Result, class Run>
Result best_start(std::int64_t starts, double Result::*criterion, const start_observer& observe,
                  Run run) {
  std::optional<Result> best;
  for (std::int64_t start = 0; start < starts; ++start) {
    Result found = run(start);
    if (observe) observe(found.*criterion);
    if (!best || found.*criterion < (*best).*criterion) best = std::move(found);
  }
  return std::move(*best);
}

}  // namespace detail
}  // namespace sinew
