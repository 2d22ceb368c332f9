// Matrix products of every shape, and layers made of them.
#include "everyday.hpp"

void bench::everyday::add_products(suite& all) {
  all.add("two layers, one statement", [](const trial& t) {
    const auto x = centred(1, t.linear(8192), 64), v = centred(2, 64, 1024),
               w = centred(3, 1024, 512);
    t.time([&](const auto& x, const auto& v,
               const auto& w) -> matrix<float> { return matmul(maximum(matmul(x, v), 0), w); },
           x, v, w);
  });
  all.add("two layers, two statements", [](const trial& t) {
    const auto x = centred(1, t.linear(8192), 64), v = centred(2, 64, 1024),
               w = centred(3, 1024, 512);
    t.time(
        [&](const auto& x, const auto& v, const auto& w) -> matrix<float> {
          const matrix<float> hidden = maximum(matmul(x, v), 0);
          return matmul(hidden, w);
        },
        x, v, w);
  });
  all.add("attention", [](const trial& t) {
    const auto n = t.squared(16384);
    const auto q = centred(1, n, 64), k = centred(2, n, 64), v = centred(3, n, 64);
    t.time([&](const auto& q, const auto& k,
               const auto& v) -> matrix<float> { return softmax_mean(matmul(q, transpose(k)), v); },
           q, k, v);
  });
  all.add("layer with bias and tanh", [](const trial& t) {
    const auto x = centred(1, t.linear(16384), 784), w = centred(2, 784, 300);
    const auto bias = centred(3, 300);
    t.time([&](const auto& x, const auto& w,
               const auto& bias) -> matrix<float> { return tanh(matmul(x, w) / 16 + bias); },
           x, w, bias);
  });

  const auto product = [](const trial& t, std::int64_t rows, std::int64_t inner,
                          std::int64_t cols) {
    const auto a = centred(1, rows, inner), b = centred(2, inner, cols);
    t.time([&](const auto& a, const auto& b) -> matrix<float> { return matmul(a, b); }, a, b);
  };
  all.add("matmul, large",
          [=](const trial& t) { product(t, t.cubed(4096), t.cubed(4096), t.cubed(4096)); });
  all.add("matmul, odd extents", [=](const trial& t) {
    product(t, t.cubed(1008) - 7, t.cubed(768) + 9, t.cubed(896) + 3);
  });
  all.add("matmul, inner extent of 16",
          [=](const trial& t) { product(t, t.squared(8192), 16, t.squared(8192)); });
  all.add("matmul, tall", [=](const trial& t) { product(t, t.linear(1 << 20), 64, 64); });
  all.add("matmul, 8 rows",
          [=](const trial& t) { product(t, 8, t.squared(8192), t.squared(8192)); });
  all.add("matmul, double", [](const trial& t) {
    const auto n = t.cubed(2048);
    const matrix<double> a = centred(1, n, n), b = centred(2, n, n);
    t.time([&](const auto& a, const auto& b) -> matrix<double> { return matmul(a, b); }, a, b);
  });
  all.add("matmul, right side transposed", [](const trial& t) {
    const auto n = t.cubed(2048);
    const auto a = centred(1, n, n), b = centred(2, n, n);
    t.time([&](const auto& a, const auto& b) -> matrix<float> { return matmul(a, transpose(b)); },
           a, b);
  });
  all.add("covariance", [](const trial& t) {
    const auto x = unit(1, t.linear(1 << 19), 96);
    t.time(
        [&](const auto& x) -> matrix<float> {
          const auto gaps = x - mean<0>(x);
          return matmul(transpose(gaps), gaps) / x.rows();
        },
        x);
  });

  const auto batched = [](const trial& t, std::int64_t batch, std::int64_t n) {
    const auto a = centred(1, batch, n, n), b = centred(2, batch, n, n);
    t.time([&](const auto& a, const auto& b) -> ndarray<float, 3> { return matmul(a, b); }, a, b);
  };
  all.add("batched matmul, 128 x 128", [=](const trial& t) { batched(t, t.linear(1024), 128); });
  all.add("batched matmul, 4 x 4", [=](const trial& t) { batched(t, t.linear(1 << 20), 4); });

  all.add("matrix times vector", [](const trial& t) {
    const auto n = t.squared(8192);
    const auto a = centred(1, n, n);
    const auto x = centred(2, n);
    t.time([&](const auto& a, const auto& x) -> vector<float> { return matmul(a, x); }, a, x);
  });
  all.add("normal equations times vector", [](const trial& t) {
    const auto a = centred(1, t.squared(16384), t.squared(4096));
    const auto x = centred(2, a.cols());
    t.time([&](const auto& a,
               const auto& x) -> vector<float> { return matmul(transpose(a), matmul(a, x)); },
           a, x);
  });
}
