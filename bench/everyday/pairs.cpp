// Formulas over all pairs of rows.
#include "everyday.hpp"

void bench::everyday::add_pairs(suite& all) {
  all.add("distance matrix", [](const trial& t) {
    const auto a = centred(1, t.squared(4096), 32), b = centred(2, t.squared(8192), 32);
    t.time([&](const auto& a,
               const auto& b) -> matrix<float> { return distance<2>(expand_dims<1>(a), b); },
           a, b);
  });
  all.add("mean distance over pairs", [](const trial& t) {
    const auto a = centred(1, t.squared(16384), 3), b = centred(2, t.squared(16384), 3);
    t.time(
        [&](const auto& a, const auto& b) -> vector<float> {
          return mean<1>(distance<2>(expand_dims<1>(a), b));
        },
        a, b);
  });
  all.add("least norm over pairs", [](const trial& t) {
    const auto points = centred(1, t.linear(1 << 18), 16), centres = centred(2, 256, 16);
    t.time(
        [&](const auto& points, const auto& centres) -> vector<float> {
          return min<1>(norm<2>(expand_dims<1>(points) - centres));
        },
        points, centres);
  });
  all.add("3,000 nearest", [](const trial& t) {
    const auto queries = centred(1, t.linear(512), 8), samples = centred(2, 65536, 8);
    t.time(
        [&](const auto& queries, const auto& samples) -> matrix<float> {
          return smallest<1>(sqdist(queries, samples), 3000).values;
        },
        queries, samples);
  });
}
