// Operations that have a vendor's instruction on some devices, against the host's.
#include <algorithm>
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

TEST_CASE("exp and exp2 are right over the whole range, and the same for one element as for many") {
  const std::vector<float> x = all_kinds();
  // A GPU has its vendor's, which OpenCL holds to three units in the last place.
  const double units = current_device_info().kind == "cpu" ? 1.25 : 3;
  const auto check = [&](const auto& on_device, double (*on_host)(double)) {
    const std::vector<float> found = to_vector(on_device(vector<float>(x)));
    int wrong = 0;
    for (std::size_t i = 0; i < x.size(); ++i) {
      const double exact = on_host(x[i]);
      const auto nearest = static_cast<float>(exact);
      const double unit = std::ldexp(1.0, std::clamp(std::ilogb(nearest), -126, 127) - 23);
      const bool close = std::isnan(exact)     ? std::isnan(found[i])
                         : std::isinf(nearest) ? found[i] == nearest
                                               : std::abs(found[i] - exact) <= units * unit;
      wrong += close ? 0 : 1;
    }
    CHECK(wrong == 0);
    for (std::size_t i = 255'000; i < 272'000; i += 1000)
      CHECK(on_device(scalar<float>(x[i])).value() == found[i]);
  };
  check([](auto e) { return exp(std::move(e)); }, std::exp);
  check([](auto e) { return exp2(std::move(e)); }, std::exp2);
}
