// Loops whose step is a stencil.
#include "everyday.hpp"

void bench::everyday::add_stencils(suite& all) {
  all.add("Jacobi, 100 steps", [](const trial& t) {
    const auto n = t.squared(2800);
    const auto start = centred(1, n, n);
    t.time(
        [&](const auto& start) {
          matrix<float> u = start;
          const auto from = [&](int row, int col) {
            return block<1>(block<0>(u, row, n - 2), col, n - 2);
          };
          loop(100,
               [&] { from(1, 1) = 0.25 * (from(0, 1) + from(2, 1) + from(1, 0) + from(1, 2)); });
          return u;
        },
        start);
  });
  all.add("heat in 3-D, 20 steps", [](const trial& t) {
    const auto n = t.cubed(256);
    const auto start = centred(1, n, n, n);
    t.time(
        [&](const auto& start) {
          ndarray<float, 3> u = start;
          const auto beside = [&](int by) {
            return shift<0>(u, by, border::wrap) + shift<1>(u, by, border::wrap) +
                   shift<2>(u, by, border::wrap);
          };
          loop(20, [&] { u += 0.125 * (beside(1) + beside(-1) - 6 * u); });
          return u;
        },
        start);
  });
  all.add("wave in 1-D, 500 steps", [](const trial& t) {
    const auto start = centred(1, t.linear(65536));
    t.time(
        [&](const auto& start) {
          vector<float> u = start, speed(u.size());
          loop(500, [&] {
            speed += 0.25 * (shift<0>(u, 1, border::wrap) + shift<0>(u, -1, border::wrap) - 2 * u);
            u += speed;
          });
          return u;
        },
        start);
  });
  all.add("Life in bytes, 50 steps", [](const trial& t) {
    const auto start = below<std::uint8_t>(2, 1, t.squared(4096), t.squared(4096));
    t.time([&] {
      matrix<std::uint8_t> alive = start;
      loop(50, [&] {
        const auto three =
            alive + shift<0>(alive, 1, border::wrap) + shift<0>(alive, -1, border::wrap);
        const auto nine =
            three + shift<1>(three, 1, border::wrap) + shift<1>(three, -1, border::wrap);
        alive = nine == 3 || (nine == 4 && alive == 1);
      });
      return alive;
    });
  });
}
