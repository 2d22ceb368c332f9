// NumPy's indexing and everyday functions. The expected values are NumPy's and SciPy's.
#include "exec/cost.hpp"
#include "support/expect.hpp"

using namespace sinew;
using namespace sinew::test;

TEST_CASE("an index is an integer, a range or a new axis") {
  const matrix<int> m = reshape(iota<int>(12), 3, 4);
  const scalar<int> two = 2;
  together([&](expectations& expect) {
    expect(m(1, -1), {7});
    expect(m(-3), {0, 1, 2, 3});
    expect(m(range(1, {}), range(1, -1)), {5, 6, 9, 10});
    expect(m(range(), two), {2, 6, 10});
    expect(m(-two, 0), {0});
    expect(m(0, range({}, {}, -1)), {3, 2, 1, 0});
    expect(m(0, range({}, 0, -2)), {3, 1});
    expect(m(0, range(-2, -100, -1)), {2, 1, 0});
    expect(m(0, range(-100, 100, 3)), {0, 3});
    expect(m(vector<int>{2, 0}, range(2, {})), {10, 11, 2, 3});
  });
  CHECK(m(range(2, 1)).shape() == std::array<std::int64_t, 2>{0, 4});
  CHECK(m(range(-9, {}, -1)).empty());
  CHECK(m(newaxis, range(), newaxis, 1, newaxis).shape() ==
        std::array<std::int64_t, 4>{1, 3, 1, 1});
  static_assert(decltype(matrix<int, 2, 3>()(0, range()))::static_shape == detail::extents{3});
  CHECK_THROWS_WITH(m(0, -5), ContainsSubstring("operator()") && ContainsSubstring("-5"));
  CHECK_THROWS_AS(m(SIZE_MAX), std::out_of_range);
  CHECK_THROWS_WITH(range(0, 1, 0), ContainsSubstring("step cannot be 0"));
}

TEST_CASE("a stencil is written through ranges") {
  matrix<float> u(3, 4);
  const auto inner = range(1, -1);
  fuse([&] {
    u(0) = 8;
    u(-1, -1) += 1;
    loop(2, [&] {
      u(inner, inner) = (u(range(0, -2), inner) + u(range(2, {}), inner) + u(inner, range(0, -2)) +
                         u(inner, range(2, {}))) /
                        4;
    });
    diagonal(u, -1) -= 1;
    squeeze<0>(u(range(0, 1)))(range({}, {}, 3)) = 0;
  });
  CHECK(to_vector(u) == std::vector<float>{0, 8, 8, 0, -1, 2.5, 2.5, 0, 0, -1, 0, 1});
}

TEST_CASE("constant arrays, diagonals and triangles") {
  const matrix<int> m{{1, 2, 3}, {4, 5, 6}};
  static_assert(gives<decltype(zeros(2)), float> && gives<decltype(ones_like(m > 0)), bool> &&
                gives<decltype(tril(m)), int>);
  together([&](expectations& expect) {
    expect(ones<int>(2, 1) + zeros_like(m) + ones_like(m), {2, 2, 2, 2, 2, 2});
    expect(eye(2), {1, 0, 0, 1});
    expect(one_hot<int>(vector<int>{2, -1}, 3), {0, 0, 1, 0, 0, 0});
    expect(one_hot(1, 2), {0, 1});
    expect(diagonal(m), {1, 5});
    expect(diagonal(m, 1), {2, 6});
    expect(diagonal(stack(m, -m), -1), {4, -4});
    expect(diag(diag(m)), {1, 0, 0, 5});
    expect(diag(vector<float>{inf, 1}), {inf, 0, 0, 1});
    expect(trace(m) + trace(m, 7), {6});
    expect(tril(m), {1, 0, 0, 4, 5, 0});
    expect(triu(m, std::size_t{1}), {0, 2, 3, 0, 0, 6});
  });
}

TEST_CASE("views that repeat and roll") {
  const matrix<int> m{{1, 2}, {3, 5}};
  together([&](expectations& expect) {
    expect(repeat(m, 2), {1, 1, 2, 2, 3, 3, 5, 5});
    expect(repeat<0>(m, 2), {1, 2, 1, 2, 3, 5, 3, 5});
    expect(tile(m, 2), {1, 2, 1, 2, 3, 5, 3, 5});
    expect(tile(m, 2, 1), {1, 2, 3, 5, 1, 2, 3, 5});
    expect(roll(iota<int>(4), -5), {1, 2, 3, 0});
    expect(diff(m), {1, 2});
    expect(diff<0>(m), {2, 3});
    expect(diff(vector<bool>{true, false, false}), {true, false});
    expect(broadcast_to(m[0].as_column(), m.shape()), {1, 1, 2, 2});
  });
  CHECK(tile(m[0], 3, 2).shape() == std::array<std::int64_t, 2>{3, 4});
  CHECK(diff(vector<int>()).empty());
  CHECK_THROWS_WITH(broadcast_to(m, 3, 2), ContainsSubstring("cannot broadcast (2, 2) to (3, 2)"));
  CHECK_THROWS_WITH(squeeze<0>(m), ContainsSubstring("axis 0 has 2 elements"));
  CHECK_THROWS_WITH(repeat(m, -1), ContainsSubstring("repeat"));
}

TEST_CASE("a reduction keeps its axes when asked") {
  const matrix<float> m{{1, 3}, {4, 8}};
  together([&](expectations& expect) {
    expect.near((m - mean<1>(m, keepdims)) / stddev<1>(m, keepdims), {-1, 1, -1, 1});
    expect(m - dot<1>(m, m[0], keepdims), {-9, -7, -24, -20});
    expect(take_along<1>(m, argmax<1>(m, keepdims)), {3, 8});
  });
  using shape = std::array<std::int64_t, 3>;
  const ndarray<float, 3> cube(2, 3, 4);
  CHECK(sum<2, 0>(cube, keepdims).shape() == shape{1, 3, 1});
  CHECK(median(cube, keepdims).shape() == shape{1, 1, 1});
  CHECK(quantile<1>(cube, 0.3, keepdims).shape() == shape{2, 1, 4});
}

TEST_CASE("functions of exponentials do not overflow") {
  const matrix<float> m{{1000, 1001}, {-inf, -2000}};
  together([&](expectations& expect) {
    expect.near(softmax(m), {0.26894142F, 0.73105858F, 0, 1});
    expect.near(log_softmax<0>(m), {0, 0, -inf, -3001});
    expect.near(sigmoid(vector<float>{-200, 1, inf}), {0, 0.73105858F, 1});
    expect.near(sigmoid(vector<unsigned>{1}), {0.73105858F});
    expect.near(logaddexp(m, 1000), {1000.69314718F, 1001.31326169F, 1000, 1000});
    expect(logaddexp(m[1], -inf), {-inf, -2000});
    expect(sign(vector<float>{-3, 0, 0.5, not_a_number}), {-1, 0, 1, not_a_number});
    expect(sign(vector<unsigned>{0, 4000000000}), {0, 1});
  });
  const matrix<float> rows = uniform(1, 500, 40);
  CHECK(cost_of([&] { const matrix<float> p = softmax(rows); }).launches == 1);
}

TEST_CASE("an error in a region names the user's line") {
  vector<float> v(4);
  const auto line = [](int number) {
    return ContainsSubstring(fmt::format("vocabulary_test.cpp:{})", number));
  };
  const auto reads = [&] { (void)sum(v).value(); };
  CHECK_THROWS_WITH(fuse(reads), line(__LINE__ - 1));
  const auto cuts = [&](auto t) { v[t] = sum(slice(v, 0, t)); };
  CHECK_THROWS_WITH(loop(2, cuts), ContainsSubstring("e(range(begin, end))") && line(__LINE__ - 1));
  const auto mismatches = [&] { loop(2, [&] { v += iota(3); }); };
  CHECK_THROWS_WITH(fuse(mismatches), ContainsSubstring("in the loop at") && line(__LINE__ - 1));
  CHECK_THROWS_AS(mismatches(), shape_error);
  CHECK(slice(v, 0, count(v == 0) - 1).size() == 3);
}

TEST_CASE("the standard library's max still takes two scalars") {
  using std::max;
  const scalar<int> a = 1, b = 2;
  CHECK(max(a, b).value() == 2);
}
