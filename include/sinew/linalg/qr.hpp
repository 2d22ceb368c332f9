// Householder's factorisation, A = Q R, for matrices that are at least as tall as they are wide.
#pragma once

#include "sinew/linalg/triangular.hpp"

namespace sinew::linalg::detail {

/// A product of reflections, as I - V S V^H.
template <class T>
struct reflections {
  batch<T> v, s;

  [[nodiscard]] lazy_batch<T> times(const lazy_batch<T>& x) const {
    return x - matmul(v, batch<T>(matmul(s, matmul(adjoint(v), x))));
  }
  [[nodiscard]] reflections inverse() const { return {v, adjoint(s)}; }
};

/// Reflects each column of `a` in turn onto the diagonal, with LAPACK's signs. That leaves R in the
/// upper triangle.
template <class T>
reflections<T> triangulate(batch<T>& a) {
  const std::int64_t n = width_of(a);
  const auto i = iota<int>(height_of(a)), j = iota<int>(n);
  matrix<T> strengths(count_of(a), n);
  loop(n, [&](auto t) {
    const auto column = take<2>(a, t);
    const vector<T> head = take<1>(column, t);
    const vector<part_t<T>> tail = norm<1>(where(i > t, column, 0));
    const auto stays = tail == 0 && imag(head) == 0;
    const vector<T> image = where(stays, head, -copysign(hypot(abs(head), tail), real(head)));
    const vector<T> strength = where(stays, 0, (image - head) / image);
    const auto below = ratio_or_zero(column, (head - image).as_column());
    const matrix<T> v = materialize(where(i > t, below, i == t));
    const matrix<T> pull = materialize(conj(strength).as_column() * sum<1>(conj(down(v)) * a));
    const auto finished = materialize(where(i > t, v, where(i == t, image.as_column(), column)));
    a = where(j > t, a - down(v) * across(pull), where(j == t, down(finished), a));
    strengths = where(j == t, strength.as_column(), strengths);
  });
  const batch<T> v = where(i.as_column() > j, a, i.as_column() == j);
  const auto overlaps = where(eye<bool>(n), 1, down(strengths) * matmul(adjoint(v), v));
  return {v, solve_upper<T>(overlaps, where(eye<bool>(n), down(strengths), 0))};
}

/// Q above R.
template <class T>
batch<T> householder(batch<T> a) {
  const std::int64_t n = width_of(a);
  const auto all = range();
  const vector<bool> is_finite = are_finite(a);
  std::vector<reflections<T>> panels;
  for (std::int64_t k = 0; k < n; k += panel_width) {
    const auto own = range(k, k + panel_width), from_own = range(k, {}),
               rest = range(k + panel_width, {});
    batch<T> panel = a(all, from_own, own);
    panels.push_back(triangulate(panel));
    a(all, from_own, own) = panel;
    a(all, from_own, rest) = panels.back().inverse().times(a(all, from_own, rest));
  }
  batch<T> q = broadcast_to(eye<T>(height_of(a), n), a.shape());
  for (; !panels.empty(); panels.pop_back()) {
    const auto from_own = range((std::ssize(panels) - 1) * panel_width, {});
    q(all, from_own, from_own) = panels.back().times(q(all, from_own, from_own));
  }
  return unless_failed(concatenate<1>(q, triu(slice<1>(a, 0, n))), is_finite);
}

template <class T>
batch<T> q_above_r(const batch<T>& a) {
  const std::int64_t m = height_of(a), n = width_of(a);
  const auto backward = [&](const auto& /*a*/, const batch<T>& y, const batch<T>& g) {
    const auto q = slice<1>(y, 0, m), r = slice<1>(y, m, m + n), by_q = slice<1>(g, 0, m);
    const batch<T> middle =
        matmul(r, adjoint(triu(slice<1>(g, m, m + n)))) - matmul(adjoint(by_q), q);
    return adjoint(solve_upper<T>(r, adjoint(by_q + matmul(q, from_lower(middle)))));
  };
  return differentiable<T>(householder<T>, backward, a);
}

}  // namespace sinew::linalg::detail
