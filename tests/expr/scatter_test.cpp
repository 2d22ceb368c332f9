#include <cmath>
#include <limits>
#include <numeric>
#include <random>
#include <sinew/sinew.hpp>

#include "support/catch.hpp"
#include "support/device.hpp"

using namespace sinew;
using namespace sinew::test;

namespace {

/// Indices into `extent` rows that repeat, with some outside at each end.
std::vector<int> random_indices(std::size_t count, int extent) {
  std::minstd_rand random(7);
  std::vector<int> all(count);
  for (int& each : all) each = static_cast<int>(random() % static_cast<unsigned>(extent + 2)) - 1;
  return all;
}

/// Adds `term(i, column)` to row `index[i]` of ones, on the device and on the host.
template <class T, class Term>
void check_sums(std::size_t count, std::size_t width, double tolerance, Term term) {
  constexpr int rows = 37;
  const std::vector<int> index = random_indices(count, rows);
  matrix<T> values(count, width);
  values.fill(term);
  std::vector<long double> expected(width * rows, 1);
  for (std::size_t i = 0; i < width * count; ++i) {
    const int row = index[i / width];
    if (row >= 0 && row < rows)
      expected[static_cast<std::size_t>(row) * width + i % width] +=
          static_cast<T>(term(static_cast<int>(i / width), static_cast<int>(i % width)));
  }
  const auto run = [&] {
    matrix<T> x = full<T>(1, rows, width);
    scatter_add(x, vector<int>(index), values);
    return to_vector(x);
  };
  const std::vector<T> found = run();
  for (std::size_t i = 0; i < found.size(); ++i)
    REQUIRE(std::abs(found[i] - expected[i]) <= tolerance * std::abs(expected[i]));
  CHECK(run() == found);
}

}  // namespace

// Few indices are compared in pairs, and many go through atomics. A CPU takes them in order.
TEST_CASE("of equal indices the last one wins", "[oclgrind]") {
  for (const std::size_t count : {50U, 1100U}) {
    const std::vector<int> index = random_indices(count, 200);
    std::vector<int> expected(400, -1);
    for (std::size_t i = 0; i < 2 * count; ++i) {
      if (index[i / 2] >= 0 && index[i / 2] < 200)
        expected[static_cast<std::size_t>(2 * index[i / 2]) + i % 2] = static_cast<int>(i);
    }
    matrix<int> x = full<int>(-1, 200, 2);
    x[vector<int>(index)] = reshape(iota<int>(2 * std::ssize(index)), count, 2);
    CHECK(to_vector(x) == expected);
  }
}

TEST_CASE("a scatter of several hundred rows has a short kernel") {
  matrix<int> x(256, 16);
  const vector<int> index = iota<int>(512) % 256;
  const matrix<int> rows = reshape(iota<int>(512 * 16), 512, 16);
  REQUIRE(std::ranges::count(explain([&] { x[index] = rows; }), '\n') < 1000);
  x[index] = rows;
  std::vector<int> last(4096);
  std::iota(last.begin(), last.end(), 4096);
  CHECK((to_vector(x) == last));
}

TEST_CASE("a scatter may go along any axis, and may read its own target", "[modest]") {
  matrix<int> m(2, 3);
  take<1>(m, vector<int>{2, 0, 2}) = matrix<int>{{1, 2, 3}, {4, 5, 6}};
  CHECK(to_vector(m) == std::vector<int>{2, 0, 3, 5, 0, 6});

  vector<int> v{2, 0, 1};
  v[v] = v * 10;
  CHECK(to_vector(v) == std::vector<int>{0, 10, 20});
  v[vector<int>{1, 1}] += 1;
  CHECK(to_vector(v) == std::vector<int>{0, 11, 20});
}

TEST_CASE("scatter_add sums repeated indices, with the same bits each time", "[modest]") {
  // Each column has its own scale, which must not cost the other its digits.
  const auto real = [](int i, int column) { return (1 + i % 13) * (column == 0 ? 0.1 : 1e20); };
  const auto whole = [](int i, int column) { return i % 5 + column; };
  for (const std::size_t count : {250U, 20'000U}) {
    check_sums<float>(count, 2, 3e-7, real);
    if (has_double()) check_sums<double>(count, 2, 1e-15, real);
    check_sums<std::int16_t>(count, 2, 0, whole);
    check_sums<std::int64_t>(count, 2, 0, whole);
  }
}

TEST_CASE("scatter_add of wide rows is right in every column", "[modest]") {
  for (const std::size_t width : {33U, 70U}) {
    check_sums<float>(3000, width, 3e-7, [](int i, int column) { return 0.1 * (i % 13 + column); });
    check_sums<int>(3000, width, 0, [](int i, int column) { return i % 5 - column; });
  }
}

TEST_CASE("scatter_add is right where very many terms meet in a small table", "[modest]") {
  // Of 7 indices in turn, -1 and 5 lie outside.
  constexpr std::int64_t turns = 40'000;
  const auto index = iota(7 * turns) % 7 - 1;
  vector<int> counts{1, 2, 3, 4, 5};
  vector<float> sums(5);
  scatter_add(counts, index, index);
  scatter_add(sums, index, index + 0.25);
  CHECK(to_vector(counts) == std::vector<int>{1, 40'002, 80'003, 120'004, 160'005});
  CHECK(to_vector(sums) == std::vector<float>{10'000, 50'000, 90'000, 130'000, 170'000});
}

TEST_CASE("scatter_add of a few hundred rows has kernels of an ordinary length") {
  matrix<float> x(256, 16);
  const matrix<float> values(512, 16);
  const vector<int> index(512);
  const std::string plan = explain([&] { scatter_add(x, index, values); });
  CHECK(std::ranges::count(plan, '\n') < 3000);
}

TEST_CASE("scatter_add keeps infinities and NaN where they fall", "[modest]") {
  constexpr float infinity = std::numeric_limits<float>::infinity();
  vector<float> values = full<float>(1, 5000);
  slice(values, 0, 9) =
      vector<float>{infinity, -infinity, infinity, std::nanf(""), 1, 1, 1, -infinity, 1};
  vector<float> x(5);
  scatter_add(x, iota(5000) % 5, values);
  const std::vector<float> found = to_vector(x);
  CHECK(found[0] == infinity);
  CHECK(found[1] == -infinity);
  CHECK(std::isnan(found[2]));
  CHECK(std::isnan(found[3]));
  CHECK(found[4] == 1000);
}

TEST_CASE("scatter_add broadcasts its values, and works in a loop", "[modest]") {
  vector<float> x(3);
  loop(4, [&](auto t) { scatter_add(x, vector<int>{0, 2, 2}, t + 0.5); });
  CHECK(to_vector(x) == std::vector<float>{8, 0, 16});
  CHECK_THROWS_AS(scatter_add(x, iota(4), iota(5)), shape_error);
}

TEST_CASE("of many indices that name most rows, the last of equals writes") {
  const vector<int> places = integers(1, -3, 6003, 9000);
  matrix<int> rows = full<int>(-7, 6000, 2);
  rows[places] = reshape(iota<int>(18000), 9000, 2);
  std::vector<int> expected(12000, -7);
  for (int i = 0; const std::int64_t place : to_vector(places)) {
    for (int column = 0; column < 2; ++column, ++i) {
      if (place >= 0 && place < 6000) expected[static_cast<std::size_t>(2 * place + column)] = i;
    }
  }
  CHECK(to_vector(rows) == expected);
}

TEST_CASE("of wide rows too the last of equals writes, in a loop and from its own target") {
  constexpr std::size_t count = 3000, rows = 90, width = 37;
  const std::vector<int> index = random_indices(count, rows);
  const vector<int> places(index);
  matrix<int> x(rows, width);
  loop(2, [&] { x[places] = reshape(iota<int>(count * width), count, width) + x[flip(places)]; });

  std::vector<int> expected(rows * width);
  const auto is_inside = [](int row) { return row >= 0 && row < static_cast<int>(rows); };
  for (int step = 0; step < 2; ++step) {
    const std::vector<int> before = expected;
    for (std::size_t i = 0; i < count * width; ++i) {
      const int to = index[i / width], from = index[count - 1 - i / width];
      const auto at = [&](int row) { return static_cast<std::size_t>(row) * width + i % width; };
      if (is_inside(to))
        expected[at(to)] = static_cast<int>(i) + (is_inside(from) ? before[at(from)] : 0);
    }
  }
  CHECK((to_vector(x) == expected));
}

TEST_CASE("small terms of a scatter_add are not lost beside a large one", "[modest]") {
  constexpr std::int64_t count = 100'000;
  vector<float> sums(2);
  scatter_add(sums, iota(count) % 2, where(iota(count) < 2, 0x1p24, 1));
  CHECK(to_vector(sums)[0] == Approx(0x1p24 + 49'999).margin(1));
}

TEST_CASE("a scatter leaves a pair formula that feeds it its tiles") {
  const matrix<float> points = reshape(iota<float>(3000) + 0.25F, 3000, 1);
  const matrix<float> centres = reshape(10 * iota<float>(300) + 4.5F, 300, 1);
  const auto gaps = sqdist(points, centres);
  vector<float> sums(300), last(300);
  const auto add = [&] { scatter_add(sums, argmin<1>(gaps), 0.5); };
  const auto assign = [&] { last[iota(3000) / 10] = min<1>(gaps); };
  CHECK_THAT(explain(add), ContainsSubstring("(tile)"));
  CHECK_THAT(explain(assign), ContainsSubstring("(tile)"));
  add();
  assign();
  CHECK(to_vector(sums) == std::vector<float>(300, 5));
  CHECK(to_vector(last) == std::vector<float>(300, 4.75F * 4.75F));
}
