// Iterative solvers and integrators, each for a fixed number of steps.
#include "everyday.hpp"

void bench::everyday::add_solvers(suite& all) {
  all.add("conjugate gradients, 30 steps", [](const trial& t) {
    const auto i = iota<float>(t.squared(4096));
    const matrix<float> a = exp(-abs(i.as_column() - i) / 4);
    const auto b = centred(1, a.rows());
    t.time(
        [&](const auto& a, const auto& b) {
          vector<float> x(b.size()), residual = b, direction = b;
          loop(30, [&] {
            const vector<float> image = matmul(a, direction);
            const auto before = dot(residual, residual);
            const auto stride = before / dot(direction, image);
            x += stride * direction;
            residual -= stride * image;
            direction = residual + dot(residual, residual) / before * direction;
          });
          return x;
        },
        a, b);
  });
  all.add("forward substitution", [](const trial& t) {
    const auto n = t.squared(2048);
    const auto i = iota<int>(n);
    const matrix<float> lower = where(i.as_column() > i, centred(1, n, n) / 64, i.as_column() == i);
    const auto b = centred(2, n);
    t.time(
        [&](const auto& lower, const auto& b) {
          vector<float> x(n);
          loop(n, [&](auto row) { x[row] = (b[row] - dot(lower[row], x)) / lower[row][row]; });
          return x;
        },
        lower, b);
  });
  all.add("logistic regression, 20 steps", [](const trial& t) {
    const auto x = centred(1, t.linear(1 << 18), 100);
    const vector<float> labels = take<1>(x, 0) > take<1>(x, 1);
    t.time(
        [&](const auto& x) {
          vector<float> w(100);
          loop(20, [&] { w += matmul(labels - 1 / (1 + exp(-matmul(x, w))), x) / x.rows(); });
          return w;
        },
        x);
  });
  all.add("Sinkhorn, 20 steps", [](const trial& t) {
    const auto a = unit(1, t.squared(2048), 32), b = unit(2, a.rows(), 32);
    t.time(
        [&](const auto& a, const auto& b) {
          const auto affinity = exp(-sqdist(a, b));
          vector<float> u = full<float>(1, a.rows());
          loop(20, [&] {
            const vector<float> v = 1 / matmul(u, affinity);
            u = 1 / matmul(affinity, v);
          });
          return u;
        },
        a, b);
  });
  all.add("PageRank, 20 steps", [](const trial& t) {
    const auto n = t.linear(1 << 20);
    const auto sources = below(n, 1, n, 8);
    const auto restart = unit(2, n);
    t.time(
        [&](const auto& restart) {
          vector<float> rank = restart;
          loop(20, [&] { rank = 0.15 * restart + 0.85 * mean<1>(rank[sources]); });
          return rank;
        },
        restart);
  });
  all.add("pendulums, 500 steps", [](const trial& t) {
    const auto start = centred(1, t.linear(1 << 18));
    t.time(
        [&](const auto& start) {
          vector<float> angle = start, speed(angle.size());
          loop(500, [&] {
            speed -= 0.01 * sin(angle);
            angle += 0.01 * speed;
          });
          return angle;
        },
        start);
  });
}
