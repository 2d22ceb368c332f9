// Sinkhorn flow: one cloud of points moves onto another, down the gradient of a transport cost.
#pragma once

#include <cmath>

#include "sinew/sinew.hpp"

namespace tour {

using namespace sinew;

/// For each point of `x`, a soft minimum over the points of `y` of |x - y|^2 / 2 - `potential`.
inline auto softmin(const matrix<float>& x, const matrix<float>& y, const vector<float>& potential,
                    float blur) {
  return -blur * (logsumexp<1>((potential - sqdist(x, y) / 2) / blur) - std::log(y.rows()));
}

/// Moves the points `x` down the Sinkhorn divergence OT(x, y) - OT(x, x) / 2 - OT(y, y) / 2. Its
/// second term keeps `blur` from shrinking the cloud.
inline matrix<float> sinkhorn_flow(matrix<float> x, const matrix<float>& y, float blur,
                                   std::int64_t steps) {
  constexpr float rate = 0.5F;
  vector<float> of_x(x.rows()), of_y(y.rows()), of_self(x.rows());
  loop(steps, [&] {
    // The potentials start from those of the last step, so a few rounds are enough.
    loop(10, [&] {
      of_x = softmin(x, y, of_y, blur);
      of_y = softmin(y, x, of_x, blur);
      of_self = (of_self + softmin(x, x, of_self, blur)) / 2;
    });
    // The potentials are optimal, so the gradient need not pass through their loop.
    const auto divergence = [&](const auto& moved) {
      return sum(softmin(moved, y, of_y, blur) - softmin(moved, x, of_self, blur));
    };
    x -= rate * grad(divergence, x);
  });
  return x;
}

inline std::string show_sinkhorn() {
  const auto angle = linspace(0, 6.25, 200);
  const matrix<float> ring = stack<1>(3 + cos(angle), sin(angle)), blob = 0.3 * normal(1, 150, 2);
  const auto gap = [&](const matrix<float>& x) { return mean(sqrt(min<1>(sqdist(ring, x)))); };
  return fmt::format("A ring's points lie {:.3f} from a cloud, and after 40 steps of flow {:.3f}.",
                     gap(blob), gap(sinkhorn_flow(blob, ring, 0.01F, 40)));
}

}  // namespace tour
