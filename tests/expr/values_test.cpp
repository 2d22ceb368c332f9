// Everything is a value, and aliasing is always right.
#include "support/expect.hpp"

using namespace sinew;
using namespace sinew::test;

TEST_CASE("an expression keeps its operands as they were") {
  vector<int> a{1, 2};
  const auto e = a + 1;
  const auto element = a[1];
  a[1] = 5;
  CHECK(to_vector(a) == std::vector{1, 5});
  a = 0;
  CHECK(to_vector(e) == std::vector{2, 3});
  CHECK(element.value() == 2);
}

TEST_CASE("an expression outlives its operands") {
  const auto e = [] {
    const vector<int> local{1, 2};
    return (local + 1) * 2;
  }();
  const vector<int> in_its_place{8, 9};
  CHECK(to_vector(e) == std::vector{4, 6});
}

TEST_CASE("a named expression survives an assignment to its own operand") {
  vector<int> a{1, 2};
  auto e = a + 1;
  a = e;
  a = e;
  CHECK(to_vector(a) == std::vector{2, 3});

  expr<int, 1> erased = a + 1;
  a = erased + 0;
  a = erased + 0;
  CHECK(to_vector(a) == std::vector{3, 4});
}

TEST_CASE("copies never affect each other") {
  vector<int> a{1, 2};
  vector<int> b = a;
  const vector<int> c = a;
  a[0] = 7;
  b += 1;
  CHECK(to_vector(a) == std::vector{7, 2});
  CHECK(to_vector(b) == std::vector{2, 3});
  CHECK(to_vector(c) == std::vector{1, 2});
  std::swap(a, b);
  CHECK(to_vector(a) == std::vector{2, 3});
}

TEST_CASE("the right side is finished before its target changes") {
  vector<int> x{3, 8};
  x = flip<0>(x);
  CHECK(to_vector(x) == std::vector{8, 3});
  x = sum<1>(matrix<int>{{0, 1}, {1, 0}} * x);
  CHECK(to_vector(x) == std::vector{3, 8});

  matrix<int> a{{1, 2}, {3, 4}};
  a = a + transpose(a);
  CHECK(to_vector(a) == std::vector{2, 5, 5, 8});

  matrix<int> wide{{1, 2, 3}, {4, 5, 6}};
  wide = transpose(wide);
  CHECK(wide.rows() == 3);
  CHECK(to_vector(wide) == std::vector{1, 4, 2, 5, 3, 6});
}

TEST_CASE("aliasing is right across groups") {
  constexpr int n = 100'003;
  std::vector<int> host(n);
  for (std::size_t i = 0; i < host.size(); ++i) host[i] = static_cast<int>(i) + 1;
  vector<int> v(host);
  slice<0>(v, 1, n) = slice<0>(v, 0, n - 1);
  std::shift_right(host.begin(), host.end(), 1);
  v -= v[0];
  for (int& each : host) each -= 1;
  v = flip<0>(v);
  std::ranges::reverse(host);
  CHECK(std::ranges::equal(to_vector(v), host));
}

TEST_CASE("a part takes its value from another part") {
  matrix<int> m{{1, 2}, {3, 4}};
  m[0][0] = m[1][1];
  m[1] = m[0];
  transpose(m)[1] = m[0];
  CHECK(to_vector(m) == std::vector{4, 4, 4, 2});

  vector<int> v{2, 0, 1};
  v[v] = iota<int>(3);
  CHECK(to_vector(v) == std::vector{1, 2, 0});
}

TEST_CASE("expressions that differ only in their operands' roles share no result") {
  const vector<int> p{7};
  const vector<int> q{2};
  CHECK(to_vector(p - p) == std::vector{0});
  CHECK(to_vector(p - q) == std::vector{5});
  CHECK(to_vector(q - p) == std::vector{-5});
}

TEST_CASE("expr holds any expression") {
  const auto twice = [](const expr<float, 1>& e) -> expr<float, 1> { return e + e; };
  expr<float, 1> e = vector<int>{1, 3};
  // Each doubling names the last one twice, and must not double the work.
  for (int i = 0; i < 40; ++i) e = twice(e);
  CHECK(to_vector(e) == std::vector{0x1p40F, 0x3p40F});
  CHECK(expr<int, 2>().empty());
}

TEST_CASE("a long chain of auto stays small") {
  const vector<int> v{1, 2};
  const auto grow = [](const auto& e) { return e + e + e + e; };
  const auto e = grow(grow(grow(grow(grow(grow(v))))));
  STATIC_REQUIRE(sizeof(e) < 4096);
  CHECK(to_vector(e) == std::vector{4096, 8192});
}

// Unoptimised, destroying the longest chain takes more than the 65,536 frames that TSan can follow.
#ifndef __SANITIZE_THREAD__
TEST_CASE("an expression that grows without end is refused") {
  expr<int, 1> e = vector<int>{1};
  const auto grow = [&] {
    for (int i = 0; i < 100'000; ++i) e = e + 1;
  };
  CHECK_THROWS_WITH(grow(), ContainsSubstring("Assign it to a container"));
}
#endif
