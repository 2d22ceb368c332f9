// Recurrent steps and dynamic programmes.
#include "everyday.hpp"

void bench::everyday::add_recurrences(suite& all) {
  all.add("recurrent layer of 256 units", [](const trial& t) {
    const matrix<float> w = centred(1, 256, 256) / 16;
    const auto x = centred(2, t.linear(1000), 256);
    t.time(
        [&](const auto& w, const auto& x) {
          vector<float> h(256);
          loop(x.rows(), [&](auto step) { h = tanh(matmul(w, h) + x[step]); });
          return h;
        },
        w, x);
  });
  all.add("Oja's rule on rows of 512", [](const trial& t) {
    const auto x = centred(1, t.linear(1000), 512);
    const vector<float> start = centred(2, 512) / 16;
    t.time(
        [&](const auto& x, const auto& start) {
          vector<float> w = start;
          loop(x.rows(), [&](auto step) {
            const auto y = dot(w, x[step]);
            w += 0.002 * y * (x[step] - y * w);
          });
          return w;
        },
        x, start);
  });
  all.add("Viterbi scores, 64 states", [](const trial& t) {
    const auto moves = centred(1, 64, 64), evidence = centred(2, t.linear(1000), 64);
    t.time(
        [&](const auto& moves, const auto& evidence) {
          vector<float> best(64);
          loop(evidence.rows(),
               [&](auto step) { best = max<0>(best.as_column() + moves) + evidence[step]; });
          return best;
        },
        moves, evidence);
  });
  all.add("Floyd-Warshall", [](const trial& t) {
    const auto n = t.cubed(1024);
    const matrix<int> lengths = below(100'000, 1, n, n) + 1;
    t.time([&] {
      matrix<int> d = lengths;
      loop(n, [&](auto k) { d = minimum(d, take<1>(d, k).as_column() + d[k]); });
      return d;
    });
  });
  all.add("knapsack of 500 items", [](const trial& t) {
    const auto capacity = t.linear(65536);
    const matrix<int> items = below(capacity / 32, 1, 500, 2) + 1;
    t.time([&] {
      vector<int> best(capacity);
      loop(500, [&](auto i) {
        const auto rest = iota<int>(capacity) - items[i][0];
        best = where(rest >= 0, maximum(best, best[rest] + items[i][1]), best);
      });
      return best;
    });
  });
  all.add("cheapest seam", [](const trial& t) {
    const auto costs = below(256, 1, t.squared(1024), t.squared(8192));
    t.time([&] {
      vector<int> total(costs.cols());
      loop(costs.rows(), [&](auto row) {
        const auto sides =
            minimum(shift<0>(total, 1, border::clamp), shift<0>(total, -1, border::clamp));
        total = costs[row] + minimum(total, sides);
      });
      return total;
    });
  });
}
