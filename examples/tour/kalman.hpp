// A Kalman filter: a long chain of tiny matrix products, none of them worth a launch.
#pragma once

#include "sinew/linalg.hpp"

namespace tour {

using namespace sinew;

/// A state that becomes `motion` times itself at each step, and is read through `sensors`. The
/// noises are covariances.
struct linear_system {
  matrix<float> motion, motion_noise, sensors, sensor_noise;
};

/// The best estimate of the state after each row of `readings`, from a first guess of 0 with
/// `covariance`.
inline matrix<float> kalman(const linear_system& system, matrix<float> covariance,
                            const matrix<float>& readings) {
  const matrix<float>&f = system.motion, &h = system.sensors;
  vector<float> state(f.rows());
  matrix<float> estimates(readings.rows(), f.rows());
  loop(readings.rows(), [&](auto t) {
    state = matmul(f, state);
    covariance = einsum<"ij,jk,lk->il">(f, covariance, f) + system.motion_noise;

    const matrix<float> shared = matmul(h, covariance);
    const matrix<float> gain =
        transpose(linalg::solve(matmul(shared, transpose(h)) + system.sensor_noise, shared));
    state += matmul(gain, readings[t] - matmul(h, state));
    covariance -= matmul(gain, shared);
    estimates[t] = state;
  });
  return estimates;
}

inline std::string show_kalman() {
  // The state is a position and a speed. Two sensors read the position.
  const linear_system cart{.motion = {{1, 1}, {0, 1}},
                           .motion_noise = {{0, 0}, {0, 1e-6F}},
                           .sensors = {{1, 0}, {1, 0}},
                           .sensor_noise = 25 * eye(2)};
  const matrix<float> readings = 0.3 * iota<float>(1000).as_column() + 5 * normal(1, 1000, 2);
  const matrix<float> estimates = kalman(cart, 100 * eye(2), readings);
  return fmt::format("From 1,000 pairs of noisy positions, a speed of 0.3 is estimated as {:.3f}.",
                     estimates[999][1]);
}

}  // namespace tour
