// Normalisations, statistics of rows, and losses.
#include "everyday.hpp"

void bench::everyday::add_normalisations(suite& all) {
  all.add("softmax, rows of 16", [](const trial& t) {
    const auto x = centred(1, t.linear(1 << 22), 16);
    t.time(
        [&](const auto& x) -> matrix<float> {
          const auto weights = exp(x - max<1>(x).as_column());
          return weights / sum<1>(weights).as_column();
        },
        x);
  });
  all.add("log-softmax, long rows", [](const trial& t) {
    const auto x = centred(1, t.linear(1024), 50257);
    t.time([&](const auto& x) -> matrix<float> { return x - logsumexp<1>(x).as_column(); }, x);
  });
  all.add("layer norm", [](const trial& t) {
    const auto x = unit(1, t.linear(65536), 768);
    const auto gain = unit(2, 768), bias = centred(3, 768);
    t.time(
        [&](const auto& x, const auto& gain, const auto& bias) -> matrix<float> {
          return (x - mean<1>(x).as_column()) * rsqrt(variance<1>(x) + 1e-5).as_column() * gain +
                 bias;
        },
        x, gain, bias);
  });
  all.add("RMS norm", [](const trial& t) {
    const auto x = centred(1, t.linear(16384), 4096);
    const auto gain = unit(2, 4096);
    t.time(
        [&](const auto& x, const auto& gain) -> matrix<float> {
          return x * rsqrt(mean<1>(square(x)) + 1e-5).as_column() * gain;
        },
        x, gain);
  });
  all.add("batch norm", [](const trial& t) {
    const auto x = unit(1, t.linear(128), 128, 56, 56);
    t.time(
        [&](const auto& x) -> ndarray<float, 4> {
          const auto centre = reshape(mean<0, 2, 3>(x), 128, 1, 1);
          return (x - centre) * reshape(rsqrt(variance<0, 2, 3>(x) + 1e-5), 128, 1, 1);
        },
        x);
  });
  all.add("standardise columns", [](const trial& t) {
    const auto x = unit(1, t.linear(1 << 20), 50);
    t.time([&](const auto& x) -> matrix<float> { return (x - mean<0>(x)) / sqrt(variance<0>(x)); },
           x);
  });
  all.add("rows over their norm", [](const trial& t) {
    const auto x = centred(1, t.linear(1 << 19), 128);
    t.time([&](const auto& x) -> matrix<float> { return x / norm<1>(x).as_column(); }, x);
  });
  all.add("norm of rows of 3", [](const trial& t) {
    const auto x = centred(1, t.linear(1 << 24), 3);
    t.time([&](const auto& x) -> vector<float> { return norm<1>(x); }, x);
  });
  all.add("mean of rows", [](const trial& t) {
    const auto x = centred(1, t.linear(1 << 19), 200);
    t.time([&](const auto& x) -> vector<float> { return mean<1>(x); }, x);
  });
  all.add("distance between rows", [](const trial& t) {
    const auto a = centred(1, t.linear(1 << 20), 48), b = centred(2, a.rows(), 48);
    t.time([&](const auto& a, const auto& b) -> vector<float> { return distance<1>(a, b); }, a, b);
  });

  all.add("cross-entropy of each row", [](const trial& t) {
    const auto logits = centred(1, t.linear(65536), 1000);
    const auto labels = below(1000, 2, logits.rows(), 1);
    t.time(
        [&](const auto& logits) -> matrix<float> {
          return logsumexp<1>(logits).as_column() - take_along<1>(logits, labels);
        },
        logits);
  });
  all.add("binary cross-entropy", [](const trial& t) {
    const auto z = centred(1, t.linear(1 << 26)), y = unit(2, z.size());
    t.time(
        [&](const auto& z, const auto& y) -> scalar<float> {
          return mean(maximum(z, 0) - z * y + log1p(exp(-abs(z))));
        },
        z, y);
  });
  all.add("cosine loss of each row", [](const trial& t) {
    const auto a = centred(1, t.linear(1 << 17), 384), b = centred(2, a.rows(), 384);
    t.time(
        [&](const auto& a, const auto& b) -> vector<float> {
          return 1 - dot<1>(a, b) / (norm<1>(a) * norm<1>(b));
        },
        a, b);
  });
}
