// Conjugate gradients: each step has three reductions, and each waits for the one before.
#pragma once

#include "sinew/sinew.hpp"

namespace tour {

using namespace sinew;

/// Solves a x = b for a symmetric, positive definite `a`, and a `b` that is not 0.
inline vector<float> conjugate_gradients(const matrix<float>& a, const vector<float>& b,
                                         float tolerance) {
  vector<float> x(b.size());
  vector<float> residual = b, direction = b;
  loop(b.size(), [&] {
    const vector<float> turned = dot<1>(a, direction);
    const auto before = dot(residual, residual);
    const auto stride = before / dot(direction, turned);
    x += stride * direction;
    residual -= stride * turned;
    const auto after = dot(residual, residual);
    direction = residual + after / before * direction;
    return sqrt(after) > tolerance;
  });
  return x;
}

inline std::string show_conjugate_gradients() {
  const auto i = iota<float>(64);
  const matrix<float> a = exp(-abs(i.as_column() - i) / 4);
  const vector<float> b = sin(i / 5);
  const vector<float> x = conjugate_gradients(a, b, 1e-5F);
  return fmt::format("64 equations are solved to within {:.1e}.", max(abs(dot<1>(a, x) - b)));
}

}  // namespace tour
