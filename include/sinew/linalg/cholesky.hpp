// Cholesky's factorisation, A = L L^H.
#pragma once

#include "sinew/linalg/triangular.hpp"

namespace sinew::linalg::detail {

/// Each step scales a column, and subtracts its outer product from the columns after it.
template <class T>
batch<T> cholesky_of_panel(batch<T> a) {
  const auto j = iota(width_of(a));
  loop(width_of(a), [&](auto t) {
    const auto root = sqrt(real(a(range(), t, t))).as_column();
    const matrix<T> column = materialize(where(j == t, root, take<2>(a, t) * (1 / root)));
    a = where(j > t, a - down(column) * conj(across(column)), where(j == t, down(column), a));
  });
  return tril(a);
}

template <class T>
batch<T> cholesky_in_blocks(batch<T> a) {
  const std::int64_t n = width_of(a);
  if (n <= panel_width) return cholesky_of_panel(a);
  const auto all = range();
  for (std::int64_t k = 0; k < n; k += panel_width) {
    const auto own = range(k, k + panel_width), rest = range(k + panel_width, {});
    const batch<T> corner = cholesky_of_panel<T>(a(all, own, own));
    const batch<T> beside = solve_lower<T>(corner, adjoint(a(all, rest, own)));
    a(all, own, own) = corner;
    a(all, rest, own) = adjoint(beside);
    a(all, rest, rest) -= matmul(adjoint(beside), beside);
  }
  return tril(a);
}

template <class T>
batch<T> cholesky_factor(const batch<T>& a) {
  const auto forward = [](const batch<T>& m) -> batch<T> {
    const batch<T> l = cholesky_in_blocks<T>(from_lower(m));
    return unless_failed(l, all<1>(real(diagonal(l)) > 0 && isfinite(diagonal(l))));
  };
  const auto backward = [](const auto& /*a*/, const auto& l, const auto& g) {
    const batch<T> middle = matmul(adjoint(l), tril(g)) / 2;
    const batch<T> left = solve_upper<T>(adjoint(l), from_lower(middle));
    return solve_upper<T>(adjoint(l), adjoint(left));
  };
  return differentiable<T>(forward, backward, a);
}

}  // namespace sinew::linalg::detail
