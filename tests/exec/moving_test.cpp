// Large transposes, concatenations and narrow elements, against index arithmetic on the host.
#include <sstream>

#include "exec/cost.hpp"
#include "support/expect.hpp"

using namespace sinew;
using namespace sinew::test;

namespace {

/// Whether element `i` of `e`, in row-major order, is `expected(i)`.
template <class E, class Expected>
bool has_elements(const E& e, const Expected& expected) {
  std::int64_t at = 0;
  return std::ranges::all_of(to_vector(e), [&](typename E::value_type each) {
    return each == static_cast<decltype(each)>(expected(at++));
  });
}

/// Whether kernels have `operation`, and the innermost block around each is a branch.
bool is_always_in_branch(const std::string& kernels, std::string_view operation) {
  std::vector<bool> blocks;
  int in_branches = 0, elsewhere = 0;
  std::istringstream lines(kernels);
  for (std::string line; std::getline(lines, line);) {
    if (line.find(operation) != std::string::npos && line.find(" v") != std::string::npos)
      ++(blocks.back() ? in_branches : elsewhere);
    if (line.ends_with('{')) blocks.push_back(line.find("if (") != std::string::npos);
    if (line.ends_with("  }")) blocks.pop_back();
  }
  return in_branches > 0 && elsewhere == 0;
}

template <class T>
void check_transposes(std::int64_t batch, std::int64_t rows, std::int64_t cols) {
  CAPTURE(batch, rows, cols, sizeof(T));
  const ndarray<T, 3> x = reshape(iota(batch * rows * cols) % 251, batch, rows, cols);
  const ndarray<T, 3> y = reshape(iota(batch * rows * cols) % 3, batch, cols, rows);
  CHECK(has_elements(cast<T>(permute<0, 2, 1>(x) + y), [&](std::int64_t i) {
    return (i - i % (rows * cols) + i % rows * cols + i / rows % cols) % 251 + i % 3;
  }));
}

}  // namespace

TEST_CASE("a transpose inside a formula, with whole and ragged tiles", "[oclgrind]") {
  check_transposes<float>(1, 260, 256);
  check_transposes<std::uint8_t>(3, 131, 170);
}

TEST_CASE("transposes of every type and proportion", "[.large]") {
  for (const auto& [batch, rows, cols] : {std::array<std::int64_t, 3>{1, 17, 5000},
                                          {1, 5000, 17},
                                          {40, 64, 3136},
                                          {1, 1024, 1024},
                                          {700, 20, 24},
                                          {2, 1001, 333}}) {
    check_transposes<float>(batch, rows, cols);
    check_transposes<double>(batch, rows, cols);
    check_transposes<std::int16_t>(batch, rows, cols);
  }
  const ndarray<int, 3> x = reshape(iota(50 * 60 * 70), 50, 60, 70);
  CHECK(has_elements(permute<2, 1, 0>(x) - flip<0>(permute<2, 1, 0>(x)),
                     [](std::int64_t i) { return 2 * (i / 3000) - 69; }));
}

TEST_CASE("a long concatenation takes a kernel for each length of its parts") {
  constexpr std::int64_t n = 40'003;
  const vector<int> x = iota<int>(n), y = -iota<int>(2 * n);
  vector<int> joined;
  CHECK(cost_of([&] { joined = concatenate(x * 2, y, x + 5) + 1; }).launches == 2);
  CHECK(has_elements(joined, [](std::int64_t i) {
    return 1 + (i < n ? 2 * i : i < 3 * n ? n - i : i - 3 * n + 5);
  }));
  matrix<int> stacked;
  CHECK(cost_of([&] { stacked = stack<1>(x, -x, x * 3); }).launches == 1);
  CHECK(has_elements(stacked, [](std::int64_t i) {
    return i / 3 * std::array{1, -1, 3}.at(static_cast<std::size_t>(i % 3));
  }));
  CHECK(has_elements(sum<1>(concatenate(stacked, stacked * 2)),
                     [](std::int64_t i) { return i < n ? 3 * i : 6 * (i - n); }));
}

TEST_CASE("along a joined axis, each element evaluates only its own part", "[oclgrind]") {
  constexpr std::int64_t rows = 3, a = 2003, b = 1501;
  const matrix<int> x = reshape(iota<int>(rows * a) % 7, rows, a);
  const matrix<int> y = reshape(iota<int>(rows * b) % 11, rows, b);
  const auto joined = concatenate<1>(x ^ 64, y * -2, x + 1);
  const auto element = [](std::int64_t i, std::int64_t j) {
    return j < a       ? (i * a + j) % 7 + 64
           : j < a + b ? (i * b + j - a) % 11 * -2
                       : (i * a + j - a - b) % 7 + 1;
  };
  constexpr std::int64_t n = 2 * a + b;
  std::vector<std::int64_t> running;
  for (std::int64_t at = 0; at < rows * n; ++at)
    running.push_back(element(at / n, at % n) + (at % n == 0 ? 0 : running.back()));
  const auto up_to = [&](std::int64_t at) { return running[static_cast<std::size_t>(at)]; };
  CHECK(is_always_in_branch(explain(sum<1>(joined)), " ^ "));
  CHECK(has_elements(sum<1>(joined), [&](std::int64_t i) { return up_to(i * n + n - 1); }));
  CHECK(is_always_in_branch(explain(cumsum<1>(joined)), " ^ "));
  CHECK(has_elements(cumsum<1>(joined), up_to));
  CHECK(has_elements(argmin<1>(joined), [](std::int64_t i) { return a + 10 - i * b % 11; }));
}

TEST_CASE("a concatenation that grows part by part is one concatenation") {
  const vector<int> a = iota<int>(3001), b = -2 * iota<int>(1500), c = iota<int>(7) + 5;
  const auto grown = concatenate<0>(concatenate<0>(concatenate<0>(a, b), c), concatenate<0>(b, a));
  CHECK(explain(sum(grown)) == explain(sum(concatenate<0>(a, b, c, b, a))));
  CHECK(sum(grown * iota(9009)).value() == [] {
    std::int64_t total = 0, at = 0;
    for (const auto& [length, first, step] :
         {std::array{3001, 0, 1}, {1500, 0, -2}, {7, 5, 1}, {1500, 0, -2}, {3001, 0, 1}}) {
      for (int i = 0; i < length; ++i) total += at++ * (first + i * step);
    }
    return total;
  }());
}

TEST_CASE("long vectors of narrow elements") {
  constexpr std::int64_t n = 70'005;
  const vector<std::uint8_t> bytes = iota(n) % 251;
  CHECK(has_elements(cast<std::uint8_t>((3 * bytes + 1) >> 2),
                     [](std::int64_t i) { return (3 * (i % 251) + 1) / 4; }));
  CHECK(has_elements(bytes > 100, [](std::int64_t i) { return i % 251 > 100; }));
  CHECK(sum(bytes).value() == n / 251 * (250 * 251 / 2) + (n % 251 - 1) * (n % 251) / 2);
  CHECK(argmax(bytes).value() == 250);
}
