// Scans, sorting and selection.
#include "everyday.hpp"

void bench::everyday::add_order(suite& all) {
  all.add("cumsum", [](const trial& t) {
    const auto x = unit(1, t.linear(1 << 26));
    t.time([&](const auto& x) -> vector<float> { return cumsum(x); }, x);
  });
  all.add("cumsum along rows", [](const trial& t) {
    const auto x = unit(1, t.linear(65536), 1000);
    t.time([&](const auto& x) -> matrix<float> { return cumsum<1>(x); }, x);
  });
  all.add("summed-area table", [](const trial& t) {
    const auto x = unit(1, t.squared(4096), t.squared(4096));
    t.time([&](const auto& x) -> matrix<float> { return cumsum<0>(cumsum<1>(x)); }, x);
  });
  all.add("filter a quarter", [](const trial& t) {
    const auto x = unit(1, t.linear(1 << 26));
    t.time([&]() -> vector<float> { return x[nonzero(x > 0.75)]; });
  });
  all.add("sort", [](const trial& t) {
    const auto x = centred(1, t.linear(1 << 24));
    t.time([&](const auto& x) -> vector<float> { return sort(x); }, x);
  });
  all.add("sort rows", [](const trial& t) {
    const auto x = centred(1, t.linear(65536), 256);
    t.time([&](const auto& x) -> matrix<float> { return sort<1>(x); }, x);
  });
  all.add("argsort of integers", [](const trial& t) {
    const auto keys = below(100'000, 1, t.linear(1 << 22));
    t.time([&]() -> vector<std::int64_t> { return argsort(keys); });
  });

  const auto top = [](const trial& t, std::int64_t rows, std::int64_t cols, std::int64_t k) {
    const auto x = centred(1, rows, cols);
    t.time([&](const auto& x) -> matrix<float> { return largest<1>(x, k).values; }, x);
  };
  all.add("50 largest of each row", [=](const trial& t) { top(t, t.linear(1024), 32768, 50); });
  all.add("5 largest of each row", [=](const trial& t) { top(t, t.linear(32768), 1000, 5); });

  all.add("searchsorted", [](const trial& t) {
    const vector<float> edges = square(iota<float>(4096)) * 0x1p-24;
    const auto x = unit(1, t.linear(1 << 24));
    t.time([&]() -> vector<int> { return searchsorted(edges, x); });
  });
}
