// Gaussian elimination with partial pivoting, P A = L U, and what follows from it.
#pragma once

#include "sinew/linalg/triangular.hpp"

namespace sinew::linalg::detail {

template <class T>
struct lu_factors {
  batch<T> packed;    ///< U, and below its diagonal L, whose own diagonal is 1
  matrix<int> order;  ///< for each row, the row of A that it came from
  vector<int> swaps;

  /// Eliminates below the diagonal in the first `steps` columns. Later columns are right sides.
  void eliminate(std::int64_t steps) {
    if (steps == 0) return;
    const auto i = iota<int>(height_of(packed)), j = iota<int>(width_of(packed));
    loop(steps, [&](auto t) {
      const auto sizes = abs(real(take<2>(packed, t))) + abs(imag(take<2>(packed, t)));
      const vector<int> best = argmax<1>(where(i >= t, sizes, -1));
      const auto source = where(i == t, best.as_column(), where(i == best.as_column(), t, i));
      const auto row = materialize(take_along<1>(packed, all_over(best)));
      const auto displaced = across(materialize(take<1>(packed, t)));
      const auto factors = down(
          materialize(ratio_or_zero(take_along<1>(take<2>(packed, t), source), take<2>(row, t))));
      const auto swapped =
          where(i.as_column() == t, row, where(i.as_column() == all_over(best), displaced, packed));
      packed = where(i.as_column() <= t || j < t, swapped,
                     where(j == t, factors, swapped - factors * row));
      order = take_along<1>(order, source);
      swaps += best != t;
    });
  }

  [[nodiscard]] lazy_batch<T> lower() const {
    const std::int64_t n = height_of(packed);
    return where(eye<bool>(n), 1, slice<2>(packed, 0, n));
  }
  [[nodiscard]] lazy_batch<T> upper() const { return slice<2>(packed, 0, height_of(packed)); }
  [[nodiscard]] expr<bool, 1> is_regular() const {
    const auto i = iota(height_of(packed)).as_column();
    const auto j = iota(width_of(packed));
    return all<1, 2>(j >= height_of(packed) || (isfinite(packed) && (packed != 0 || i != j)));
  }
  [[nodiscard]] auto sign() const { return 1 - 2 * (swaps % 2); }
};

template <class T>
lu_factors<T> unfactored(const lazy_batch<T>& a) {
  return {a, broadcast_to(iota<int>(height_of(a)), count_of(a), height_of(a)),
          vector<int>(count_of(a))};
}

/// Factors the leading square of `a`, and applies the same steps to any columns after it.
template <class T>
lu_factors<T> lu_of(const lazy_batch<T>& a) {
  const std::int64_t n = height_of(a);
  lu_factors<T> whole = unfactored<T>(a);
  if (n <= panel_width) {
    whole.eliminate(n);
    return whole;
  }
  batch<T>& m = whole.packed;
  const auto all = range();
  for (std::int64_t k = 0; k < n; k += panel_width) {
    const std::int64_t end = std::min(k + panel_width, n);
    const auto own = range(k, end), from_own = range(k, {}), rest = range(end, {});
    lu_factors<T> panel = unfactored<T>(in_size_class(m(all, from_own, own)));
    panel.eliminate(end - k);
    panel.packed = slice<1>(panel.packed, 0, n - k);
    panel.order = slice<1>(panel.order, 0, n - k);
    m(all, from_own) = take_along<1>(m(all, from_own), down(panel.order));
    whole.order(all, from_own) = take_along<1>(whole.order(all, from_own), panel.order);
    whole.swaps += panel.swaps;
    m(all, from_own, own) = panel.packed;
    const batch<T> beside =
        solve_lower<T>(where(eye<bool>(end - k), 1, m(all, own, own)), m(all, own, rest));
    m(all, own, rest) = beside;
    m(all, rest, rest) -= matmul(slice<1>(panel.packed, end - k, n), beside);
  }
  return whole;
}

/// Solves `a x = b`.
template <class T>
batch<T> eliminated(const lazy_batch<T>& a, const lazy_batch<T>& b) {
  const std::int64_t n = height_of(a);
  const bool are_few = width_of(b) <= n;
  const lu_factors<T> lu = lu_of<T>(are_few ? lazy_batch<T>(concatenate<2>(a, b)) : a);
  const batch<T> y = are_few ? batch<T>(slice<2>(lu.packed, n, width_of(lu.packed)))
                             : solve_lower<T>(lu.lower(), take_along<1>(b, down(lu.order)));
  return unless_failed(solve_upper<T>(lu.upper(), y), lu.is_regular());
}

template <class T>
batch<T> solution(const batch<T>& a, const batch<T>& b) {
  const auto backward = [](const auto& m, const auto& /*b*/, const auto& x, const auto& g) {
    const batch<T> by_b = eliminated<T>(adjoint(m), g);
    return std::tuple(-matmul(by_b, adjoint(x)), by_b);
  };
  return differentiable<T>(eliminated<T>, backward, a, b);
}

template <class T>
lazy_batch<T> identities_like(const batch<T>& a) {
  return broadcast_to(eye<T>(height_of(a)), count_of(a), height_of(a), height_of(a));
}

template <class T>
batch<T> inverse(const batch<T>& a) {
  return differentiable<T>([](const batch<T>& m) { return eliminated<T>(m, identities_like(m)); },
                           [](const auto& /*a*/, const auto& x, const auto& g) {
                             return -matmul(adjoint(x), matmul(g, adjoint(x)));
                           },
                           a);
}

/// Each is a matrix of one element.
template <class T>
batch<T> determinant(const batch<T>& a) {
  const auto forward = [](const batch<T>& m) -> batch<T> {
    const lu_factors<T> lu = lu_of<T>(m);
    return where(all_over(any<1, 2>(isnan(m))), NAN,
                 all_over(lu.sign() * prod<1>(diagonal(lu.packed))));
  };
  // The cofactors. A pivot of 0 is made tiny, and then cancels, so a singular matrix has them too.
  const auto backward = [](const batch<T>& m, const auto& /*determinant*/, const auto& g) {
    const lu_factors<T> lu = lu_of<T>(m);
    const auto tiny = all_over(stop_gradient(norm<1, 2>(m)) + all<1, 2>(m == 0)) *
                      square(scalar<part_t<T>>(epsilon<T>));
    const batch<T> u = lu.packed + where(eye<bool>(height_of(m)) && lu.packed == 0, tiny, 0);
    const batch<T> y =
        solve_lower<T>(lu.lower(), take_along<1>(identities_like(m), down(lu.order)));
    return g * adjoint(all_over(lu.sign() * prod<1>(diagonal(u))) * solve_upper<T>(u, y));
  };
  return differentiable<T>(forward, backward, a);
}

/// Each is a row: the determinant's sign, and the logarithm of its size.
template <class T>
batch<T> signed_logarithm(const batch<T>& a) {
  const auto forward = [](const batch<T>& m) -> batch<T> {
    const lu_factors<T> lu = lu_of<T>(m);
    const auto pivots = diagonal(lu.packed);
    const auto both =
        stack<1>(lu.sign() * prod<1>(ratio_or_zero(pivots, abs(pivots))), sum<1>(log(abs(pivots))));
    return where(all_over(any<1, 2>(isnan(m))), NAN, across(both));
  };
  const auto backward = [](const batch<T>& m, const batch<T>& y, const batch<T>& g) {
    const auto turn = slice<2>(g, 0, 1) * conj(slice<2>(y, 0, 1));
    return (real(slice<2>(g, 1, 2)) + turn - real(turn)) *
           eliminated<T>(adjoint(m), identities_like(m));
  };
  return differentiable<T>(forward, backward, a);
}

}  // namespace sinew::linalg::detail
