#include "support/device.hpp"
#include "support/expect.hpp"

using namespace sinew;
using namespace sinew::test;

TEST_CASE("matmul takes matrices and vectors") {
  const matrix<float> a{{1, 2, 3}, {4, 5, 6}};
  const vector<float> x{1, 0, -1};
  together([&](expectations& expect) {
    expect(matmul(a, transpose(a)), {14, 32, 32, 77});
    expect(matmul(a, x), {-2, -2});
    expect(matmul(x, transpose(a)), {-2, -2});
    expect(matmul(x, x), {2});
    expect(matmul(matrix<int>{{1 << 30, 1}}, matrix<int>{{4}, {1}}), {(std::int64_t{1} << 32) + 1});
    expect(matmul(matrix<float>(2, 0), matrix<float>(0, 1)), {0, 0});
  });
  CHECK_THROWS_WITH(matmul(a, a), ContainsSubstring("cannot multiply (2, 3) by (2, 3)"));

  vector<float> y{3, 8};
  y = matmul(matrix<float>{{0, 1}, {1, 0}}, y);
  CHECK(to_vector(y) == std::vector<float>{8, 3});
}

TEST_CASE("softmax_mean neither underflows nor overflows, and -inf weighs 0", "[oclgrind]") {
  const float third = std::log(3.F);
  const matrix<float> scores{{0, third, -inf}, {-1e7, -1e7, -inf}, {500, 400, -inf},
                             {inf, 3, -inf},   {-inf, -inf, -inf}, {not_a_number, 0, -inf},
                             {0, 0, 0}};
  const vector<float> values{10, 20, inf};
  together([&](expectations& expect) {
    const auto means = softmax_mean(scores, values);
    expect.near(means, {17.5, 15, 10, 10, not_a_number, not_a_number, inf});
    expect.near(slice(means.log_weight(), 0, 3), {std::log(4.F), -1e7, 500});
  });
  CHECK_THROWS_WITH(softmax_mean(scores, scores),
                    ContainsSubstring("need a value for each column"));
}

TEST_CASE("softmax_mean works in double, on several columns, and in a loop") {
  needs_double();
  const matrix<double> scores{{0, 0}, {-1000, -2000}};
  matrix<double> values{{1, 10}, {3, 30}};
  loop(2, [&] { values = softmax_mean(scores, values); });
  CHECK(to_vector(values) == std::vector<double>{1.5, 15, 2, 20});
}

TEST_CASE("sqdist of integers is taken in 64 bits") {
  CHECK(to_vector(sqdist(matrix<int>{{50'000, 0}}, matrix<int>{{0, 0}})) ==
        std::vector<std::int64_t>{2'500'000'000});
}

TEST_CASE("a pair formula is reduced to one number in two stages") {
  constexpr std::int64_t rows = 2100, cols = 2000;
  const vector<float> a = iota<float>(rows), b = iota<float>(cols);
  const auto gaps = a.as_column() - b;
  CHECK_THAT(explain(mean(gaps), {.graphs = true}), ContainsSubstring("materialize"));
  CHECK(mean(gaps).value() == Approx((rows - cols) / 2));
  CHECK(count(gaps > 0).value() == cols * (cols - 1) / 2 + (rows - cols) * cols);
  CHECK(min(gaps).value() == 1 - cols);
  CHECK(argmin(gaps).value() == cols - 1);
}
