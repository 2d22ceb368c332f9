#include "sinew/algorithms/sieve.hpp"

#include <algorithm>
#include <vector>

#include "support/catch.hpp"

namespace {

using sinew::sieve;

// The textbook sieve over the numbers from `low` up to `high`, for the odd ones.
std::vector<bool> odd_primes_between(std::size_t low, std::size_t high) {
  std::vector<bool> prime(high - low, true);
  for (std::size_t d = 2; d * d < high; ++d) {
    for (std::size_t n = std::max(d, (low + d - 1) / d) * d; n < high; n += d)
      prime[n - low] = false;
  }
  std::vector<bool> odd;
  for (std::size_t n = low | 1U; n < high; n += 2) odd.push_back(n > 1 && prime[n - low]);
  return odd;
}

void check_segment(const sieve& odd, std::int64_t k, std::int64_t limit) {
  CAPTURE(limit, k);
  const auto low = static_cast<std::size_t>(2 * k * odd.segment_places());
  const auto high = static_cast<std::size_t>(std::min(2 * (k + 1) * odd.segment_places(), limit));
  CHECK((to_vector(odd.segment(k)) == odd_primes_between(low, high)));
}

}  // namespace

TEST_CASE("The sieve marks each odd prime, across the seams of its segments", "[sieve]") {
  constexpr std::int64_t limit = 3'000'000;
  const sieve odd(limit, {.turns = 2});
  REQUIRE(odd.segments() == 3);
  for (std::int64_t k = 0; k < odd.segments(); ++k) check_segment(odd, k, limit);
}

TEST_CASE("The sieve is right past 2^32, in little memory", "[sieve]") {
  constexpr std::int64_t limit = 10'000'000'000;
  sinew::profiler::reset_peak();
  const sieve odd(limit);
  check_segment(odd, odd.segments() - 1, limit);
  CHECK(sinew::profiler::peak_bytes() < 100'000'000);
}

TEST_CASE("count_primes counts below the limit, not up to it", "[sieve]") {
  using row = std::pair<std::int64_t, std::int64_t>;
  // 361 is the first number that the wheel lets through wrongly.
  for (const auto& [limit, primes] : {row{0, 0}, row{2, 0}, row{3, 1}, row{17, 6}, row{18, 7},
                                      row{361, 72}, row{362, 72}, row{1'000'000, 78'498}}) {
    CAPTURE(limit);
    CHECK(sinew::count_primes(limit) == primes);
  }
  CHECK(sinew::count_primes(10'000'000, {.turns = 2}) == 664'579);
}

TEST_CASE("The sieve refuses what it cannot do", "[sieve]") {
  CHECK_THROWS_WITH(sieve(-1), ContainsSubstring("0 to 10^13, not -1"));
  CHECK_THROWS_WITH(sieve(sieve::highest_limit + 1), ContainsSubstring("10^13"));
  CHECK_THROWS_WITH(sieve(100, {.turns = 5000}), ContainsSubstring("turns, not 5000"));
  CHECK_THROWS_AS(sieve(18).segment(1), std::out_of_range);
}
