// float16 and bfloat16: their rounding, their types in formulas, and their printing.
#include "support/expect.hpp"

using namespace sinew;
using namespace sinew::test;

namespace {

/// The nearest even number of `Half`, by the C library's rounding.
template <class Half>
double nearest(long double x) {
  constexpr bool brain = std::is_same_v<Half, bfloat16>;
  if (x == 0 || !std::isfinite(x)) return static_cast<double>(x);
  const int last_digit = std::max(std::ilogb(x), brain ? -126 : -14) - (brain ? 7 : 10);
  const long double rounded = std::ldexp(std::nearbyint(std::ldexp(x, -last_digit)), last_digit);
  return static_cast<double>(
      std::abs(rounded) >= (brain ? 0x1p128L : 0x1p16L) ? x * INFINITY * x * x : rounded);
}

bool same(double a, double b) {
  return std::isnan(a) ? std::isnan(b) : a == b && std::signbit(a) == std::signbit(b);
}

template <class Half, class From>
void check_rounding(const std::vector<From>& all) {
  const std::vector<Half> found = to_vector(cast<Half>(vector<From>(all)));
  for (std::size_t i = 0; i < all.size(); ++i) {
    const double expected = nearest<Half>(static_cast<long double>(all[i]));
    if (!same(found[i], expected) || !same(Half(all[i]), expected))
      FAIL(fmt::format("{} gives {} on the device and {} on the host, not {}", all[i], found[i],
                       Half(all[i]), expected));
  }
}

/// Each tie between neighbours of `Half`, the nearest `From` on each side, and the special values.
template <class Half, class From>
std::vector<From> around_ties() {
  std::vector<From> all{inf, -inf, not_a_number, 0, -0.F, std::numeric_limits<From>::max()};
  for (std::uint16_t bits = 1; bits <= std::numeric_limits<Half>::infinity().bits(); ++bits) {
    const From low = Half::from_bits(bits - 1), high = Half::from_bits(bits);
    const From tie = low + (std::isinf(high) ? low - Half::from_bits(bits - 2) : high - low) / 2;
    // A device may take subnormal floats as 0.
    if (tie < std::numeric_limits<float>::min()) continue;
    for (const From each : {tie, std::nextafter(tie, low), std::nextafter(tie, high)})
      all.insert(all.end(), {each, -each});
  }
  return all;
}

}  // namespace

TEST_CASE("half floats have the bits of their standards") {
  static_assert(float16(1).bits() == 0x3c00 && float16(-65504).bits() == 0xfbff &&
                float16(0x1p-24).bits() == 1);
  static_assert(bfloat16(1).bits() == 0x3f80 && bfloat16(3.14159F).bits() == 0x4049);
  static_assert(float16::from_bits(0x3555) == 0.333251953125F &&
                bfloat16::from_bits(1) == 0x1p-133F);
  static_assert(std::numeric_limits<float16>::max() == 65504 &&
                std::numeric_limits<bfloat16>::min() == 0x1p-126F);
  CHECK(fmt::format("{} {:.3f} {}", float16(0.1), bfloat16(0.1), float16(-inf)) ==
        "0.1 0.100 -inf");
  CHECK(fmt::format("{}", vector<float16>{0.1, 3.14159, 65504}) == "[0.1, 3.14, 65500]");
  const float first = vector<bfloat16>{1.5}[0];
  CHECK(first == 1.5);
}

TEMPLATE_TEST_CASE("a half float converts exactly, and rounds once to the nearest even", "[modest]",
                   float16, bfloat16) {
  std::vector<TestType> every;
  every.reserve(1 << 16);
  for (int bits = 0; bits < 1 << 16; ++bits)
    every.push_back(TestType::from_bits(static_cast<std::uint16_t>(bits)));
  CHECK(std::ranges::equal(to_vector(cast<float>(vector<TestType>(every))), every, same));
  check_rounding<TestType>(around_ties<TestType, float>());
  if (current_device_info().has_double) check_rounding<TestType>(around_ties<TestType, double>());
  constexpr std::int64_t tie = std::int64_t{257} << 53;
  check_rounding<TestType, std::int64_t>(
      {0, 2049, 2051, -257, tie - 1, tie, tie + 1, -tie - 1, INT64_MAX, INT64_MIN});
  constexpr int short_tie = 257 << 22;
  check_rounding<TestType, int>({0, -3, short_tie - 1, short_tie + 1, -short_tie - 1, INT32_MIN});
  check_rounding<TestType, std::uint64_t>({0, (std::uint64_t{tie} << 2U) + 1, UINT64_MAX});
}

TEST_CASE("half floats are computed in float", "[oclgrind]") {
  const vector<float16> h{2048, 1, -0.5, 1};
  const vector<bfloat16> b{256, 1, 3, 1};
  static_assert(gives<decltype(h + h), float> && gives<decltype(h * b), float> &&
                gives<decltype(-h), float>);
  static_assert(gives<decltype(sum(b)), float> && gives<decltype(matmul(h, h)), float> &&
                gives<decltype(h + iota(4)), float>);
  static_assert(gives<decltype(max(h)), float16> && gives<decltype(flip(b)), bfloat16> &&
                gives<decltype(h * vector<double>()), double>);
  together([&](expectations& expect) {
    expect(h + 1, {2049, 2, 0.5, 2});
    expect(h * float16(2) + b, {4352, 3, 2, 3});
    expect(cast<float16>(h + 1) - 1, {2047, 1, -0.5, 1});
    expect(cumsum(b), {256, 257, 260, 261});
    expect(matmul(b, b), {65547});
    expect(mean(h), {512.375});
    expect(max(h), {2048});
    expect(argmin(h), {2});
    expect(cummin(h), {2048, 1, -0.5, -0.5});
    expect(maximum(h, flip(h)), {2048, 1, 1, 2048});
    expect(where(h < 1, h, shift(h, 1, border::constant(7))), {7, 2048, -0.5, -0.5});
    expect(concatenate(h, h)[vector<int>{6, 9}], {-0.5, 0});
    expect(cast<bfloat16>(h * 1.005), {2064, 1.0078125, -0.50390625, 1.0078125});
    expect(cast<int>(h) + count(h), {2052, 5, 4, 5});
    expect(iota<float16>(3) + full<bfloat16>(0.1, 3) * 0 + linspace<float16>(0, 1, 3), {0, 1.5, 3});
    expect(reduce([](auto x, auto y) { return x + y; })(b, 0), {261});
  });
}

TEST_CASE("half floats are sorted, grouped, assigned and carried") {
  vector<float16> h{3, -1, not_a_number, 0.25};
  const vector<int> keys{1, 0, 5, 1};
  together([&](expectations& expect) {
    expect(sort(h), {-1, 0.25, 3, not_a_number});
    expect(smallest(h, 2).values, {-1, 0.25});
    expect(segment_max(h, keys, 3), {-1, 3, -inf});
    expect(segment_sum(h, keys, 2), {-1, 3.25});
  });
  h[2] = 2046;
  slice(h, 0, 2) += 0.5;
  scatter_add(h, vector<int>{3, 3}, 1);
  // Each step rounds, so 2,048 stays.
  loop(5, [&] { h += 1; });
  CHECK(to_vector(select(h, h > 5)) == std::vector<float16>{8.5, 2048, 7.25});
}

TEMPLATE_TEST_CASE("random half floats are under 1, and as likely each", "", float16, bfloat16) {
  constexpr int n = 1 << 16;
  const auto u = uniform<TestType>(1, n);
  static_assert(gives<decltype(u), TestType>);
  CHECK(max(u).value() == 1 - std::numeric_limits<TestType>::epsilon() / 2);
  CHECK(mean(u).value() == Approx(0.5).margin(0.01));
  CHECK(variance(normal<TestType>(1, n)).value() == Approx(1).margin(0.03));
}
