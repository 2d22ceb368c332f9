// Operations that have a vendor's instruction or Sinew's own formula on some devices, against the
// host's.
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

/// Whether `found` is within so many `units` in the last place of `exact`.
bool is_within(double units, float found, double exact) {
  const auto nearest = static_cast<float>(exact);
  if (!std::isfinite(nearest)) return std::isnan(exact) ? std::isnan(found) : found == nearest;
  const double unit = std::ldexp(1.0, std::clamp(std::ilogb(nearest), -126, 127) - 23);
  return std::abs(found - exact) <= units * unit;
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

TEST_CASE("the common functions are right over the whole range, and for one element as for many") {
  const std::vector<float> x = all_kinds();
  // A GPU has its vendor's, which OpenCL holds to wider bounds.
  const bool is_cpu = current_device_info().kind == "cpu";
  const auto check = [&](const char* name, double units, const auto& on_device,
                         double (*on_host)(double)) {
    const std::vector<float> found = to_vector(on_device(vector<float>(x)));
    int wrong = 0;
    for (std::size_t i = 0; i < x.size(); ++i)
      wrong += is_within(units, found[i], on_host(x[i])) ? 0 : 1;
    INFO(name);
    CHECK(wrong == 0);
    for (std::size_t i = 255'000; i < 330'000; i += 5000)
      CHECK(on_device(scalar<float>(x[i])).value() == found[i]);
  };
#define CHECK_FUNCTION(name, on_cpu, elsewhere)                                          \
  check(                                                                                 \
      #name, is_cpu ? (on_cpu) : (elsewhere), [](auto e) { return name(std::move(e)); }, \
      std::name)
  CHECK_FUNCTION(exp, 1.25, 3);
  CHECK_FUNCTION(exp2, 1.25, 3);
  CHECK_FUNCTION(log, 2, 3);
  CHECK_FUNCTION(log2, 2, 3);
  CHECK_FUNCTION(log1p, 2, 2);
  CHECK_FUNCTION(sin, 2, 4);
  CHECK_FUNCTION(cos, 2, 4);
  CHECK_FUNCTION(tan, 4, 5);
  CHECK_FUNCTION(tanh, 3, 5);
  CHECK_FUNCTION(erf, 2, 16);
#undef CHECK_FUNCTION
}

TEST_CASE("a CPU's powers of floats are exact where a float holds them") {
  if (current_device_info().kind != "cpu" || !current_device_info().has_double)
    SKIP("the device takes its vendor's powers");
  const vector<float> bases{2, 10, -3, 0.25F, 49, -2, 1.5F, 2},
      exponents{10, 7, 5, -1.5F, 0.5F, -3, 4, -149};
  CHECK(to_vector(pow(bases, exponents)) ==
        std::vector<float>{1024, 1e7F, -243, 8, 7, -0.125F, 5.0625F, 0x1p-149F});

  const std::vector<float> x = all_kinds();
  for (const float y : {2.2F, -0.37F, 3.0F, 301.0F}) {
    const std::vector<float> found = to_vector(pow(vector<float>(x), scalar<float>(y)));
    int wrong = 0;
    for (std::size_t i = 0; i < x.size(); ++i)
      wrong += is_within(0.52, found[i], std::pow(double{x[i]}, double{y})) ? 0 : 1;
    CHECK(wrong == 0);
  }
}
