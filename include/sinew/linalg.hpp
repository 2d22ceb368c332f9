// Linear algebra over the last two axes, with any batch axes before them. See docs/linalg.md.
#pragma once

#include "sinew/linalg/arguments.hpp"
#include "sinew/linalg/cholesky.hpp"
#include "sinew/linalg/lu.hpp"
#include "sinew/linalg/spectra.hpp"
#include "sinew/sinew.hpp"

namespace sinew::linalg {

enum class triangle : std::uint8_t { lower, upper };

/// The lower triangle L with L L^H = `a`. Only the lower triangle of `a` is read.
template <expression A>
auto cholesky(const A& a) {
  detail::require_square("cholesky", a);
  return sinew::detail::lazily(
      [&] { return detail::batched_like(a, detail::cholesky_factor(detail::as_batch(a))); });
}

/// The x with `a` x = `b`.
template <expression A, expression B>
auto solve(const A& a, const B& b) {
  detail::require_square("solve", a);
  return detail::solved("solve", a, b, detail::solution<detail::work_t<A, B>>);
}

/// The same for one triangle of `a`. The other is not read.
template <expression A, expression B>
auto solve_triangular(const A& a, const B& b, triangle half = triangle::lower) {
  detail::require_square("solve_triangular", a);
  return detail::solved("solve_triangular", a, b, [&](const auto& m, const auto& y) {
    return detail::triangular_solution(m, y, half == triangle::lower);
  });
}

template <expression A>
auto inv(const A& a) {
  detail::require_square("inv", a);
  return sinew::detail::lazily(
      [&] { return detail::batched_like(a, detail::inverse(detail::as_batch(a))); });
}

template <expression A>
auto det(const A& a) {
  detail::require_square("det", a);
  return sinew::detail::lazily([&] {
    const auto all = detail::determinant(detail::as_batch(a));
    return detail::batched_like(a, all(range(), 0, 0));
  });
}

/// The determinant is `sign * exp(logabsdet)`. That of a singular matrix has the sign 0.
template <class Sign, class Logarithm>
struct slogdet_result {
  Sign sign;
  Logarithm logabsdet;
};

template <expression A>
auto slogdet(const A& a) {
  detail::require_square("slogdet", a);
  return sinew::detail::together([&] {
    const auto both = detail::signed_logarithm(detail::as_batch(a));
    const auto sign = detail::batched_like(a, both(range(), 0, 0));
    const auto size = detail::batched_like(a, real(both(range(), 0, 1)));
    return slogdet_result<std::decay_t<decltype(sign)>, std::decay_t<decltype(size)>>{sign, size};
  });
}

/// `q` has orthonormal columns, as many as the shorter side, and `r` is an upper triangle.
template <class Matrices>
struct qr_result {
  Matrices q, r;
};

template <expression A>
auto qr(const A& a) {
  using T = detail::work_t<A>;
  return sinew::detail::together([&] {
    const detail::batch<T> all = detail::as_batch(a);
    const std::int64_t m = detail::height_of(all), n = detail::width_of(all), k = std::min(m, n);
    const auto both = detail::q_above_r<T>(slice<2>(all, 0, k));
    const auto q = slice<1>(both, 0, m);
    const auto r =
        concatenate<2>(slice<1>(both, m, m + k), matmul(detail::adjoint(q), slice<2>(all, k, n)));
    return qr_result<ndarray<T, A::rank>>{detail::batched_like(a, q), detail::batched_like(a, r)};
  });
}

/// The shortest x that minimises the norm of `a` x - `b`.
template <expression A, expression B>
auto lstsq(const A& a, const B& b) {
  return detail::solved("lstsq", a, b, detail::least_squares<detail::work_t<A, B>>);
}

/// The pseudo-inverse.
template <expression A>
auto pinv(const A& a) {
  return sinew::detail::lazily(
      [&] { return detail::batched_like(a, detail::pseudo_inverse(detail::as_batch(a))); });
}

/// The `values` ascend, and each has a column of `vectors`.
template <class Values, class Vectors>
struct eigh_result {
  Values values;
  Vectors vectors;
};

/// The eigenvalues and eigenvectors of a Hermitian matrix, of which only the lower triangle is
/// read.
template <expression A>
auto eigh(const A& a) {
  using T = detail::work_t<A>;
  detail::require_square("eigh", a);
  return sinew::detail::together([&] {
    const std::int64_t n = a.shape().back();
    const auto both = detail::vectors_above_values(detail::as_batch(a));
    return eigh_result<ndarray<detail::part_t<T>, A::rank - 1>, ndarray<T, A::rank>>{
        detail::batched_like(a, real(take<1>(both, n))),
        detail::batched_like(a, slice<1>(both, 0, n))};
  });
}

/// The matrix is `u diag(s) vh`. The values `s` descend, and are as many as the shorter side.
template <class Values, class Vectors>
struct svd_result {
  Vectors u;
  Values s;
  Vectors vh;
};

template <expression A>
auto svd(const A& a) {
  using T = detail::work_t<A>;
  return sinew::detail::together([&] {
    const detail::lazy_batch<T> all = detail::as_batch(a);
    const bool is_tall = detail::height_of(all) >= detail::width_of(all);
    const auto parts = detail::svd_of_tall<T>(is_tall ? all : detail::adjoint(all));
    return svd_result<ndarray<detail::part_t<T>, A::rank - 1>, ndarray<T, A::rank>>{
        detail::batched_like(a, is_tall ? parts.u() : parts.v()),
        detail::batched_like(a, parts.s()),
        detail::batched_like(a, detail::adjoint(is_tall ? parts.v() : parts.u()))};
  });
}

}  // namespace sinew::linalg
