// Eigenvalues and singular values, with their vectors, and the pseudo-inverse.
#pragma once

#include "sinew/linalg/jacobi.hpp"
#include "sinew/linalg/qr.hpp"

namespace sinew::linalg::detail {

/// For each matrix, a number to divide it by. That of zeros is 1.
inline auto scale_from(const auto& size) { return all_over(where(size == 0, 1, size)); }

/// The order that sorts each row of `keys`. A few are ranked by counting, which fuses.
template <class Real>
matrix<int> ascending(const matrix<Real>& keys) {
  if (keys.cols() > max_fixed_order || keys.empty()) return argsort<1>(keys);
  const auto i = iota<int>(keys.cols());
  const auto ranks =
      count<2>(across(keys) < down(keys) || (across(keys) == down(keys) && i < i.as_column()));
  return argmax<2>(across(ranks) == i.as_column());
}

/// `x - x^H`, over the gaps between `values`. Equal values leave their vectors free, and give 0.
template <class T>
batch<T> over_gaps(const batch<T>& x, const auto& values) {
  return ratio_or_zero(x - adjoint(x), across(values) - down(values));
}

template <class T>
auto on_diagonal(const auto& vectors) {
  return where(eye<bool>(vectors.cols()), across(vectors), T(0));
}

/// The eigenvectors, above a row of eigenvalues.
template <class T>
batch<T> vectors_above_values(const batch<T>& a) {
  const std::int64_t n = width_of(a);
  const auto forward = [](const batch<T>& lower) -> batch<T> {
    const auto whole = from_lower(lower);
    const batch<part_t<T>> scale = scale_from(norm<1, 2>(whole));
    batch<T> m = whole / scale;
    const batch<T> v = diagonalise(m);
    const matrix<part_t<T>> values = real(diagonal(m));
    const auto both = concatenate<1>(v, across(values) * scale);
    return unless_failed(take_along<2>(both, across(ascending(values))), are_finite(scale));
  };
  const auto backward = [&](const auto& /*a*/, const batch<T>& y, const batch<T>& g) {
    const batch<T> v = slice<1>(y, 0, n), turns = matmul(adjoint(v), slice<1>(g, 0, n));
    const auto middle =
        on_diagonal<T>(real(take<1>(g, n))) + over_gaps(turns, real(take<1>(y, n))) / 2;
    return matmul(v, matmul(middle, adjoint(v)));
  };
  return differentiable<T>(forward, backward, a);
}

/// A singular value decomposition in one array: U, then a row of values, then V.
template <class T>
struct packed_svd {
  batch<T> all;

  [[nodiscard]] std::int64_t rows() const { return height_of(all) - width_of(all) - 1; }
  [[nodiscard]] lazy_batch<T> u() const { return slice<1>(all, 0, rows()); }
  [[nodiscard]] expr<part_t<T>, 2> s() const { return real(take<1>(all, rows())); }
  [[nodiscard]] lazy_batch<T> v() const { return slice<1>(all, rows() + 1, height_of(all)); }
};

/// `a` is at least as tall as it is wide. U comes from a QR factorisation of the orthogonal
/// columns, so it is orthonormal even where they vanish.
template <class T>
batch<T> singular_parts(const batch<T>& a) {  // NOLINT(misc-no-recursion)
  const std::int64_t m = height_of(a), n = width_of(a);
  if (m > n) {
    const batch<T> qr = householder(a), small = singular_parts<T>(slice<1>(qr, m, m + n));
    return concatenate<1>(matmul(slice<1>(qr, 0, m), slice<1>(small, 0, n)),
                          slice<1>(small, n, 2 * n + 1));
  }
  const batch<part_t<T>> scale = scale_from(norm<1, 2>(a));
  batch<T> columns = a / scale;
  const batch<T> v = orthogonalise(columns);
  const matrix<part_t<T>> sizes = norm<1>(columns);
  const auto order = across(ascending<part_t<T>>(-sizes));
  const batch<T> qr = householder<T>(take_along<2>(columns, order));
  const auto u = slice<1>(qr, 0, n) * across(phase_of(diagonal(slice<1>(qr, n, 2 * n))));
  const auto rest = take_along<2>(concatenate<1>(across(sizes) * scale, v), order);
  return unless_failed(concatenate<1>(u, rest), are_finite(scale));
}

template <class T>
packed_svd<T> svd_of_tall(const batch<T>& a) {
  const auto backward = [](const auto& /*a*/, const batch<T>& all, const batch<T>& cotangent) {
    const packed_svd<T> y{all}, g{cotangent};
    const batch<T> left = matmul(adjoint(y.u()), g.u()), right = matmul(adjoint(y.v()), g.v());
    const auto s = y.s();
    const auto phases = ratio_or_zero(diagonal(left) - real(diagonal(left)), s);
    const auto middle = over_gaps(left, square(s)) * across(s) +
                        down(s) * over_gaps(right, square(s)) + on_diagonal<T>(g.s() + phases);
    const auto outside = ratio_or_zero(g.u() - matmul(y.u(), left), across(s));
    return matmul(matmul(y.u(), middle) + where(y.rows() > width_of(all), outside, 0),
                  adjoint(y.v()));
  };
  return {differentiable<T>(singular_parts<T>, backward, a)};
}

/// The pseudo-inverse as two factors. Singular values that rounding could have made count as 0.
template <class T>
std::pair<batch<T>, batch<T>> inverse_factors(const lazy_batch<T>& a) {
  const bool is_tall = height_of(a) >= width_of(a);
  const packed_svd<T> parts{singular_parts<T>(is_tall ? a : adjoint(a))};
  const auto s = across(parts.s());
  const auto noise = epsilon<T> * static_cast<part_t<T>>(parts.rows()) * slice<2>(s, 0, 1);
  return {where(s <= noise, 0, (is_tall ? parts.v() : parts.u()) / s),
          adjoint(is_tall ? parts.u() : parts.v())};
}

/// The gradient in `a` of a function of its pseudo-inverse `p`, at a constant rank.
template <class T>
batch<T> through_pseudo_inverse(const batch<T>& a, const batch<T>& p, const batch<T>& g) {
  const batch<T> left = matmul(adjoint(g), matmul(p, adjoint(p)));
  const batch<T> right = matmul(adjoint(p), batch<T>(matmul(p, adjoint(g))));
  const batch<T> inner = matmul(g, adjoint(p));
  return left - matmul(a, batch<T>(matmul(p, left))) + right -
         matmul(right, batch<T>(matmul(p, a))) - matmul(adjoint(p), inner);
}

template <class T>
batch<T> pseudo_inverse(const batch<T>& a) {
  const auto forward = [](const batch<T>& m) -> batch<T> {
    const auto [left, right] = inverse_factors<T>(m);
    return matmul(left, right);
  };
  return differentiable<T>(forward, through_pseudo_inverse<T>, a);
}

template <class T>
batch<T> least_squares(const batch<T>& a, const batch<T>& b) {
  // Their product would lose the digits of a small residual.
  const auto forward = [](const batch<T>& m, const batch<T>& y) -> batch<T> {
    const auto [left, right] = inverse_factors<T>(m);
    return matmul(left, batch<T>(matmul(right, y)));
  };
  const auto backward = [](const batch<T>& m, const batch<T>& y, const auto& /*x*/,
                           const batch<T>& g) {
    const batch<T> p = pseudo_inverse(m);
    return std::tuple(through_pseudo_inverse<T>(m, p, matmul(g, adjoint(y))),
                      matmul(adjoint(p), g));
  };
  return differentiable<T>(forward, backward, a, b);
}

}  // namespace sinew::linalg::detail
