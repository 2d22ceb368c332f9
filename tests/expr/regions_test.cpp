// A region means what its plain statements mean.
#include "support/expect.hpp"

using namespace sinew;
using namespace sinew::test;

TEST_CASE("a loop traces its body once, and counts t from 0", "[oclgrind]") {
  vector<std::int64_t> history(5);
  scalar<std::int64_t> total;
  int calls = 0;
  const auto steps = loop(4, [&](auto t) {
    STATIC_REQUIRE(gives<decltype(t), std::int64_t>);
    ++calls;
    scalar<std::int64_t> fresh;
    fresh += t;
    total += fresh;
    history[t] = total;
  });
  STATIC_REQUIRE(std::is_same_v<decltype(steps), const scalar<std::int64_t>>);
  CHECK(calls == 1);
  CHECK(steps.value() == 4);
  CHECK(to_vector(history) == std::vector<std::int64_t>{0, 1, 3, 6, 0});
}

TEST_CASE("a loop's count may be on the device, 0 or negative") {
  for (const int n : {3, 0, -2}) {
    scalar<int> x = 1;
    CHECK(loop(n, [&] { x *= 2; }).value() == std::max(n, 0));
    CHECK(loop(scalar<int>(n), [&] { x *= 2; }).value() == std::max(n, 0));
    CHECK(x.value() == (n == 3 ? 64 : 1));
  }
}

TEST_CASE("a loop ends after the first step whose result is false", "[oclgrind]") {
  scalar<int> x = 27;
  const auto collatz = [&] {
    x = where(x % 2 == 0, x / 2, 3 * x + 1);
    return x != 1;
  };
  CHECK(loop(INT64_MAX, collatz).value() == 111);
  CHECK(x.value() == 1);
  CHECK(loop(2, collatz).value() == 2);
  CHECK(x.value() == 2);
}

TEST_CASE("containers may change places in a loop") {
  vector<int> a{0, 2};
  vector<int> b{1, 1};
  loop(9, [&] {
    a += b;
    std::swap(a, b);
  });
  CHECK(to_vector(a) == std::vector{34, 76});
  CHECK(to_vector(b) == std::vector{55, 123});
}

TEST_CASE("values from before a loop stay as they were") {
  vector<int> v{1, 2};
  const vector<int> copy = v;
  const auto start = v * 10;
  loop(3, [&] { v += start + copy; });
  CHECK(to_vector(v) == std::vector{34, 68});
  CHECK(to_vector(copy) == std::vector{1, 2});
}

TEST_CASE("a step reads through an index that it also reads") {
  const vector<int> next{2, 0, 3, 1};
  vector<int> seen(4);
  loop(4, [&](auto t) { seen[t] = next[next[t]]; });
  CHECK(to_vector(seen) == std::vector{3, 2, 1, 0});
}

TEST_CASE("when runs its body only if the condition holds", "[oclgrind]") {
  for (const int sign : {1, -1}) {
    vector<int> v{sign, 5};
    when(v[0] > 0, [&] { v[1] += 1; });
    CHECK(v[1].value() == (sign > 0 ? 6 : 5));
  }
}

TEST_CASE("loops and when nest", "[oclgrind]") {
  vector<int> divisors(12);
  loop(12, [&](auto n) {
    loop(n, [&](auto d) { when(n % (d + 1) == 0, [&] { divisors[n] += 1; }); });
  });
  CHECK(to_vector(divisors) == std::vector{0, 1, 2, 2, 3, 2, 4, 2, 4, 3, 4, 2});
}

TEST_CASE("random numbers in a loop are those of the plain statements") {
  vector<float> looped(40);
  vector<float> plain(40);
  loop(3, [&](auto t) { looped += uniform(seed_of(9, t), 40); });
  for (int t = 0; t < 3; ++t) plain += uniform(seed_of(9, t), 40);
  CHECK(to_vector(looped) == to_vector(plain));
}

TEST_CASE("statements that share their rows in a step see each other's values once", "[oclgrind]") {
  for (const int rows : {3, 40}) {
    vector<int> totals(rows);
    matrix<int> m = full<int>(1, rows, 20);
    loop(2, [&] {
      totals += sum<1>(m);
      m += totals.as_column();
      m[0][0] = m[1][0];
    });
    CHECK(totals[2].value() == 20 + 20 * 21);
    CHECK(m[2][19].value() == 21 + 440);
  }
}

TEST_CASE("fuse may give a container a new shape") {
  vector<int> v{1, 2};
  vector<int> w;
  fuse([&] {
    v = concatenate(v, v);
    w = v + 1;
    v[3] = 0;
  });
  CHECK(to_vector(v) == std::vector{1, 2, 1, 0});
  CHECK(to_vector(w) == std::vector{2, 3, 2, 3});
}

TEST_CASE("what a region cannot do throws, with the way to write it") {
  vector<int> v{1, 2};
  expr<int, 1> outer = v;
  const auto in_loop = [](const std::function<void()>& body) { loop(3, body); };
  CHECK_THROWS_WITH(in_loop([&] { (void)v[0].value(); }), ContainsSubstring("when(condition"));
  CHECK_THROWS_WITH(in_loop([&] { (void)to_vector(v); }), ContainsSubstring("after the region"));
  CHECK_THROWS_WITH(in_loop([&] { v = iota<int>(3); }), ContainsSubstring("declare it inside"));
  CHECK_THROWS_WITH(in_loop([&] { outer = outer + 1; }), ContainsSubstring("in a container"));

  std::vector<expr<int, 1>> escaped;
  fuse([&] { escaped.emplace_back(v + 1); });
  CHECK_THROWS_WITH(to_vector(escaped[0]), ContainsSubstring("is used after it"));
  CHECK(to_vector(v) == std::vector{1, 2});
}

TEST_CASE("if a body throws, nothing runs and nothing changes") {
  vector<int> v{1, 2};
  const auto failing = [&] {
    v = iota<int>(5);
    loop(2, [&] { v += 1; });
    throw std::logic_error("the body's own");
  };
  const std::int64_t launches = profiler::number_launches();
  CHECK_THROWS_AS(fuse(failing), std::logic_error);
  CHECK(profiler::number_launches() == launches);
  CHECK(to_vector(v) == std::vector{1, 2});

  loop(2, [&] {
    v *= 3;
    CHECK_THROWS_AS(when(v[0] > 0, failing), shape_error);
    v += 1;
  });
  CHECK(to_vector(v) == std::vector{13, 22});
}
