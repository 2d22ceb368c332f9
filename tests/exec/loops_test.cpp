// The ways in which a loop runs, and what `explain` says of each.
#include "exec/cost.hpp"
#include "sinew/runtime/device.hpp"
#include "support/device.hpp"
#include "support/expect.hpp"
#include "support/process.hpp"

using namespace sinew;
using namespace sinew::test;

TEST_CASE("explain shows the plan and its source, and runs nothing") {
  vector<float> v{1, 2};
  std::string plan;
  const cost paid = cost_of([&] { plan = explain(sum(exp(v))) + explain([&] { v = iota(5); }); });
  CHECK_THAT(plan, ContainsSubstring("kernel void reduce") && ContainsSubstring("exp(") &&
                       ContainsSubstring("kernel void map"));
  CHECK(paid.launches == 0);
  CHECK(paid.compiles == 0);
  CHECK(to_vector(v) == std::vector<float>{1, 2});
}

TEST_CASE("a loop that mixes no elements runs inside each work-item") {
  vector<int> v = iota<int>(100'000);
  const auto work = [&] { loop(10, [&](auto t) { v += t; }); };
  CHECK_THAT(explain(work), ContainsSubstring("loop, per element"));
  CHECK(cost_of(work).launches == 1);
  CHECK(v[99'999].value() == 99'999 + 45);
}

TEST_CASE("a small loop with reductions is resident", "[oclgrind]") {
  vector<int> load(40);
  const auto work = [&] { loop(85, [&] { load[argmin(load)] += 1; }); };
  CHECK_THAT(explain(work), ContainsSubstring("loop, resident"));
  const cost paid = cost_of(work);
  CHECK(paid.launches == 1);
  CHECK(paid.downloads == 0);
  CHECK(load[4].value() == 3);
  CHECK(load[5].value() == 2);
}

TEST_CASE("a large loop that mixes elements is not resident, and says why") {
  vector<int> v = iota<int>(500'000);
  const auto work = [&] { loop(5, [&] { v = flip(v); }); };
  // Only an NVIDIA GPU, or a CPU under its own schedules, can keep such a loop in one launch.
  const bool cooperative = explain(work).starts_with("loop, cooperative");
  const detail::device_traits& traits = detail::current_device().traits();
  CHECK(cooperative == (traits.orders_groups && traits.is_cpu != traits.gpu_schedules));
  CHECK_THAT(explain(work),
             ContainsSubstring(std::string(cooperative ? "not resident" : "loop, replayed") +
                               " because a step mixes elements"));
  const cost paid = cost_of(work);
  CHECK(paid.launches == (cooperative ? 1 : 5));
  CHECK(paid.downloads == 0);
  CHECK(v[4].value() == 499'995);
}

TEST_CASE("a middling step takes several of a CPU's cores, in one launch") {
  constexpr int n = 300, steps = 2000;
  const matrix<int> w = reshape(iota<int>(std::int64_t{n} * n) * 37 % 101, n, n);
  vector<int> h = iota<int>(n);
  scalar<std::int64_t> taken;
  const auto work = [&] {
    taken = loop(1'000'000, [&](auto t) {
      h = (matmul(w, h) + t) % 97;
      return t + 1 < steps;
    });
  };
  const detail::device_traits& traits = detail::current_device().traits();
  if (traits.is_cpu && !traits.gpu_schedules && traits.orders_groups && traits.compute_units > 1)
    CHECK_THAT(explain(work),
               ContainsSubstring("(cooperative)") && !ContainsSubstring("(cooperative), 1 x"));
  work();
  std::vector<int> expected = to_vector(iota<int>(n));
  for (int t = 0; t < steps; ++t) {
    const std::vector<int> before = expected;
    for (int at = 0; int& each : expected) {
      each = t;
      for (const int x : before) each += at++ * 37 % 101 * x;
      each %= 97;
    }
  }
  CHECK(taken.value() == steps);
  CHECK(to_vector(h) == expected);
}

TEST_CASE("each step of a loop over a large matrix sees every row of the last") {
  for (const int n : {1000, 3001}) {
    matrix<int> m = reshape(iota<int>(std::int64_t{n} * n), n, n);
    vector<int> firsts(n);
    loop(3, [&](auto t) {
      m = flip<0>(m) + m[t];
      firsts += take<1>(m, 0);
    });
    const std::vector<int> found = to_vector(m), found_firsts = to_vector(firsts);
    std::int64_t wrong = 0;
    for (std::size_t at = 0; at < found.size(); ++at) {
      const int i = static_cast<int>(at) / n, j = static_cast<int>(at) % n;
      const int once = (n - 1 - i) * n + 2 * j, twice = (i + n - 2) * n + 4 * j;
      const int thrice = (3 * n - 3 - i) * n + 8 * j;
      wrong += found[at] == thrice ? 0 : 1;
      if (j == 0)
        wrong += found_firsts[static_cast<std::size_t>(i)] == once + twice + thrice ? 0 : 1;
    }
    CHECK(wrong == 0);
  }
}

TEST_CASE("a resident loop reads wide rows up to and past their end", "[oclgrind]") {
  constexpr int rows = 5, width = 300;
  const matrix<int> x = reshape(iota<int>(std::int64_t{rows} * width), rows, width);
  vector<int> w(width);
  const auto work = [&] { loop(rows + 2, [&](auto t) { w = x[t] - w + max(w); }); };
  CHECK_THAT(explain(work), ContainsSubstring("loop, resident"));
  work();
  std::vector<int> expected(width);
  for (int t = 0; t < rows + 2; ++t) {
    const int greatest = std::ranges::max(expected);
    for (int j = 0; int& each : expected) each = (t < rows ? t * width + j++ : 0) - each + greatest;
  }
  CHECK(to_vector(w) == expected);
}

TEST_CASE("a replayed loop that ends early costs about the steps it took") {
  if (passes_in_child({"SINEW_REPLAY=1"})) return;
  for (const int last : {0, 7, 8, 41}) {
    vector<int> v = iota<int>(100);
    scalar<std::int64_t> steps;
    const auto work = [&] {
      steps = loop(1'000'000, [&](auto t) {
        v = shift<0>(v, -1, border::wrap);
        return t < last;
      });
    };
    CHECK_THAT(explain(work), ContainsSubstring("replayed because SINEW_REPLAY is set"));
    CHECK(cost_of(work).launches <= 4 * last + 20);
    CHECK(steps.value() == last + 1);
    CHECK(v[0].value() == last + 1);
  }
}

TEST_CASE("a long loop is cut into launches, and carries its state across them") {
  constexpr std::int64_t n = 2'000'001;
  scalar<std::int64_t> total;
  vector<std::int64_t> totals(20);
  CHECK(cost_of([&] { loop(n, [&](auto t) { total += t; }); }).launches > 1);
  CHECK(total.value() == n * (n - 1) / 2);
  const auto each_element = [&] {
    loop(n, [&] {
      total -= 1;
      totals = total;
    });
  };
  CHECK(cost_of(each_element).launches > 1);
  CHECK(totals[19].value() == n * (n - 1) / 2 - n);
}

TEST_CASE("a loop gives the same bits in one call as in many") {
  const matrix<float> stream = uniform(1, 60, 4);
  const auto train = [&](matrix<float>& map, int first, int count) {
    loop(count, [&](auto t) {
      const auto pull = stream[first + t] - map;
      const auto winner = argmin(sum<1>(square(pull)));
      map += exp(-abs(iota(50) - winner) / 8.0).as_column() * pull / 10;
    });
  };
  matrix<float> whole(50, 4);
  matrix<float> pieces(50, 4);
  train(whole, 0, 60);
  for (int i = 0; i < 60; ++i) train(pieces, i, 1);
  CHECK(whole[0][0].value() > 0);
  CHECK(to_vector(whole) == to_vector(pieces));
}

TEST_CASE("a loop keeps a matrix that it only reads, whichever way it reads it") {
  const auto [n, by_rows] =
      GENERATE(table<std::size_t, bool>({{50, true}, {64, false}, {190, true}}));
  CAPTURE(n, by_rows);
  const matrix<unsigned> w = integers(1, 0, 1000, n, n);
  vector<unsigned> h = integers(2, 0, 1000, n);
  const std::vector<unsigned> weights = to_vector(w);
  std::vector<unsigned> expected = to_vector(h);
  loop(7, [&, by_rows = by_rows] {
    if (by_rows) {
      h = sum<1>(w * h);
    } else {
      h = sum<0>(w * h.as_column());
    }
  });
  for (int step = 0; step < 7; ++step) {
    std::vector<unsigned> next(n);
    for (std::size_t i = 0; i < n; ++i) {
      for (std::size_t j = 0; j < n; ++j)
        next[i] += weights[by_rows ? i * n + j : j * n + i] * expected[j];
    }
    expected = next;
  }
  CHECK(to_vector(h) == expected);
  CHECK(to_vector(w) == weights);
}

TEST_CASE("a last vector that overlaps does not see what its phase has written") {
  const vector<float> x(20);
  vector<float> y(20);
  scalar<float> total;
  loop(2, [&](auto i) {
    vector<float> t = x + i;
    loop(3, [&] {
      y = t * 2;
      t = t + 1;
    });
    total = sum(t);
  });
  CHECK(to_vector(y) == std::vector<float>(20, 6));
  CHECK(total.value() == 80);
}

TEST_CASE("a loop may write by its counter into an empty axis") {
  vector<float> a{1};
  loop(3, [&](auto t) {
    loop(3, [&] {
      slice(a, 0, 0)[t] = a[0];
      a += 1;
    });
  });
  CHECK(a[0].value() == 10);
}
