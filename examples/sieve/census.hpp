// What a run of the sieve has found, and its pictures.
#pragma once

#include <cstdint>
#include <vector>

#include "common/report/page.hpp"

namespace app {

struct census {
  /// The spiral shows this many numbers at most, which leaves each a few pixels.
  static constexpr std::int64_t most_drawn = 173 * 173 + 1;

  struct milestone {
    std::int64_t number = 0;
    std::int64_t primes_below = 0;
  };

  std::int64_t limit = 0;
  std::int64_t primes = 0;
  std::vector<milestone> milestones{};  ///< The powers of ten below the limit.
  std::vector<bool> first_odd{};        ///< Whether 1, 3, 5 ... are prime, below `most_drawn`.

  void draw(report::page& page) const;
};

}  // namespace app
