// A simulation's parameter, fitted by the gradient through all of its steps.
#pragma once

#include "sinew/sinew.hpp"

namespace tour {

using namespace sinew;

/// The angles of pendulums of stiffness `k`, one second after they are let go at `start`.
inline vector<float> swing(const vector<float>& start, const vector<float>& k) {
  constexpr float dt = 0.001F;
  vector<float> angle = start, speed = zeros_like(start);
  loop(1000, [&] {
    speed -= dt * k * sin(angle);
    angle += dt * speed;
  });
  return angle;
}

/// Improves a guess at each pendulum's `stiffness`, from where it was `seen` after that second.
inline vector<float> fit_stiffness(vector<float> stiffness, const vector<float>& start,
                                   const vector<float>& seen, std::int64_t steps) {
  constexpr float rate = 2;
  const auto miss = [&](const auto& k) { return sum(square(swing(start, k) - seen)); };
  loop(steps, [&] { stiffness -= rate * grad(miss, stiffness); });
  return stiffness;
}

inline std::string show_pendulums() {
  const vector<float> truth{1.5F, 2, 3, 4.5F}, start{0.6F, 1.2F, 0.8F, 1};
  return fmt::format("Through 1,000 steps of simulation, the stiffnesses {} are fitted as {:.3f}.",
                     truth, fit_stiffness(ones(4), start, swing(start, truth), 200));
}

}  // namespace tour
