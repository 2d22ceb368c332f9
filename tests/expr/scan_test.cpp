// Scans, against sequential loops on the host.
#include "exec/cost.hpp"
#include "support/expect.hpp"

using namespace sinew;
using namespace sinew::test;

namespace {

template <class T>
using cube = tensor<T, dynamic, dynamic, dynamic>;

/// Keeps the latest element that is not 0. It is associative, and does not commute.
struct latest {
  static constexpr int identity = 0;
  auto operator()(auto earlier, auto later) const { return where(later != 0, later, earlier); }
};

/// Three axes, of which the middle one is scanned.
struct lines {
  std::int64_t outer, length, inner;

  [[nodiscard]] std::int64_t size() const { return outer * length * inner; }
  [[nodiscard]] bool starts_line(std::size_t at) const {
    return static_cast<std::int64_t>(at) / inner % length == 0;
  }
  [[nodiscard]] std::size_t before(std::size_t at) const {
    return at - static_cast<std::size_t>(inner);
  }

  /// Gives each element `next(the result before it or 0, its position)`.
  template <class T, class Next>
  [[nodiscard]] std::vector<T> folded(const Next& next) const {
    std::vector<T> all(static_cast<std::size_t>(size()));
    for (std::size_t at = 0; at < all.size(); ++at)
      all[at] = next(starts_line(at) ? T{} : all[before(at)], at);
    return all;
  }
};

/// Three scans that share a kernel: exact ones, and a float sum of terms over twelve decades.
void check_scans(const lines& shape) {
  const auto [outer, length, inner] = shape;
  CAPTURE(outer, length, inner);
  const cube<int> sparse = where(integers(1, 0, 40, outer, length, inner) == 0,
                                 cast<int>(integers(2, -9, 9, outer, length, inner)), 0);
  const cube<float> weights = where(integers(3, 0, 3, outer, length, inner) == 0, 0.0F,
                                    exp(28 * uniform<float>(4, outer, length, inner)));
  cube<std::int64_t> sums;
  cube<int> filled;
  cube<float> totals;
  fuse([&] {
    sums = cumsum<1>(sparse);
    filled = scan<1>(sparse, latest());
    totals = cumsum<1>(weights);
  });
  const std::vector<int> x = to_vector(sparse);
  const bool sums_agree =
      to_vector(sums) ==
      shape.folded<std::int64_t>([&](std::int64_t y, std::size_t i) { return y + x[i]; });
  CHECK(sums_agree);
  const bool fills_agree = to_vector(filled) == shape.folded<int>([&](int y, std::size_t i) {
    return x[i] != 0 ? x[i] : y;
  });
  CHECK(fills_agree);

  const std::vector<float> w = to_vector(weights), found = to_vector(totals);
  const auto exact = shape.folded<double>([&](double y, std::size_t i) { return y + w[i]; });
  std::int64_t inaccurate = 0, falls = 0, moved_by_zero = 0;
  for (std::size_t i = 0; i < w.size(); ++i) {
    const float previous = shape.starts_line(i) ? 0 : found[shape.before(i)];
    inaccurate += std::abs(found[i] - exact[i]) <= 1e-6 * exact[i] ? 0 : 1;
    falls += found[i] < previous ? 1 : 0;
    moved_by_zero += w[i] == 0 && found[i] != previous ? 1 : 0;
  }
  CHECK(inaccurate == 0);
  CHECK(falls == 0);
  CHECK(moved_by_zero == 0);
}

}  // namespace

TEST_CASE("cumsum runs along any axis") {
  const matrix<int> m{{1, 2, 3}, {4, 5, 6}};
  together([&](expectations& expect) {
    expect(cumsum<1>(m), {1, 3, 6, 4, 9, 15});
    expect(cumsum<0>(m), {1, 2, 3, 5, 7, 9});
    expect(cumsum(m[0] > 1), {0, 1, 2});
    expect(cumsum(vector<float>{1, inf, -inf}), {1, inf, not_a_number});
    expect(cumsum(vector<float>()), {});
  });
  static_assert(gives<decltype(cumsum(m)), std::int64_t>);
}

TEST_CASE("a long cumsum stays accurate") {
  constexpr std::int64_t n = 300'007;
  const std::vector<float> found = to_vector(cumsum(full<float>(0.1, n)));
  double worst = 0;
  for (std::size_t i = 0; i < n; ++i)
    worst = std::max(worst, std::abs(found[i] / (double{0.1F} * static_cast<double>(i + 1)) - 1));
  CHECK(worst < 1e-6);
}

TEST_CASE("each scan has its reducer's meaning") {
  const vector<float> v{3, -1, 4, not_a_number, -5};
  const vector<int> k{3, -1, 4, 0, -5};
  together([&](expectations& expect) {
    expect(cumprod(k), {3, -3, -12, 0, 0});
    expect(cummin(v), {3, -1, -1, not_a_number, not_a_number});
    expect(cummax(v), {3, 3, 4, not_a_number, not_a_number});
    expect(cummax(k == 4), {false, false, true, true, true});
    expect(scan(k, func::min<>()), {3, -1, -1, -1, -5});
    expect(scan(k, plus<float>()), {3, 2, 6, 6, 1});
    expect(scan(
               k, [](auto a, auto b) { return a ^ b; }, 0),
           {3, -4, -8, -8, 3});
    expect.near(logcumsumexp(vector<float>{-inf, 1000, 1000, 0, inf}),
                {-inf, 1000, 1000.693147F, 1000.693147F, inf});
    expect(linear_recurrence(2, k), {3, 5, 14, 28, 51});
    expect(linear_recurrence(k, 0.5), {0.5, 0, 0.5, 0.5, -2});
    expect(cumsum<0>(reshape(k, 1, 5)), {3, -1, 4, 0, -5});
  });
  static_assert(gives<decltype(cummax(k)), int> && gives<decltype(logcumsumexp(k)), float>);
  CHECK_THROWS_WITH(linear_recurrence(v, vector<float>(4)), ContainsSubstring("linear_recurrence"));
}

TEST_CASE("scans agree with a sequential loop, and running sums never fall",
          "[modest][slow_barriers]") {
  for (const lines& shape : {lines{1, 300'007, 1}, lines{37, 1000, 1}, lines{1, 9001, 44}})
    check_scans(shape);
}

TEST_CASE("scans agree with a sequential loop at every kind of shape", "[.large]") {
  for (const std::int64_t outer : {1, 3, 300}) {
    for (const std::int64_t length : {2, 16, 17, 100, 1024, 4099, 70'000, 4'200'000}) {
      for (const std::int64_t inner : {1, 3, 40, 1001, 4096}) {
        if (outer * length * inner < 20'000'000) check_scans({outer, length, inner});
      }
    }
  }
}

TEST_CASE("a long recurrence and a long logcumsumexp agree with doubles") {
  const lines shape{1, 200'000, 1};
  const vector<float> a = 0.9F + 0.1F * uniform<float>(1, shape.length);
  const vector<float> b = uniform<float>(2, shape.length);
  const std::vector<float> factors = to_vector(a), addends = to_vector(b);
  const auto filtered =
      shape.folded<double>([&](double y, std::size_t i) { return factors[i] * y + addends[i]; });
  const auto totals = shape.folded<double>(
      [&](double y, std::size_t i) { return y + std::exp(100 * double{addends[i]}); });
  const std::vector<float> y = to_vector(linear_recurrence(a, b));
  const std::vector<float> logs = to_vector(logcumsumexp(100 * b));
  std::int64_t wrong = 0;
  for (std::size_t i = 0; i < y.size(); ++i) {
    wrong += std::abs(y[i] / filtered[i] - 1) < 1e-5 ? 0 : 1;
    wrong += std::abs(logs[i] / std::log(totals[i]) - 1) < 1e-6 ? 0 : 1;
  }
  CHECK(wrong == 0);
  // The product of these factors overflows long before the impulse arrives.
  const vector<float> late = linear_recurrence(2.0F, cast<float>(iota(shape.length) == 199'997));
  CHECK(sum(late).value() == 1 + 2 + 4);
}

TEST_CASE("a scan shares its kernel with what feeds it and what follows it") {
  const matrix<float> m = cast<float>(integers(1, 0, 9, 300, 200));
  const std::vector<float> x = to_vector(m);
  const auto expected = [&](const lines& shape) {
    auto all = shape.folded<float>([&](float y, std::size_t i) { return y + x[i] * x[i]; });
    for (std::size_t i = 0; i < all.size(); ++i) all[i] -= x[i];
    return all;
  };
  matrix<float> found;
  CHECK(cost_of([&] { found = cumsum<1>(m * m) - m; }).launches == 1);
  CHECK(to_vector(found) == expected({300, 200, 1}));
  const cost down_columns = cost_of([&] { found = cumsum<0>(m * m) - m; });
  CHECK(down_columns.launches <= 2);
  CHECK(down_columns.extra_bytes < m.size() * 6);
  CHECK(to_vector(found) == expected({1, 300, 200}));
}

TEST_CASE("a long scan takes two launches, and repeats bit for bit") {
  const vector<float> x = normal<float>(1, 2'000'000);
  vector<float> first;
  CHECK(cost_of([&] { first = cumsum(x); }).launches <= 2);
  for (int again = 0; again < 3; ++again) CHECK(count(cumsum(x) != first).value() == 0);
}
