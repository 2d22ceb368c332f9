// Jacobi's iteration: a loop that decides on the device when to stop.
#pragma once

#include "sinew/sinew.hpp"

namespace tour {

using namespace sinew;

/// Lets the heat in a plate settle, until no point changes by more than `tolerance`. The plate's
/// edges are held at 0. Gives the number of sweeps.
inline scalar<std::int64_t> jacobi(matrix<float>& heat, const matrix<float>& source,
                                   float tolerance) {
  return loop(100'000, [&] {
    const auto around =
        shift<0>(heat, 1) + shift<0>(heat, -1) + shift<1>(heat, 1) + shift<1>(heat, -1);
    const auto next = (around + source) / 4;
    const auto change = max(abs(next - heat));
    heat = next;
    return change > tolerance;
  });
}

inline std::string show_jacobi() {
  matrix<float> heat(24, 24), candle(24, 24);
  candle[12][12] = 100;
  const auto sweeps = jacobi(heat, candle, 1e-4F);
  return fmt::format("After {} sweeps a plate is at {:.1f} over a candle, and {:.2f} in a corner.",
                     sweeps, heat[12][12], heat[0][0]);
}

}  // namespace tour
