// Complex elements, against `std::complex` on the host.
#include <complex>
#include <sstream>

#include "gradients/differences.hpp"

using namespace sinew;
using namespace sinew::test;
using namespace std::complex_literals;

namespace {

using number = std::complex<double>;
using numbers = std::vector<number>;

void check_numbers(const numbers& got, const numbers& wanted, double tolerance = 1e-13) {
  REQUIRE(got.size() == wanted.size());
  for (std::size_t i = 0; i < got.size(); ++i) {
    CAPTURE(i, got[i], wanted[i]);
    CHECK(std::abs(got[i] - wanted[i]) <= tolerance * std::abs(wanted[i]));
  }
}

/// Applies `formulas`, which gives a tuple, to `z` on the device and to each element on the host.
template <class Formulas>
void check_formulas(const numbers& z, const Formulas& formulas) {
  numbers wanted;
  for (const number each : z)
    std::apply([&](auto... result) { (wanted.emplace_back(result), ...); }, formulas(each));
  const auto side_by_side = [](const auto&... each) { return stack<1>(each...); };
  check_numbers(to_vector(std::apply(side_by_side, formulas(vector<number>(z)))), wanted);
}

}  // namespace

TEST_CASE("complex functions agree with the host's, on both sides of their cuts") {
  needs_double();
  const numbers z{0.3 + 0.4i, -2.0 + 1.5i, -0.7 - 3.0i, {-4, 0.0},
                  {-4, -0.0}, {0.0, 2},    1e-9 - 2e-9i};
  check_formulas(z, [](const auto& x) {
    return std::tuple(x * (2.0 - 1.0i) - 1.0, 3.0 / x, -x / (x + 1.0i), conj(x), sqrt(x), exp(x),
                      log(x), log10(x), pow(x, 1.5 - 0.5i), abs(x), arg(x), real(x) - imag(x));
  });
  check_formulas(z, [](const auto& x) {
    return std::tuple(sin(x), cos(x), tan(x), sinh(x), cosh(x), tanh(x));
  });
  check_formulas(z, [](const auto& x) {
    return std::tuple(asin(x), acos(x), atan(x), asinh(x), acosh(x), atanh(x));
  });
  check_formulas({1e300 + 2e300i, 3e-300 - 1e-300i, 800.0 + 1.0i},
                 [](const auto& x) { return std::tuple(x / (x * 2.0i), abs(x), sqrt(x), log(x)); });
  const vector<number> tiny{1e-12 + 2e-12i};
  check_numbers(to_vector(concatenate(expm1(tiny), log1p(tiny))), {1e-12 + 2e-12i, 1e-12 + 2e-12i},
                1e-11);
  CHECK(to_vector(pow(vector<number>(2), vector<number>{0.0, 2.0})) == numbers{1.0, 0.0});
}

TEST_CASE("complex functions take C's values at infinities and NaN") {
  using single = std::complex<float>;
  constexpr float inf = INFINITY, nan = NAN;
  const std::vector<single> z{{inf, inf}, {-inf, inf}, {inf, nan}, {-inf, 2}, {2, -inf},
                              {nan, inf}, {0, nan},    {0, inf},   {nan, 0}};
  const auto each_function = [](const auto& x) {
    return std::tuple(exp(x), sinh(x), cosh(x), tanh(x), acos(x), asinh(x), acosh(x), atanh(x));
  };
  const auto side_by_side = [](const auto&... each) { return stack<1>(each...); };
  const auto got = to_vector(std::apply(side_by_side, each_function(vector<single>(z))));
  std::vector<single> wanted;
  for (const single each : z)
    std::apply([&](auto... result) { (wanted.push_back(result), ...); }, each_function(each));
  // C leaves some of the signs open.
  const auto agree = [](float a, float b) {
    return std::isnan(b) ? std::isnan(a) : std::abs(a) == std::abs(b) || std::abs(a - b) < 1e-6F;
  };
  for (std::size_t i = 0; i < got.size(); ++i) {
    CAPTURE(z[i / 8], i % 8, got[i], wanted[i]);
    CHECK((agree(got[i].real(), wanted[i].real()) && agree(got[i].imag(), wanted[i].imag())));
  }
}

TEST_CASE("complex types follow the widest operand") {
  using single = std::complex<float>;
  const vector<single> z{{1, 2}, {0, 0}};
  STATIC_REQUIRE(std::is_same_v<decltype(z * 2.0i)::value_type, single>);
  STATIC_REQUIRE(std::is_same_v<decltype(iota(2) * 1.0i)::value_type, single>);
  STATIC_REQUIRE(std::is_same_v<decltype(z * vector<double>())::value_type, number>);
  STATIC_REQUIRE(std::is_same_v<decltype(abs(z))::value_type, float>);
  STATIC_REQUIRE(std::is_same_v<decltype(variance(z))::value_type, float>);
  CHECK(to_vector(z == 1.0 + 2.0i) == std::vector{true, false});
  CHECK(count(z).value() == 1);
  CHECK(to_vector(isnan(z / z)) == std::vector{false, true});
  CHECK(to_vector(make_complex(iota(2), 3)) == std::vector<single>{{0, 3}, {1, 3}});
  CHECK(fmt::format("{}", conj(z) - 1) == "[0-2i, -1-0i]");
  CHECK(fmt::format("{:.1f}", z[0]) == "1.0+2.0i");
  CHECK_THROWS_WITH(to_vector(sort(z)), ContainsSubstring("no order"));
  needs_double();
  CHECK((vector<number>(iota(2) * 0.1i))[1].value() == 0.1i);
}

TEST_CASE("complex arrays have views, writes and loops", "[oclgrind]") {
  needs_double();
  matrix<number> m{{1.0 + 1.0i, 2.0}, {3.0i, 4.0 - 1.0i}};
  CHECK(to_vector(transpose(m)[0]) == numbers{1.0 + 1.0i, 3.0i});
  CHECK(to_vector(shift(m[1], 1, border::constant(7))) == numbers{7.0, 3.0i});
  CHECK(to_vector(select(m, real(m) > 1.5)) == numbers{2.0, 4.0 - 1.0i});
  m(range(), 0) *= 1.0i;
  m(0, 1) = 5.0i;
  m[1] = flip(m[1]);
  CHECK(to_vector(m) == numbers{-1.0 + 1.0i, 5.0i, 4.0 - 1.0i, -3.0});

  vector<number> z{0.0, 0.0, 1.0i};
  loop(2, [&](auto t) {
    z = z * z + 1.0i;
    z(range(t + 1, {})) -= sum(z(range(0, t + 1)));
  });
  CHECK(to_vector(z) == numbers{-1.0 + 1.0i, 1.0i, 2.0 - 1.0i});
}

TEST_CASE("complex arrays have reductions, scans and products") {
  needs_double();
  const numbers z{1.0 + 2.0i, -1.0i, 3.0, 0.5 - 0.5i, 2.0 + 1.0i};
  const vector<number> v(z);
  numbers sums, products, filtered;
  double squares = 0;
  for (const number each : z) {
    sums.push_back(each + (sums.empty() ? 0.0 : sums.back()));
    products.push_back(each * (products.empty() ? 1.0 : products.back()));
    filtered.push_back(each + (filtered.empty() ? 0.0 : 0.5i * filtered.back()));
    squares += std::norm(each);
  }
  check_numbers(to_vector(cumsum(v)), sums);
  check_numbers(to_vector(cumprod(v)), products);
  check_numbers(to_vector(linear_recurrence(0.5i, v)), filtered);
  check_numbers(to_vector(stack(sum(v), mean(v), prod(v), dot(conj(v), v), norm(v), variance(v))),
                {sums[4], sums[4] / 5.0, products[4], squares, std::sqrt(squares),
                 squares / 5 - std::norm(sums[4] / 5.0)});
  CHECK(prod(slice(v, 0, 0)).value() == 1.0);
  check_numbers(to_vector(segment_sum(v, iota(5) / 3, 2)), {sums[2], z[3] + z[4]});

  const matrix<number> m = reshape(slice(v, 0, 4), 2, 2);
  check_numbers(to_vector(matmul(m, m)), {z[0] * z[0] + z[1] * z[2], z[0] * z[1] + z[1] * z[3],
                                          z[2] * z[0] + z[3] * z[2], z[2] * z[1] + z[3] * z[3]});
  check_numbers(to_vector(conv(v.as_row(), reshape(slice(v, 0, 2), 1, 1, 2), {.stride = 3})),
                {z[0] * z[0] + z[1] * z[1], z[3] * z[0] + z[4] * z[1]});
}

TEST_CASE("complex gradients follow PyTorch's convention") {
  needs_double();
  const vector<number> z{1.0 + 2.0i, -3.0i};
  CHECK(to_vector(grad([](const auto& x) { return sum(real(x * conj(x))); }, z)) ==
        numbers{2.0 + 4.0i, -6.0i});
  const auto cube = [](const auto& x) { return x * x * x; };
  check_numbers(to_vector(jvp(cube, z, 1.0i)), {3.0i * (-3.0 + 4.0i), -27.0i});
  check_numbers(to_vector(vjp(cube, z, 1.0i)), {3.0i * (-3.0 - 4.0i), -27.0i});
  check_slopes(
      "through a loop",
      [](const auto& x) {
        vector<number> w = make_complex(x[0], x[1]);
        loop(3, [&](auto t) { w[t] = sqrt(w[t]) / sum(exp(w)); });
        return stack(real(w), arg(w));
      },
      sample(2, 3));
}
