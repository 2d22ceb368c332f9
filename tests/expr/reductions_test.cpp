// Every reduction, and the inputs on which reductions tend to go wrong.
#include "support/expect.hpp"

using namespace sinew;
using namespace sinew::test;

TEST_CASE("reductions over everything and along axes", "[oclgrind]") {
  const matrix<int> m{{3, -1, 4}, {0, 5, -2}};
  const ndarray<int, 3> cube = {{{1, 2}, {3, 9}}, {{5, 8}, {7, 6}}};
  together([&](auto& expect) {
    expect(sum(m), {9});
    expect(sum<0>(m), {3, 4, 2});
    expect(sum<-1>(m), {6, 3});
    expect(sum<0, 2>(cube), {16, 25});
    expect(argmax<1, 2>(cube), {3, 1});
    expect(prod<1>(m), {-12, 0});
    expect(min<0>(m), {0, -1, -2});
    expect(max<1>(m), {4, 5});
    expect(argmin(m), {5});
    expect(argmax<0>(m), {0, 1, 0});
    expect(any<0>(m < 0), {false, true, true});
    expect(all<1>(m), {true, false});
    expect(count<1>(m), {3, 2});
    expect(mean<1>(m), {2, 1});
    expect.near(variance<1>(m), {14.0F / 3, 26.0F / 3});
    expect.near(norm<0>(m), {3, std::sqrt(26.0F), std::sqrt(20.0F)});
    expect(dot(m[0], m[1]), {-13});
    expect.near(distance(m[0], m[1]), {9});
    expect(sum(m[0][0]), {3});
  });
}

TEST_CASE("reductions neither overflow nor cancel where they need not") {
  together([&](auto& expect) {
    expect(sum(vector<int>{INT32_MAX, INT32_MAX}), {4294967294});
    expect(dot(vector<int>{1 << 20}, vector<int>{1 << 20}), {std::int64_t{1} << 40});
    expect(mean(vector<std::int64_t>{INT64_MAX, INT64_MAX}), {0x1p63F});
    expect(distance(vector<unsigned>{1}, vector<unsigned>{4}), {3});
    expect.near(variance(vector<float>{1e6F + 1, 1e6F + 2, 1e6F + 3}), {2.0F / 3});
    expect.near(logsumexp(vector<float>{1000, 1000, -inf}), {1000 + std::log(2.0F)});
    expect.near(logsumexp(vector<float>{-1000, -2000}), {-1000});
    expect(logsumexp<1>(matrix<float>{{-inf, -inf}, {inf, inf}, {not_a_number, inf}}),
           {-inf, inf, not_a_number});
  });
}

TEST_CASE("NaN wins an extreme from every position") {
  for (const std::int64_t n : {3, 67}) {
    const auto diagonal = iota(n).as_column() == iota(n);
    const matrix<float> m = where(diagonal, not_a_number, 9 - 3 * iota(n));
    const std::vector<std::int64_t> places = to_vector(iota(n));
    const std::vector<float> spoiled(places.size(), not_a_number);
    together([&](auto& expect) {
      expect(max<1>(m), spoiled);
      expect(min<0>(m), spoiled);
      expect(argmin<1>(m), places);
      expect(argmax<0>(m), places);
    });
  }
}

TEST_CASE("an extreme and its position agree") {
  const vector<float> v{4, not_a_number, -2, not_a_number};
  together([&](auto& expect) {
    expect(min(v), {not_a_number});
    expect(argmin(v), {1});
    expect(argmin(vector<float>{inf, inf}), {0});
    expect(argmax(vector<int>{INT32_MIN, INT32_MIN}), {0});
    expect(argmin(vector<float>{0.0F, -0.0F}), {0});
    expect(argmax(iota(40) >= 21), {21});
    expect(argmin(iota(40) < 21), {21});
  });
}

TEST_CASE("ties go to the lowest index however the work is split") {
  vector<float> v = full<float>(1, 100'000);
  CHECK(argmax(v).value() == 0);
  v[99'999] = 2;
  v[70'001] = 2;
  CHECK(argmax(v).value() == 70'001);
  v = -inf;
  CHECK(argmax(v).value() == 0);
}

TEST_CASE("the NaN of an empty array's variance acts like any other") {
  const vector<float> none;
  const matrix<float> no_columns(3, 0);
  together([&](auto& expect) {
    expect(maximum(variance(none), -2), {not_a_number});
    expect(maximum(sum(none) / sum(none), -2), {not_a_number});
    expect(largest(variance<1>(no_columns) - argmax(variance<1>(no_columns)), 3).indices,
           {0, 1, 2});
  });
  // Only NVIDIA's compiler gets those wrong, and only where it can fold the division.
  CHECK(explain(maximum(variance(none), -2)).find("0.0f / 0.0f") == std::string::npos);
}

TEST_CASE("empty arrays") {
  const vector<float> none;
  const matrix<float> no_rows(0, 2);
  together([&](auto& expect) {
    expect(sum(none), {0});
    expect(prod(none), {1});
    expect(none * 3, {});
    expect(mean(none), {not_a_number});
    expect(logsumexp(none), {-inf});
    expect(any(none), {false});
    expect(all(none), {true});
    expect(sum<0>(no_rows), {0, 0});
    expect(min<1>(no_rows), {});
  });
  CHECK_THROWS_AS(min(none), shape_error);
  CHECK_THROWS_AS(argmax<0>(no_rows), shape_error);
}

TEST_CASE("long float sums stay accurate along any axis") {
  CHECK(sum(full<float>(1, 1 << 25)).value() == 33554432);
  constexpr std::int64_t n = 1 << 22;
  const matrix<float> tenths = full<float>(0.1, n, 2);
  const auto exact = Approx(double{0.1F} * n).epsilon(1e-6);
  CHECK(to_vector(sum<0>(tenths))[1] == exact);
  CHECK(to_vector(sum<1>(reshape(tenths, 2, n)))[1] == exact);
}

TEST_CASE("a subexpression has the same bits wherever it is computed") {
  for (const std::int64_t width : {5, 100}) {
    matrix<float> m(300, width);
    m.fill([](int i, int j) { return std::sin(1.7 * i + j); });
    const auto d = sum<1>(square(m - 0.1) * exp(m));
    CHECK(any(d == min(d)).value());
    const vector<float> stored = d;
    CHECK(count(d == stored).value() == 300);
    CHECK(d[argmin(d)].value() == std::ranges::min(to_vector(stored)));
  }
}

TEST_CASE("smallest and largest are stable, and put NaN last") {
  const vector<float> v{2, not_a_number, 1, 2, 1};
  const matrix<int> m{{5, 1}, {3, 2}, {4, 9}};
  together([&](auto& expect) {
    expect(smallest(v, 5).values, {1, 1, 2, 2, not_a_number});
    expect(smallest(v, 5).indices, {2, 4, 0, 3, 1});
    expect(largest(v, 3).indices, {0, 3, 2});
    expect(smallest<0>(m, 2).values, {3, 1, 4, 2});
    expect(largest<1>(m, 1).indices, {0, 0, 1});
    expect(smallest(v, 0).values, {});
  });
  CHECK_THROWS_AS(smallest(v, 6), shape_error);
  CHECK(to_vector(smallest(299 - iota<int>(300), 3).indices) ==
        std::vector<std::int64_t>{299, 298, 297});
}

namespace {

struct common_bits {
  static constexpr int identity = -1;
  auto operator()(auto a, auto b) const { return a & b; }
};

}  // namespace

TEST_CASE("reduce takes a functor, and reduces the last axis") {
  const matrix<float> m{{1, 2, 3}, {6, 4, 5}};
  const int limit = 40;
  const auto capped_sum = [&](auto a, auto b) { return minimum(a + b, limit); };
  together([&](auto& expect) {
    expect(reduce<plus<float>>()(m), {6, 15});
    expect(reduce<plus>()(m), {6, 15});
    expect(reduce<multiplies<float>>()(m), {6, 120});
    expect(reduce<func::min<float>>()(m), {1, 4});
    expect(reduce<func::max<float>, reduction_target::indexes>()(m), {2, 0});
    expect(reduce<common_bits>()(matrix<int>{{7, 14}, {1, 2}}), {6, 0});
    expect(reduce(capped_sum)(full<int>(1, 37), 0), {37});
    expect(reduce(capped_sum)(full<int>(1, 41), 0), {40});
  });
  const coordinate<1> c = reduce<func::min<float>, reduction_target::indexes>()(m[1]);
  CHECK(c[0].value() == 1);
}

TEST_CASE("formulas over pairs of rows") {
  const matrix<float> a{{0, 0}, {1, 1}};
  const matrix<float> b{{3, 4}, {1, 0}, {1, 1}};
  together([&](auto& expect) {
    expect(sqdist(a, b), {25, 1, 2, 13, 1, 0});
    expect(argmin<1>(sqdist(a, b)), {1, 2});
    expect(sum<2>(abs(expand_dims<1>(a) - b)), {7, 1, 2, 5, 1, 0});
  });
  CHECK_THROWS_AS(sqdist(a, transpose(b)), shape_error);
}

TEST_CASE("the extremes of negated integers keep every sign") {
  const matrix<int> m{{1, 2, 3}, {3, 1, 2}, {2, 3, 1}};
  const matrix<std::uint32_t> u = m;
  const matrix<std::uint16_t> narrow = m;
  const vector<int> a{1, 5, 9}, b{5, 9, 1}, c{9, 1, 5};
  together([&](expectations& expect) {
    expect(max<1>(-m), {-1, -1, -1});
    expect(max<0>(-narrow), {-1, -1, -1});
    expect(min<1>(-u), {0U - 3, 0U - 3, 0U - 3});
    expect(minimum(minimum(-a, b), -c), {-9, -5, -9});
  });
  // Alone, no other use keeps a negation apart from its extreme.
  CHECK(to_vector(max<1>(-m)) == std::vector{-1, -1, -1});
  CHECK(max(-a).value() == -1);
  CHECK(to_vector(maximum(maximum(-a, -b), -c)) == std::vector{-1, -1, -1});
}
