// The sieve of Eratosthenes, a segment at a time. docs/sieve.md explains the method.
#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <stdexcept>
#include <vector>

#include "sinew/sinew.hpp"

namespace sinew {

struct sieve_options {
  /// A segment's length, in turns of the wheel. 0 stands for what suits the device's cache.
  std::int64_t turns = 0;
};

/// Finds the odd primes below a limit. Odd number 2 i + 1 has place i.
class sieve {
 public:
  /// Past this, most primes miss most segments, which calls for another method.
  static constexpr std::int64_t highest_limit = 10'000'000'000'000;
  /// The multiples of the smallest primes repeat, so they are copied rather than struck.
  static constexpr std::array<std::int32_t, 6> wheel_primes{3, 5, 7, 11, 13, 17};
  static constexpr std::int64_t wheel_places = 3 * 5 * 7 * 11 * 13 * 17;
  /// Keeps a place within a segment, and the strikes that overshoot it, inside 32 bits.
  static constexpr std::int64_t most_turns = 2048;

  explicit sieve(std::int64_t limit, const sieve_options& options = {})
      : places_(checked(limit, options) / 2),
        turns_(std::clamp<std::int64_t>(parts(places_, wheel_places), 1,
                                        options.turns > 0 ? options.turns : cached_turns())),
        wheel_(all<1>(odd_numbers(wheel_places).as_column() % vector<std::int32_t>(wheel_primes))) {
    plan_strokes(static_cast<std::int64_t>(std::sqrt(static_cast<double>(limit))));
  }

  [[nodiscard]] std::int64_t segments() const { return parts(places_, segment_places()); }
  [[nodiscard]] std::int64_t segment_places() const { return turns_ * wheel_places; }

  /// Whether each odd number is prime, from place `k * segment_places()` on. The last segment ends
  /// at the limit.
  [[nodiscard]] expr<bool, 1> segment(std::int64_t k) const {
    if (k < 0 || k >= segments()) {
      throw std::out_of_range(fmt::format("sieve: there is no segment {} of {}.", k, segments()));
    }
    const std::int64_t start = k * segment_places();
    vector<bool> is_prime(segment_places());
    reshape(is_prime, turns_, wheel_places) = wheel_;

    // A prime's odd multiples lie p places apart, and the first that it must strike is its square.
    const auto& p = stroke_prime_;
    const auto to_square = square(cast<std::int64_t>(p)) / 2 - start;
    const auto to_multiple = where(to_square >= 0, to_square, (to_square + 1) % p + p - 1);
    const vector<std::int32_t> first = minimum(to_multiple + stroke_skip_, segment_places());
    is_prime[first.as_column() + p.as_column() * iota<std::int32_t>(stroke_length)] = false;

    if (k == 0) {
      is_prime[0] = false;
      for (const std::int32_t prime : wheel_primes) is_prime[prime / 2] = true;
    }
    return slice(is_prime, 0, places_ - start);
  }

 private:
  /// A stroke is this many multiples of one prime. Small primes get many strokes and large ones
  /// few, so one rectangular scatter serves them all, and little of it falls past the segment.
  static constexpr std::int64_t stroke_length = 32;

  static std::int64_t parts(std::int64_t whole, std::int64_t part) {
    return (whole + part - 1) / part;
  }

  static expr<std::int32_t, 1> odd_numbers(std::int64_t n) { return 2 * iota<std::int32_t>(n) + 1; }

  /// Strikes land all over a segment, so it must stay in the L2 cache: 16 MB on a GPU, else 0.5.
  static std::int64_t cached_turns() { return current_device_info().kind == "gpu" ? 64 : 2; }

  /// Lists the strokes of the primes past the wheel, up to `root`. Trial division finds those.
  void plan_strokes(std::int64_t root) {
    const auto candidates = odd_numbers(root / 2 + 1).as_column();
    const auto divisors = odd_numbers(static_cast<std::int64_t>(std::sqrt(root)) / 2 + 1) + 2;
    const auto is_prime = to_vector(all<1>(candidates % divisors != 0 || candidates == divisors));
    std::vector<std::int32_t> primes, skips;
    for (std::int32_t p = wheel_primes.back() + 2; p <= root; p += 2) {
      if (!is_prime[static_cast<std::size_t>(p / 2)]) continue;
      for (std::int64_t skip = 0; skip < segment_places(); skip += stroke_length * p) {
        primes.push_back(p);
        skips.push_back(static_cast<std::int32_t>(skip));
      }
    }
    stroke_prime_ = vector<std::int32_t>(primes);
    stroke_skip_ = vector<std::int32_t>(skips);
  }

  static std::int64_t checked(std::int64_t limit, const sieve_options& options) {
    if (limit < 0 || limit > highest_limit)
      throw error(fmt::format("sieve: the limit must be 0 to 10^13, not {}.", limit));
    if (options.turns < 0 || options.turns > most_turns) {
      throw error(
          fmt::format("sieve: a segment has at most {} turns, not {}.", most_turns, options.turns));
    }
    return limit;
  }

  std::int64_t places_;
  std::int64_t turns_;
  vector<bool> wheel_;  ///< whether each place of a turn escapes the wheel's primes
  vector<std::int32_t> stroke_prime_;
  vector<std::int32_t> stroke_skip_;  ///< the places that its prime's earlier strokes cover
};

/// How many primes are below `limit`.
inline std::int64_t count_primes(std::int64_t limit, const sieve_options& options = {}) {
  const sieve odd(limit, options);
  scalar<std::int64_t> primes;
  for (std::int64_t k = 0; k < odd.segments(); ++k) primes += count(odd.segment(k));
  return primes.value() + (limit > 2 ? 1 : 0);
}

}  // namespace sinew
