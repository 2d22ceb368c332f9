// The types and the arithmetic of elementwise operations.
#include "support/device.hpp"
#include "support/expect.hpp"

using namespace sinew;
using namespace sinew::test;

namespace {

/// Three cases, repeated until a CPU has whole vectors and a tail.
template <class T>
std::vector<T> repeated(const std::array<T, 3>& cases) {
  std::vector<T> all;
  for (int i = 0; i < 7; ++i) all.insert(all.end(), cases.begin(), cases.end());
  return all;
}

}  // namespace

TEST_CASE("types follow C++, but a plain floating number is weak") {
  const vector<float> floats;
  const vector<double> doubles;
  const vector<int> ints;
  const vector<std::uint8_t> bytes;
  const vector<bool> flags;
  STATIC_REQUIRE(gives<decltype(floats * 2.0), float>);
  STATIC_REQUIRE(gives<decltype(floats * doubles), double>);
  STATIC_REQUIRE(gives<decltype(ints * 0.5), float>);
  STATIC_REQUIRE(gives<decltype(ints + 1L), long>);
  STATIC_REQUIRE(gives<decltype(ints + 1U), unsigned>);
  STATIC_REQUIRE(gives<decltype(bytes + bytes), int>);
  STATIC_REQUIRE(gives<decltype(+flags), int>);
  STATIC_REQUIRE(gives<decltype(flags & flags), bool>);
  STATIC_REQUIRE(gives<decltype(ints < floats), bool>);
  STATIC_REQUIRE(gives<decltype(exp(ints)), float>);
  STATIC_REQUIRE(gives<decltype(mean(ints)), float>);
  STATIC_REQUIRE(gives<decltype(sum(bytes)), std::int64_t>);
  STATIC_REQUIRE(gives<decltype(count(flags)), std::int64_t>);
  STATIC_REQUIRE(gives<decltype(argmin(floats)), std::int64_t>);
}

TEST_CASE("numbers lose nothing on their way to a kernel") {
  needs_double();
  constexpr std::int64_t odd = (std::int64_t{1} << 62) + 1;
  together([&](auto& expect) {
    expect(vector<double>{3} * 0.1, {3 * 0.1});
    expect(vector<std::int64_t>{2} + odd, {odd + 2});
    expect(vector<std::uint64_t>{1} * UINT64_MAX, {UINT64_MAX});
    expect(vector<std::uint8_t>{200} + 200, {400});
    expect(vector<int>{3} * 0.5, {1.5F});
    expect(vector<std::int8_t>(vector<int>{300, -1}), {44, -1});
    expect(vector<bool>(vector<float>{0, 0.5F, not_a_number}), {false, true, true});
  });
}

TEST_CASE("every operator") {
  const vector<int> a{12, -7, 0};
  const vector<int> b{5, 2, 0};
  together([&](auto& expect) {
    expect(a + b, {17, -5, 0});
    expect(1 - a, {-11, 8, 1});
    expect(a * b, {60, -14, 0});
    expect(a & b, {4, 0, 0});
    expect(a | b, {13, -5, 0});
    expect(a ^ b, {9, -5, 0});
    expect(a << b, {384, -28, 0});
    expect(a >> b, {0, -2, 0});
    expect(-a, {-12, 7, 0});
    expect(~a, {-13, 6, -1});
    expect(a == b, {false, false, true});
    expect(a != b, {true, true, false});
    expect(a < b, {false, true, false});
    expect(a <= b, {false, true, true});
    expect(a > b, {true, false, false});
    expect(a >= b, {true, false, true});
    expect(a && b - 2, {true, false, false});
    expect(a - 12 || b - 5, {false, true, true});
    expect(!a, {false, false, true});
    expect(~(a > b), {false, true, true});
    expect(conditional(a > b, a, -1), {12, -1, -1});
    expect(where(a, 0.5, b), {0.5F, 0.5F, 0});
    expect(clamp(a, -1, b), {5, -1, 0});
    expect(square(a) + abs(a), {156, 56, 0});
  });
}

TEST_CASE("every compound assignment") {
  vector<int> v{10, 20};
  fuse([&] {
    v += 5;    // 15 25
    v -= 1;    // 14 24
    v *= 2.5;  // 35 60
    v /= 2;    // 17 30
    v %= 19;   // 17 11
    v <<= 2;   // 68 44
    v >>= 1;   // 34 22
    v |= 1;    // 35 23
    v &= 30;   //  2 22
    v ^= 7;    //  5 17
    v[1] *= v[0];
  });
  CHECK(to_vector(v) == std::vector{5, 85});
}

TEST_CASE("integer arithmetic is defined for every input", "[oclgrind]") {
  const auto ints = [](int a, int b, int c) { return repeated<int>({a, b, c}); };
  const vector<int> a(ints(7, -7, INT32_MIN));
  const vector<int> b(ints(0, 2, -1));
  together([&](auto& expect) {
    expect(a / 2, ints(3, -3, INT32_MIN / 2));
    expect(a / b, ints(0, -3, INT32_MIN));
    expect(a % b, ints(0, -1, 0));
    expect(a + INT32_MAX, ints(INT32_MIN + 6, INT32_MAX - 7, -1));
    expect(a - 1 < a, repeated<bool>({true, true, false}));
    expect(abs(a), ints(7, 7, INT32_MIN));
    expect(where(a < 0, abs(a) >> 31, 1), ints(1, 0, -1));
    expect(a << 33, ints(14, -14, 0));
    expect(a >> -1, ints(0, -1, -1));
    expect(pow(vector<int>(ints(-3, 11, 46340)), 2), ints(9, 121, 2147395600));
    expect(pow(a - a + 3, a), ints(2187, 0, 0));
    expect(pow(b, -3), ints(0, 0, -1));
    expect(cast<unsigned>(a) / cast<unsigned>(b), repeated<unsigned>({0, 2147483644, 0}));
  });
}

TEST_CASE("a float saturates on its way to an integer") {
  needs_double();
  const vector<float> x(repeated<float>({1e20F, -inf, not_a_number}));
  together([&](auto& expect) {
    expect(cast<int>(x), repeated<int>({INT32_MAX, INT32_MIN, 0}));
    expect(cast<std::uint8_t>(x), repeated<std::uint8_t>({255, 0, 0}));
    expect(cast<std::int64_t>(x), repeated<std::int64_t>({INT64_MAX, INT64_MIN, 0}));
    expect(cast<std::uint64_t>(x), repeated<std::uint64_t>({UINT64_MAX, 0, 0}));
    expect(cast<int>(cast<double>(x)), repeated<int>({INT32_MAX, INT32_MIN, 0}));
    expect(cast<int>(vector<float>{1e20F, -1.9F, not_a_number}), {INT32_MAX, -1, 0});
    expect(full<int>(1e20, 1), {INT32_MAX});
  });
}

TEST_CASE("floats keep infinities and NaN, and divide correctly rounded") {
  needs_double();
  const auto floats = [](float a, float b, float c) { return repeated<float>({a, b, c}); };
  const vector<float> x(floats(1, -inf, not_a_number));
  const vector<float> y(floats(10, 49, 0.7F));
  together([&](auto& expect) {
    expect(x / 0, floats(inf, -inf, not_a_number));
    expect(x * 0, floats(0, not_a_number, not_a_number));
    expect(x - x, floats(0, not_a_number, not_a_number));
    expect(y / 3, floats(10.0F / 3, 49.0F / 3, 0.7F / 3));
    expect(minimum(x, 0), floats(0, -inf, not_a_number));
    expect(minimum(0, x), floats(0, -inf, not_a_number));
    expect(maximum(x, 0), floats(1, 0, not_a_number));
    expect(maximum(0, x), floats(1, 0, not_a_number));
    expect(isnan(x), repeated<bool>({false, false, true}));
    expect(isinf(x), repeated<bool>({false, true, false}));
    expect(isfinite(cast<double>(x)), repeated<bool>({true, false, false}));
    expect(isnormal(x), repeated<bool>({true, false, false}));
    expect(signbit(y - 20), repeated<bool>({true, false, true}));
  });
}

TEST_CASE("the functions of <cmath>") {
  const std::vector<float> host = repeated<float>({0.125F, 0.5F, 0.9F});
  const vector<float> x(host);
  const auto on_host = [&](auto function) {
    std::vector<float> results = host;
    for (float& each : results) each = function(each);
    return results;
  };
// The same formula in `x`, on the device and on the host.
#define SAME(formula) expect.near(formula, on_host([](float x) { return std::formula; }))
  // clang-format off
  together([&](auto& expect) {
    SAME(sqrt(x)); SAME(cbrt(x)); SAME(pow(x, 1.5F)); SAME(hypot(x, 2.0F));
    SAME(exp(x)); SAME(exp2(x)); SAME(expm1(x)); SAME(ldexp(x, 3));
    SAME(log(x)); SAME(log2(x)); SAME(log10(x)); SAME(log1p(x)); SAME(logb(x));
    SAME(sin(x)); SAME(cos(x)); SAME(tan(x));
    SAME(asin(x)); SAME(acos(x)); SAME(atan(x)); SAME(atan2(x, -1.0F));
    SAME(sinh(x)); SAME(cosh(x)); SAME(tanh(x));
    SAME(asinh(x)); SAME(acosh(x + 1)); SAME(atanh(x));
    SAME(erf(x)); SAME(erfc(x)); SAME(tgamma(x)); SAME(lgamma(x));
    SAME(floor(-5 * x)); SAME(ceil(-5 * x)); SAME(trunc(-5 * x));
    SAME(round(5 * x)); SAME(rint(5 * x)); SAME(nearbyint(5 * x));
    SAME(fmod(x, 0.3F)); SAME(remainder(x, 0.3F)); SAME(fma(x, x, 2.0F));
    SAME(fabs(x - 1)); SAME(copysign(x, -1.0F));
    SAME(fmin(x, 0.3F)); SAME(fmax(x, 0.3F)); SAME(fdim(x, 0.3F));
    expect(nextafter(x, 1), on_host([](float each) { return std::nextafter(each, 1.0F); }));
    expect.near(rsqrt(x), on_host([](float each) { return 1 / std::sqrt(each); }));
  });
  // clang-format on
#undef SAME
}

TEST_CASE("char beside int8_t is promoted, as in C++") {
  const vector<char> letters{1, 2};
  const vector<std::int8_t> bytes{3, 4};
  CHECK(to_vector(concatenate(letters, bytes)) == std::vector{1, 2, 3, 4});
  CHECK(to_vector(where(letters > 1, letters, bytes)) == std::vector{3, 2});
  CHECK(to_vector(maximum(letters, std::int8_t{2})) == std::vector{2, 2});
}

TEST_CASE("equal inputs give equal bits in a vector's body, in its tail and alone") {
  const auto formula = [](const auto& x) { return exp(x) * log(x) - pow(x, x) / 3; };
  const vector<float> inputs = uniform(5, 200) + 0.5;
  const matrix<float> rows = full<float>(0, 200, 37) + inputs.as_column();
  const std::vector<float> wide = to_vector(formula(rows));
  for (std::size_t i = 0; i < 200; ++i) {
    const float alone = formula(inputs[i]);
    CHECK(std::count(&wide[37 * i], &wide[37 * i] + 37, alone) == 37);
  }
}
