// Making, reading and printing containers, and the shapes that they take.
#include <list>
#include <sstream>

#include "support/expect.hpp"

using namespace sinew;
using namespace sinew::test;

TEMPLATE_TEST_CASE("a container returns the elements it was given", "", bool, std::int8_t,
                   std::uint8_t, std::int16_t, std::uint16_t, std::int32_t, std::uint32_t,
                   std::int64_t, std::uint64_t, float, double) {
  using limits = std::numeric_limits<TestType>;
  const std::vector<TestType> host{limits::max(), limits::lowest(), TestType{1}};
  const vector<TestType> v(host);
  CHECK(to_vector(v) == host);
  CHECK(v[0].value() == limits::max());
  CHECK(to_vector(vector<TestType>(5)) == std::vector<TestType>(5));
}

TEST_CASE("containers are made from extents, braces and ranges") {
  CHECK(to_vector(matrix<int>(2, 2)) == std::vector{0, 0, 0, 0});
  CHECK(to_vector(vector<int>{4}) == std::vector{4});
  CHECK(to_vector(array<int, 2>()) == std::vector{0, 0});
  CHECK(to_vector(vector<int>(std::list{1.9, -1e30})) == std::vector{1, INT32_MIN});
  CHECK(scalar<int>().value() == 0);
  CHECK(vector<int>().empty());
  CHECK(matrix<int, dynamic, 3>(5).shape() == std::array<std::int64_t, 2>{5, 3});
  CHECK(ndarray<int, 8>(1, 2, 1, 2, 1, 2, 1, 2).size() == 16);

  const matrix<int> m{{1, 2, 3}, {4, 5, 6}};
  CHECK(m.rows() == 2);
  CHECK(m.cols() == 3);
  CHECK(m[1][0].value() == 4);
  CHECK(to_vector(m[1]) == std::vector{4, 5, 6});
  CHECK(to_vector(matrix<int>(3, 2, to_vector(m))[1]) == std::vector{3, 4});
}

TEST_CASE("impossible containers are refused") {
  CHECK_THROWS_AS(vector<int>(-1), shape_error);
  CHECK_THROWS_AS(matrix<int>(INT64_MAX, 2), shape_error);
  CHECK_THROWS_AS(matrix<int>(2, 2, std::vector{1, 2, 3}), shape_error);
  CHECK_THROWS_AS((matrix<int>{{1, 2}, {3}}), shape_error);
  CHECK_THROWS_AS((array<int, 3>{1, 2}), shape_error);
}

TEST_CASE("fill takes a number or a function of the indices") {
  matrix<int> m(2, 3);
  m.fill([](int i, int j) { return 10 * i + j; });
  CHECK(to_vector(m) == std::vector{0, 1, 2, 10, 11, 12});
  m.fill(7);
  CHECK(to_vector(m) == std::vector<int>(6, 7));
  m = 8.9;
  CHECK(to_vector(m) == std::vector<int>(6, 8));
}

TEST_CASE("copy_to fills a range of the same size") {
  const vector<int> v{1, 2, 3};
  std::array<int, 3> same{};
  copy_to(v, std::span(same));
  CHECK(same == std::array{1, 2, 3});
  std::vector<float> other(3);
  copy_to(v, other);
  CHECK(other == std::vector{1.0F, 2.0F, 3.0F});
  CHECK_THROWS_AS(copy_to(v, std::span(same).first(2)), shape_error);
}

TEST_CASE("an element converts to a number, and a comparison to a condition") {
  vector<int> v{3, -1};
  const int first = v[0];
  CHECK(first == 3);
  int positives = 0;
  for (int i = 0; i < 2; ++i) {
    if (v[i] > 0) ++positives;
  }
  CHECK(positives == 1);
}

TEST_CASE("arrays print in brackets") {
  const matrix<float> m{{1, 2.5F}, {-3, 4}};
  CHECK(fmt::format("{}", m) == "[[1, 2.5],\n [-3, 4]]");
  CHECK(fmt::format("{:.2f}", m[0]) == "[1.00, 2.50]");
  CHECK(fmt::format("{} {}", vector<std::int8_t>{-5}, vector<bool>{true}) == "[-5] [true]");
  CHECK(fmt::format("{}", vector<int>(2000)) == "[0, 0, 0, ..., 0, 0, 0]");
  std::ostringstream out;
  out << m[0][1] << ' ' << vector<int>() << ' ' << m[1] + 1;
  CHECK(out.str() == "2.5 [] [-2, 5]");
}

TEST_CASE("shapes broadcast as in NumPy") {
  const matrix<int> m{{1, 2, 3}, {4, 5, 6}};
  const vector<int> row{10, 20, 30};
  const vector<int> column{100, 200};
  together([&](auto& expect) {
    expect(m + row, {11, 22, 33, 14, 25, 36});
    expect(m + column.as_column(), {101, 102, 103, 204, 205, 206});
    expect(column.as_column() + row.as_row(), {110, 120, 130, 210, 220, 230});
    expect(m + vector<int>{1}, {2, 3, 4, 5, 6, 7});
    expect(matrix<int>(0, 3) + row, {});
  });
}

TEST_CASE("a mismatch names the operation and both shapes") {
  matrix<float> m(800, 4);
  const vector<float> v(800);
  CHECK_THROWS_AS(m - v, shape_error);
  CHECK_THROWS_WITH(m - v, ContainsSubstring("operator-") && ContainsSubstring("(800, 4)") &&
                               ContainsSubstring("(800)") && ContainsSubstring("as_column()"));
  CHECK_THROWS_WITH(m[0] = v, ContainsSubstring("(800)") && ContainsSubstring("(4)"));
  CHECK_THROWS_AS(m = v, shape_error);
  CHECK_THROWS_AS(vector<int>(0) + vector<int>(2), shape_error);
}

TEST_CASE("assignment gives a dynamic container the shape of its own rank") {
  matrix<int> m(2, 2);
  m = vector<int>{1, 2};
  CHECK(to_vector(m) == std::vector{1, 2, 1, 2});
  m = matrix<int>{{7, 8, 9}};
  CHECK(m.shape() == std::array<std::int64_t, 2>{1, 3});
  CHECK_THROWS_AS(m += matrix<int>(2, 3), shape_error);
  CHECK(to_vector(m) == std::vector{7, 8, 9});
  m = matrix<int>(0, 3) + 1;
  CHECK(m.empty());

  array<int, 2> fixed;
  CHECK_THROWS_AS(fixed = vector<int>(3), shape_error);
}

TEST_CASE("errors share one base") {
  STATIC_REQUIRE(std::is_base_of_v<std::runtime_error, error>);
  STATIC_REQUIRE(std::is_base_of_v<error, shape_error>);
  STATIC_REQUIRE(std::is_base_of_v<error, device_error>);
  STATIC_REQUIRE(std::is_base_of_v<error, out_of_memory>);
}
