// Launches, transfers, memory and compilations: what a statement may cost.
#include <set>

#include "exec/cost.hpp"
#include "runtime/heap_watch.hpp"
#include "support/expect.hpp"
#include "support/process.hpp"

using namespace sinew;
using namespace sinew::test;

TEST_CASE("expressions are lazy, and assignment runs without reading") {
  const vector<float> a{1, 2};
  vector<float> b = a;
  CHECK(cost_of([&] { (void)sum(exp(a) + uniform(1, 2)); }).launches == 0);
  CHECK(cost_of([&] { b = a; }).extra_bytes == 0);
  const cost assigning = cost_of([&] { b = 2 * a + b; });
  CHECK(assigning.launches == 1);
  CHECK(assigning.downloads == 0);
  CHECK(assigning.bytes_up == 0);
  CHECK(to_vector(b) == std::vector<float>{3, 6});
}

TEST_CASE("a matrix-to-array reduction is one launch, with no temporary") {
  for (const auto& [rows, cols] : {std::pair{800, 4}, {20'000, 33}}) {
    const matrix<float> m(rows, cols);
    const vector<float> x(std::vector<float>(static_cast<std::size_t>(cols), 2));
    vector<float> d(rows);
    const cost paid = cost_of([&] { d = sum<1>(square(m - x)); });
    CHECK(paid.launches == 1);
    CHECK(paid.downloads == 0);
    CHECK(paid.extra_bytes == 0);
    CHECK(d[rows - 1].value() == static_cast<float>(4 * cols));
  }
}

TEST_CASE("long reductions of different lengths are each split over groups") {
  constexpr std::int64_t a = 3'000'000, b = 1'000'001;
  const vector<int> x = iota<int>(a), y = iota<int>(b);
  const auto e = sum(x % 2) - argmax(y) + max(y);
  const std::string plan = explain(e);
  CHECK(plan.find("(reduce), ") != plan.rfind("(reduce), "));
  CHECK_THAT(plan, !ContainsSubstring("(reduce), 1 x"));
  CHECK(e.value() == a / 2);
}

TEST_CASE("a row softmax is one launch") {
  matrix<float> m(300, 100);
  m[299][7] = std::log(101.0F);
  const cost paid = cost_of([&] {
    const auto e = exp(m - max<1>(m).as_column());
    m = e / sum<1>(e).as_column();
  });
  CHECK(paid.launches == 1);
  CHECK(m[0][0].value() == Approx(0.01));
  CHECK(m[299][7].value() == Approx(0.505));
}

TEST_CASE("mean and variance share one pass") {
  matrix<float> m(300, 100);
  m.fill([](int i, int j) { return i + 2 * (j % 2); });
  vector<float> centre;
  vector<float> spread;
  const auto occurrences = [](const std::string& text, const char* word) {
    int found = 0;
    for (std::size_t at = 0; (at = text.find(word, at)) != std::string::npos; ++at) ++found;
    return found;
  };
  const auto both = [&] {
    centre = mean<1>(m);
    spread = variance<1>(m);
  };
  CHECK(occurrences(explain(both), "for (") == occurrences(explain(variance<1>(m)), "for ("));
  CHECK(cost_of([&] { fuse(both); }).launches == 1);
  CHECK(centre[9].value() == 10);
  CHECK(spread[9].value() == Approx(1));
}

TEST_CASE("an element write uploads one element, and reads download once") {
  matrix<float> m(100, 100);
  const cost writing = cost_of([&] { m[3][4] = 5; });
  CHECK(writing.launches == 0);
  CHECK(writing.bytes_up == sizeof(float));
  CHECK(writing.downloads == 0);
  CHECK(writing.extra_bytes == 0);

  float total = 0;
  const cost reading = cost_of([&] {
    for (int i = 0; i < 100; ++i) {
      m[i][0] = 1;
      total += m[i][4].value() + m[i][0].value();
    }
  });
  CHECK(total == 105);
  CHECK(reading.launches == 0);
  CHECK(reading.downloads == 1);
  m += 1;
  CHECK(m[3][4].value() == 6);
}

TEST_CASE("a partial write costs what it writes") {
  matrix<float> m(2000, 50);
  const vector<float> row = iota<float>(50);
  const scalar<int> at = 7;
  constexpr std::int64_t row_bytes = 50 * sizeof(float);
  CHECK(cost_of([&] { m[1] = row; }).extra_bytes == 0);
  CHECK(cost_of([&] { m[at] += row; }).extra_bytes <= row_bytes);
  CHECK(cost_of([&] { m[2][2] = m[1][9]; }).extra_bytes <= row_bytes);
  CHECK(cost_of([&] { slice<0>(m, 3, 5) = m[1] * 2; }).extra_bytes <= 2 * row_bytes);
  CHECK(m[7][9].value() + m[2][2].value() + m[4][9].value() == 36);

  const auto holder = m + 1;
  CHECK(cost_of([&] { m[1] = row; }).extra_bytes == 2000 * row_bytes);
  CHECK(cost_of([&] { m[1] = row; }).extra_bytes == 0);
}

TEST_CASE("rows that are added to a large table take four launches", "[oclgrind]") {
  constexpr int rows = 5000, count = 1100, width = 2;
  const auto row_of = [](const auto& i) { return i * i % 97 * 53 - 1; };
  const vector<int> index = row_of(iota<int>(count));
  const matrix<float> terms = reshape(iota<float>(count * width), count, width);
  matrix<float> table = full<float>(0.5F, rows, width);
  std::vector<float> expected(std::size_t{rows} * width, 0.5F);
  for (int at = 0; at < count * width; ++at) {
    const int row = row_of(at / width), place = row * width + at % width;
    if (row >= 0 && row < rows) expected[static_cast<std::size_t>(place)] += static_cast<float>(at);
  }
  CHECK(cost_of([&] { scatter_add(table, index, terms); }).launches <= 4);
  CHECK(to_vector(table) == expected);
}

TEST_CASE("an update in place takes no memory") {
  matrix<float> m(2000, 50);
  const vector<float> x = iota<float>(50);
  CHECK(cost_of([&] { m = m * 2 + x; }).extra_bytes == 0);
  const cost fused = cost_of([&] {
    fuse([&] {
      const auto pull = 3 * x - m;
      m += pull;
    });
  });
  CHECK(fused.extra_bytes == 0);
  CHECK(m[1999][5].value() == 15);
}

TEST_CASE("a ring buffer in a region copies nothing") {
  vector<int> ring(100'000);
  scalar<int> dropped;
  const cost paid = cost_of([&] {
    loop(7, [&](auto t) {
      const auto old = ring[t % 3];
      ring[t % 3] = t;
      dropped += old;
    });
  });
  CHECK(paid.launches == 1);
  CHECK(paid.extra_bytes < 1000);
  CHECK(dropped.value() == 0 + 1 + 2 + 3);
}

TEST_CASE("a new number, bound, count or large extent compiles nothing") {
  // A kernel from the disk would not count as compiled.
  if (passes_in_child({"SINEW_CACHE_DIR=off"})) return;
  const auto work = [](int n, int k) {
    matrix<float> m(n, 4);
    vector<float> v(n);
    m[k] = k;
    v = sum<1>(m) * k + shift<0>(v, k, border::constant(k)) + uniform(k, n);
    CHECK(to_vector(floor(slice<0>(v, k, n - k)))[0] == static_cast<float>(4 * k * k));
  };
  CHECK(cost_of([&] { work(1001, 2); }).compiles == 3);
  CHECK(cost_of([&] { work(1001, 1); }).compiles == 0);
  CHECK(cost_of([&] { work(1001, 0); }).compiles == 0);
  for (const int n : {777, 1024, 1500}) CHECK(cost_of([&] { work(n, 5); }).compiles == 0);

  scalar<int> x;
  const auto add = [&](int n) { loop(n, [&] { x += n; }); };
  add(3);
  CHECK(cost_of([&] { add(1000); }).compiles == 0);
  CHECK(x.value() == 1'000'009);
}

TEST_CASE("hundreds of extents share a few kernels") {
  std::set<std::string> sources;
  for (std::int64_t n = 100; n < 300'000; n += n / 50) {
    const matrix<float> m(n, 4);
    const std::string plan = explain(sum<1>(square(m - m[1])));
    sources.insert(plan.substr(plan.find("kernel void")));
  }
  CHECK(sources.size() <= 4);
}

TEST_CASE("a warm statement allocates nothing") {
  matrix<float> m(800, 4);
  const vector<float> x{1, 1, 1, 1};
  vector<float> d(800);
  const auto statements = [&](int i) {
    m[i] = x;
    d = sum<1>(square(m - x));
    d = flip<0>(d) * i;
  };
  statements(0);
  statements(1);
  const std::size_t before = heap_allocations();
  statements(2);
  CHECK(heap_allocations() == before);
  CHECK(d[0].value() == 8);
}

TEST_CASE("memory goes back when its last holder does") {
  const std::int64_t before = profiler::bytes_in_use();
  {
    vector<float> v(1000);
    for (int i = 0; i < 50; ++i) v = flip<0>(v) * i;
    CHECK(profiler::bytes_in_use() == before + 4000);
  }
  CHECK(profiler::bytes_in_use() == before);
}

TEST_CASE("an expression with more arrays than a kernel has arguments takes several launches") {
  expr<int, 1> total = vector<int>{0, 0};
  for (int i = 1; i < 300; ++i) total = total + vector<int>{1, i};
  CHECK(to_vector(total) == std::vector{299, 299 * 300 / 2});
}

TEST_CASE("sizes of one class share their kernels") {
  const auto smoothed = [](int n) {
    matrix<int> u = full<int>(16, n, n);
    const std::int64_t compiles =
        cost_of([&] { loop(2, [&] { u = (shift<0>(u, 1) + shift<1>(u, -1)) / 2; }); }).compiles;
    // Only the first two rows and the last two columns have met the border.
    CHECK(count(u == 16).value() == (n - 2) * (n - 2));
    return compiles;
  };
  smoothed(40);
  CHECK(smoothed(41) + smoothed(42) == 0);

  const matrix<float> points = iota<float>(5000).as_column() * ones<float>(3);
  const auto labelled = [&](int k) {
    const matrix<float> centers = slice(points, 0, k);
    vector<std::int64_t> labels;
    const std::int64_t compiles =
        cost_of([&] { labels = argmin<1>(sqdist(points, centers)); }).compiles;
    CHECK(all(labels == minimum(iota(5000), k - 1)).value());
    return compiles;
  };
  labelled(4);
  CHECK(labelled(5) + labelled(11) == 0);
}
