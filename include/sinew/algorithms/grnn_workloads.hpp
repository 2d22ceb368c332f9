// Two regression problems on which the GRNN's errors have been published. docs/grnn.md defines
// them. The same seed gives the same rows.
#pragma once

#include <fmt/core.h>

#include <cmath>
#include <cstdint>

#include "sinew/sinew.hpp"

namespace sinew::workloads {

/// A case a row, in both.
struct cases {
  matrix<float> inputs;
  matrix<float> targets;
};

/// The GRNN's published scales.
inline constexpr double mandelbrot_scale = 0.01;
inline constexpr double heat_scale = 0.2;

/// A rectangle of the complex plane.
struct region {
  double least_re = -1.625, most_re = -0.75;
  double least_im = -0.4375, most_im = 0.4375;
};

/// For each row (re, im) of `points`, ln(the steps of z -> z^2 + c until |z| > 2) / ln(1001).
inline cases mandelbrot_at(const matrix<float>& points) {
  constexpr int most_steps = 1000;
  const vector<float> re = take<1>(points, 0), im = take<1>(points, 1);
  vector<float> x(points.rows()), y(points.rows()), steps(points.rows());
  loop(most_steps, [&] {
    // Once past 2, |z| grows until it is infinite or NaN, and is never counted again.
    steps += square(x) + square(y) <= 4;
    const auto next_x = square(x) - square(y) + re;
    y = 2 * x * y + im;
    x = next_x;
  });
  return {points, (log(steps) / std::log(most_steps + 1)).as_column()};
}

/// `side` x `side` points that include the region's edges, row by row from its least corner.
inline cases mandelbrot_grid(std::int64_t side, const region& r = {}) {
  const auto point = iota(side * side);
  return mandelbrot_at(stack<1>(linspace(r.least_re, r.most_re, side)[point % side],
                                linspace(r.least_im, r.most_im, side)[point / side]));
}

/// `n` uniformly random points of the region.
inline cases mandelbrot_draws(std::int64_t n, std::uint64_t seed, const region& r = {}) {
  const auto draws = [&](int stream, double least, double most) {
    return least + (most - least) * uniform<float>(seed_of(seed, stream), n);
  };
  return mandelbrot_at(stack<1>(draws(0, r.least_re, r.most_re), draws(1, r.least_im, r.most_im)));
}

/// Each row of `rods` a time of 0.1 later, by Crank and Nicolson's method. A rod is 1 long, its
/// first point is held, and its far end is insulated.
inline matrix<float> diffused(const matrix<float>& rods) {
  if (rods.cols() < 2)
    throw shape_error(fmt::format("heat: a rod has at least 2 points, not {}.", rods.cols()));
  const std::int64_t gaps = rods.cols() - 1;
  const std::int64_t steps = (2 * gaps * gaps + 4) / 5;  // The fewest with k / h^2 <= 1/4.
  const double ratio = 0.1 * static_cast<double>(gaps * gaps) / static_cast<double>(steps);
  // With that ratio, each round of the implicit solve at least halves its error.
  constexpr int rounds = 24;

  matrix<float> u = rods;
  loop(steps, [&] {
    matrix<float> next = u;
    loop(rounds, [&] {
      const auto both = u + next;
      const auto curvature =
          (shift<1>(both, 1, border::clamp) - both) + (shift<1>(both, -1, border::clamp) - both);
      next = u + where(iota(rods.cols()) > 0, ratio / 2 * curvature, 0);
    });
    u = next;
  });
  return u;
}

/// `n` rods of `points` temperatures, which start uniformly and take uniform steps within 1/4,
/// clamped to [0, 1]. The targets are the rods once `diffused`.
inline cases heat(std::int64_t n, std::uint64_t seed, std::int64_t points = 4) {
  matrix<float> rods(n, points);
  vector<float> level = uniform<float>(seed, n);
  loop(points, [&](auto j) {
    take<1>(rods, j) = level;
    level = clamp(level + (uniform<float>(seed_of(seed, j), n) - 0.5) / 2, 0.0, 1.0);
  });
  // Diffusion is linear, so it is enough to diffuse one unit of heat at each point.
  const matrix<float> units = iota(points).as_column() == iota(points);
  return {rods, matmul(rods, diffused(units))};
}

}  // namespace sinew::workloads
