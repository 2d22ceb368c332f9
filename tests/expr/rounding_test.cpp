// Operations that have a vendor's instruction on some devices, against the host's.
#include <bit>
#include <cmath>
#include <sinew/sinew.hpp>

#include "support/catch.hpp"

using namespace sinew;

namespace {

/// Floats of every sign and exponent, with the zeros, the infinities and some NaN.
std::vector<float> all_kinds() {
  std::vector<float> all{-0.0F, INFINITY, -INFINITY};
  for (std::uint64_t bits = 0; bits >> 32U == 0; bits += 4099)
    all.push_back(std::bit_cast<float>(static_cast<std::uint32_t>(bits)));
  return all;
}

}  // namespace

TEST_CASE("sqrt is correctly rounded") {
  const std::vector<float> x = all_kinds();
  const std::vector<float> found = to_vector(sqrt(vector<float>(x)));
  int wrong = 0;
  for (std::size_t i = 0; i < x.size(); ++i) {
    const float expected = std::sqrt(x[i]);
    const bool same = std::isnan(expected)
                          ? std::isnan(found[i])
                          : std::bit_cast<int>(found[i]) == std::bit_cast<int>(expected);
    wrong += same ? 0 : 1;
  }
  CHECK(wrong == 0);
}

TEST_CASE("reciprocal is within one unit in the last place") {
  const std::vector<float> x = all_kinds();
  const std::vector<float> found = to_vector(reciprocal(vector<float>(x)));
  int wrong = 0;
  for (std::size_t i = 0; i < x.size(); ++i) {
    if (std::isnormal(x[i]) && std::isnormal(1 / x[i]))
      wrong += std::abs(found[i] * double{x[i]} - 1) <= 0x1p-23 ? 0 : 1;
  }
  CHECK(wrong == 0);
  CHECK(found[0] == -INFINITY);
  CHECK(found[1] == 0);
}
