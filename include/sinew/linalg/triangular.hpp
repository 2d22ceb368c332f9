// Triangular systems, by substitution.
#pragma once

#include "sinew/linalg/batches.hpp"

namespace sinew::linalg::detail {

/// Solves `l x = b` for a lower triangle that fits a panel. The right sides are the rows of `x`, so
/// that each can run the loop alone.
template <class T>
batch<T> substitute(const lazy_batch<T>& l, const lazy_batch<T>& b) {
  const batch<T> columns = permute<0, 2, 1>(l);
  batch<T> x = permute<0, 2, 1>(b);
  const auto i = iota(height_of(l));
  loop(height_of(l), [&](auto t) {
    const auto column = across(take<1>(columns, t));
    const auto known = down(materialize(take<2>(x, t) / take<2>(column, t)));
    x = where(i > t, x - column * known, where(i == t, known, x));
  });
  return permute<0, 2, 1>(x);
}

/// Solves `l x = b`. Only the lower triangles of `l` are read.
template <class T>
batch<T> solve_lower(const lazy_batch<T>& l, const lazy_batch<T>& b) {
  const std::int64_t n = height_of(l);
  if (b.empty()) return b;
  if (n <= panel_width) return substitute<T>(l, b);
  batch<T> x = b;
  const auto all = range();
  for (std::int64_t k = 0; k < n; k += panel_width) {
    const auto own = range(k, k + panel_width), rest = range(k + panel_width, {});
    const batch<T> known = substitute<T>(l(all, own, own), x(all, own));
    x(all, own) = known;
    x(all, rest) -= matmul(l(all, rest, own), known);
  }
  return x;
}

/// An upper triangle is a lower one from its far end.
template <class T>
batch<T> solve_upper(const lazy_batch<T>& u, const lazy_batch<T>& b) {
  return flip<1>(solve_lower<T>(flip<1>(flip<2>(u)), flip<1>(b)));
}

template <class T>
batch<T> triangular_solution(const batch<T>& a, const batch<T>& b, bool is_lower) {
  const auto own_half = [&](const auto& m) -> lazy_batch<T> {
    return is_lower ? lazy_batch<T>(tril(m)) : lazy_batch<T>(triu(m));
  };
  const auto forward = [&](const batch<T>& m, const batch<T>& y) -> batch<T> {
    return unless_failed(is_lower ? solve_lower<T>(m, y) : solve_upper<T>(m, y),
                         all<1>(diagonal(m) != 0) && are_finite(own_half(m)));
  };
  const auto backward = [&](const auto& m, const auto& /*b*/, const auto& x, const auto& g) {
    const batch<T> by_b = is_lower ? solve_upper<T>(adjoint(m), g) : solve_lower<T>(adjoint(m), g);
    return std::tuple(own_half(-matmul(by_b, adjoint(x))), by_b);
  };
  return differentiable<T>(forward, backward, a, b);
}

}  // namespace sinew::linalg::detail
