// A mixture of Gaussians with full covariances, fitted by expectation and maximisation.
#pragma once

#include "sinew/linalg.hpp"

namespace tour {

using namespace sinew;

struct mixture {
  vector<float> weights;
  matrix<float> means;
  ndarray<float, 3> covariances;
};

/// Improves `m` for the rows of `x`.
inline mixture fit_mixture(mixture m, const matrix<float>& x, std::int64_t steps) {
  const auto offsets = [&] { return transpose(x) - m.means.as_column(); };
  loop(steps, [&] {
    const ndarray<float, 3> l = linalg::cholesky(m.covariances);
    const auto distances = sum<1>(square(linalg::solve_triangular(l, offsets())));
    const auto heights = log(m.weights) - sum<1>(log(diagonal(l)));
    const matrix<float> shares = softmax<0>(heights.as_column() - distances / 2);

    const matrix<float> pulls = shares / sum<1>(shares, keepdims);
    m.weights = mean<1>(shares);
    m.means = matmul(pulls, x);
    m.covariances = einsum<"kn,kin,kjn->kij">(pulls, offsets(), offsets()) + 1e-6 * eye(x.cols());
  });
  return m;
}

inline std::string show_gaussian_mixture() {
  // A slanted cloud of 1,500 points crosses a round one of 500.
  const matrix<float> x = concatenate(
      matmul(normal(1, 1500, 2), matrix<float>{{2, 2}, {0.3F, -0.3F}}), normal(2, 500, 2) + 3);
  const mixture guess{{0.5F, 0.5F}, {{-1, -1}, {4, 4}}, broadcast_to(eye(2), 2, 2, 2)};
  const mixture found = fit_mixture(guess, x, 100);
  return fmt::format("Clouds of the weights [0.75, 0.25] overlap. They are fitted as {:.2f}.",
                     found.weights);
}

}  // namespace tour
