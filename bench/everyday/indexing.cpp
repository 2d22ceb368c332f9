// Gathers, scatters and sparse matrices.
#include "everyday.hpp"

void bench::everyday::add_indexing(suite& all) {
  all.add("histogram of 256 bins", [](const trial& t) {
    const auto bins = below(256, 1, t.linear(1 << 26));
    t.time([&] {
      vector<int> counts(256);
      scatter_add(counts, bins, 1);
      return counts;
    });
  });
  all.add("two scatter_adds into a large table", [](const trial& t) {
    matrix<float> table(t.linear(1 << 20), 64);
    const int n = 2048;
    const auto pulled = below(table.rows(), 1, n), pushed = below(table.rows(), 2, n);
    const auto change = centred(3, n, 64);
    t.time_accumulation(table, [&] {
      scatter_add(table, pulled, change);
      scatter_add(table, pushed, -change);
    });
  });
  all.add("sums of rows by label", [](const trial& t) {
    const auto x = centred(1, t.linear(1 << 20), 32);
    const auto labels = below(1000, 2, x.rows());
    t.time(
        [&](const auto& x) {
          matrix<float> sums(1000, 32);
          scatter_add(sums, labels, x);
          return sums;
        },
        x);
  });
  all.add("scatter by a permutation", [](const trial& t) {
    const auto x = centred(1, t.linear(1 << 24));
    const vector<int> places = iota<std::int64_t>(x.size()) * 1'000'003 % x.size();
    t.time(
        [&](const auto& x) {
          vector<float> y(x.size());
          y[places] = x;
          return y;
        },
        x);
  });
  all.add("gather elements", [](const trial& t) {
    const auto x = centred(1, t.linear(1 << 24));
    const auto picks = below(x.size(), 2, x.size());
    t.time([&](const auto& x) -> vector<float> { return x[picks]; }, x);
  });
  all.add("gather rows", [](const trial& t) {
    const auto table = centred(1, t.linear(1 << 18), 256);
    const auto picks = below(table.rows(), 2, t.linear(1 << 17));
    t.time([&](const auto& table) -> matrix<float> { return table[picks]; }, table);
  });
  all.add("CSR times vector, even rows", [](const trial& t) {
    const auto n = t.linear(1 << 20);
    const auto values = centred(1, n, 16);
    const auto columns = below(n, 2, n, 16);
    const auto x = centred(3, n);
    t.time([&](const auto& values,
               const auto& x) -> vector<float> { return dot<1>(values, x[columns]); },
           values, x);
  });
  all.add("CSR times 64 columns, even rows", [](const trial& t) {
    const auto n = t.linear(1 << 18);
    const auto values = centred(1, n, 16), x = centred(3, n, 64);
    const auto columns = below(n, 2, n, 16);
    t.time(
        [&](const auto& values, const auto& x) -> matrix<float> {
          return dot<1>(expand_dims<2>(values), x[columns]);
        },
        values, x);
  });
  all.add("CSR times vector, ragged rows", [](const trial& t) {
    const auto n = t.linear(1 << 20);
    const vector<int> starts =
        minimum(16 * iota<int>(n + 1) + below(16, 4, n + 1) * (iota<int>(n + 1) > 0), 16 * n);
    const auto values = centred(1, 16 * n), x = centred(3, n);
    const auto columns = below(n, 2, 16 * n);
    t.time(
        [&](const auto& values, const auto& x) -> vector<float> {
          // A row has at most 31 entries, and an index of -1 reads 0.
          const auto at = slice(starts, 0, n).as_column() + iota<int>(31);
          const auto entry = where(at < slice(starts, 1, n + 1).as_column(), at, -1);
          return dot<1>(values[entry], x[columns[entry]]);
        },
        values, x);
  });
}
