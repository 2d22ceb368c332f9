// The derivative of each operation, in both modes.
#include "gradients/differences.hpp"

using namespace sinew;
using namespace sinew::test;

TEST_CASE("elementwise functions have their slopes") {
  needs_double();
  const vector<double> v(3, std::vector{0.31, -0.67, 0.83});
  CHECK_SLOPES(v, stack(-x, abs(x), fabs(x), square(x), reciprocal(x), cbrt(x), exp(x), exp2(x),
                        expm1(x), log1p(x), erf(x), erfc(x), sigmoid(x)));
  CHECK_SLOPES(v, stack(sin(x), cos(x), tan(x), asin(x), acos(x), atan(x), sinh(x), cosh(x),
                        tanh(x), asinh(x), atanh(x), acosh(x + 2)));
  CHECK_SLOPES(v, stack(sqrt(x + 1), rsqrt(x + 1), log(x + 1), log2(x + 1), log10(x + 1), lgamma(x),
                        lgamma(40 * x), tgamma(3 * x), x * floor(5 * x), sign(x) + round(x)));
  check_slopes(
      "two operands",
      [](const auto& x) {
        const auto y = roll(x, 1);
        return stack(x * y, x / y, x - y, pow(x + 1, y), pow(x, 3), atan2(x, y), hypot(x, y),
                     fmod(5 * x, y), remainder(5 * x, y), fdim(x, y), copysign(x, y), ldexp(x, 3),
                     fma(x, y, x), minimum(x, y), maximum(x, y), fmin(x, y), fmax(x, y),
                     logaddexp(x, y), where(x > y, x * x, y), nextafter(x, y));
      },
      v);
}

TEST_CASE("views have their transposes", "[oclgrind]") {
  needs_double();
  const auto m = sample(4, 5);
  const scalar<int> two = 2;
  CHECK_SLOPES(m, transpose(x) * x[1].as_column() + reshape(x, 5, 4) * x(2, 3));
  CHECK_SLOPES(m, concatenate(diagonal(x, 1), x(range(3, {}, -2), 1), x(0, range(1, {}, 3))));
  CHECK_SLOPES(
      m, pad<0, 1>(x, 2, 7, border::wrap) + pad<0, 1>(x, 6, 3, border::clamp) + pad<0, 1>(x, 4, 5));
  CHECK_SLOPES(m, shift<1>(x, 2) * flip(x) + shift<0>(x, -1, border::clamp) + roll(x, -3));
  CHECK_SLOPES(m, block<1>(x, two, 4) * block<1>(x, two - 3, 4) + x[two][0]);
  CHECK_SLOPES(m, tile(x, 1, 2) * repeat(triu(x), 2));
  CHECK_SLOPES(m, sum<1>(square(x(range(), range(two, {})))) + mean(x(range(two, 0, -1), 1)) +
                      max(x(0, range(1, two + 3, 2))));
}

TEST_CASE("windows have their transposes") {
  needs_double();
  const auto m = sample(6, 7);
  CHECK_SLOPES(m, windows<0, 1>(x, {3, 2}, {2, 3}));
  CHECK_SLOPES(m, max_pool<0, 1>(x, 3, 2) + mean_pool<0, 1>(x, {3, 2}));
  CHECK_SLOPES(sample(45), correlate(x, slice(x, 0, 37), 2));
}

TEST_CASE("gathers have scatters as their transposes", "[oclgrind]") {
  needs_double();
  const auto m = sample(5, 3);
  const vector<int> few{4, 0, 4, 2}, many = iota<int>(20) * 7 % 3;
  CHECK_SLOPES(m, x[few] * take_along<1>(x[few], (few % 3).as_column()));
  CHECK_SLOPES(m, x[many]);
  CHECK_SLOPES(m, take<1>(x, many) * take_along<1>(x, (iota(5).as_column() + many) % 3));
}

TEST_CASE("reductions have their slopes") {
  needs_double();
  const auto cube = sample(3, 4, 2);
  CHECK_SLOPES(cube, stack(sum<0, 2>(x), mean<0, 2>(x), variance<0, 2>(x), stddev<0, 2>(x),
                           norm<0, 2>(x), logsumexp<0, 2>(x), min<0, 2>(x), max<0, 2>(x)));
  CHECK_SLOPES(cube, softmax<1>(x) + log_softmax<0>(x));
  CHECK_SLOPES(cube, prod<0, 2>(x + 2));
  CHECK_SLOPES(cube, reduce([](auto a, auto b) { return a + b + a * b; })(x, 0));
}

TEST_CASE("scans have their slopes") {
  needs_double();
  const auto m = sample(5, 4);
  CHECK_SLOPES(m, cumsum<0>(x) + cumprod(x));
  CHECK_SLOPES(m, cummin<0>(x) + cummax<0>(x) + logcumsumexp<0>(x));
  CHECK_SLOPES(m, linear_recurrence<0>(x[0], sin(x)));
  CHECK_SLOPES(m, scan(
                      x, [](auto a, auto b) { return where(b > 0, b, a); }, 0));
}

TEST_CASE("order has its slopes") {
  needs_double();
  const auto m = sample(20, 2);
  CHECK_SLOPES(m, sort<0>(x) + sort(x));
  CHECK_SLOPES(m, largest<0>(x, 3).values + smallest<0>(x, 18).values[17]);
  CHECK_SLOPES(m, median<0>(x) + quantile<0>(x, 0.3));
}

TEST_CASE("scatters and segments have their slopes") {
  needs_double();
  const auto m = sample(6, 2);
  const vector<int> keys{2, 0, 2, 9, 1, 0};
  CHECK_SLOPES(m, segment_mean(x, keys, 3) + segment_max(x, keys, 3));
  check_slopes(
      "scatters",
      [&](const auto& x) {
        matrix<double> table = slice(x, 0, 4) / 2;
        scatter_add(table, keys % 4, square(x));
        scatter_min(table, keys % 3, x + 0.4);
        return table;
      },
      m);
}

TEST_CASE("products have their slopes") {
  needs_double();
  const auto m = sample(3, 4);
  CHECK_SLOPES(m, matmul(x, transpose(sin(x))) + sqdist(x, cos(x)));
  CHECK_SLOPES(m, matmul(reshape(x, 2, 3, 2), slice(x, 0, 2)));
  CHECK_SLOPES(m, einsum<"ii,jk,ik->j">(slice<1>(x, 0, 3), x, x) + einsum<"ij,k->i">(x, x[0]));
  check_slopes(
      "softmax_mean",
      [](const auto& x) {
        const auto scores = where(tril(ones<bool>(3, 3)), matmul(x, transpose(x)), -INFINITY);
        const auto mean = softmax_mean(scores, x);
        return mean + mean.log_weight().as_column();
      },
      m);
  CHECK_SLOPES(m, softmax_mean(reshape(x, 2, 2, 3), x(range(), 0)));
}

TEST_CASE("the extremes of a pair formula have the slopes of the chosen pairs") {
  needs_double();
  const matrix<double> others = uniform<double>(1, 3000, 2);
  const auto few = sample(30, 2);
  const auto gaps = [&](const auto& x) { return sqdist(x, others + x[0]); };
  CHECK_THAT(explain(vjp([&](const auto& x) { return min<1>(gaps(x)); }, few, 1), {.graphs = true}),
             ContainsSubstring("axis=0 : double(30, 1, 2)"));
  CHECK_SLOPES(few, min<1>(gaps(x)) + max<0>(matmul(others, transpose(x))));
  CHECK_SLOPES(few, smallest<1>(sqrt(gaps(x)), 3).values);
}

TEST_CASE("convolutions have their slopes") {
  needs_double();
  const auto images = sample(2, 2, 4, 3), weights = sample(4, 1, 2, 2);
  const conv_options<2> how{.stride = {2, 1}, .padding = {1, 0}, .dilation = {1, 2}, .groups = 2};
  CHECK_SLOPES(images, conv(x, weights, how));
  CHECK_SLOPES(weights, conv(images, x, how));
  CHECK_SLOPES(sample(2, 3, 3),
               conv_transpose(x(range(), 0), x, {.stride = 2, .padding = 1, .output_padding = 1}));
}
