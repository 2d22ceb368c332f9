// Activations, other elementwise work, and changes of layout.
#include "everyday.hpp"

void bench::everyday::add_maps(suite& all) {
  all.add("GELU", [](const trial& t) {
    const auto x = centred(1, t.linear(1 << 26));
    t.time([&](const auto& x) -> vector<float> { return 0.5 * x * (1 + erf(x * std::sqrt(0.5))); },
           x);
  });
  all.add("SwiGLU", [](const trial& t) {
    const auto x = centred(1, t.linear(16384), 4096);
    t.time(
        [&](const auto& x) -> matrix<float> {
          const auto gate = slice<1>(x, 0, 2048);
          return gate / (1 + exp(-gate)) * slice<1>(x, 2048, 4096);
        },
        x);
  });
  all.add("map of sin", [](const trial& t) {
    const vector<float> x = 16 * centred(1, t.linear(1 << 26));
    t.time([&](const auto& x) -> vector<float> { return sin(x); }, x);
  });
  all.add("map of log", [](const trial& t) {
    const vector<float> x = unit(1, t.linear(1 << 26)) + 0.5;
    t.time([&](const auto& x) -> vector<float> { return log(x); }, x);
  });
  all.add("map of pow", [](const trial& t) {
    const auto x = unit(1, t.linear(1 << 26));
    t.time([&](const auto& x) -> vector<float> { return pow(x, 2.2); }, x);
  });
  all.add("stack of four formulas", [](const trial& t) {
    const auto x = unit(1, t.linear(1 << 24));
    t.time(
        [&](const auto& x) -> matrix<float> { return stack<0>(sin(x), cos(x), tanh(x), log1p(x)); },
        x);
  });
  all.add("blend of bytes", [](const trial& t) {
    const auto a = below<std::uint8_t>(256, 1, t.linear(1 << 27)),
               b = below<std::uint8_t>(256, 2, a.size());
    t.time([&]() -> vector<std::uint8_t> { return (3 * a + b) >> 2; });
  });
  all.add("RGB bytes to grey", [](const trial& t) {
    const auto pixels = below<std::uint8_t>(256, 1, t.linear(1 << 25), 3);
    const vector<float> weights{0.299F, 0.587F, 0.114F};
    t.time([&](const auto& weights) -> vector<float> { return dot<1>(pixels, weights); }, weights);
  });
  all.add("transpose", [](const trial& t) {
    const auto x = centred(1, t.squared(8192), t.squared(8192));
    t.time([&](const auto& x) -> matrix<float> { return transpose(x); }, x);
  });
  all.add("channels first to last", [](const trial& t) {
    const auto x = centred(1, t.linear(256), 64, 56, 56);
    t.time([&](const auto& x) -> ndarray<float, 4> { return permute<0, 2, 3, 1>(x); }, x);
  });
}
