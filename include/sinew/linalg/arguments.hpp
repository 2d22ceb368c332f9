// Between the user's arrays, with any batch axes, and the batches that the factorisations take.
#pragma once

#include "sinew/linalg/batches.hpp"

namespace sinew::linalg::detail {

using sinew::detail::extents;
using sinew::detail::rank_v;
using sinew::detail::refuse_shapes;
using sinew::detail::shape_of;

/// Integers and half floats are factored as `float`.
template <class... E>
using work_t = sinew::detail::common_t<sinew::detail::real_t<E>...>;

template <class E>
extents batch_axes_of(const E& a) {
  static_assert(rank_v<E> >= 2, "linear algebra takes matrices, in the last two axes");
  return shape_of(a).spliced(rank_v<E> - 2, 2, {});
}

template <class E>
void require_square(const char* operation, const E& a) {
  if (shape_of(a)[batch_axes_of(a).rank] != a.shape().back())
    refuse_shapes(operation, "the last two axes of {} are not a square matrix.", a.shape());
}

/// The matrices of `a`, repeated to the batch axes `outer`.
template <class T, int Rank, class E>
batch<T> as_batch(const E& a, const extents& outer) {
  const extents inner = shape_of(a).spliced(0, rank_v<E> - 2, {});
  const auto all = sinew::detail::broadcast_node<T, extents::unknown(Rank + 2)>(
      sinew::detail::as_node(a), outer.spliced(Rank, 0, inner));
  return reshape(all, sinew::detail::product(outer.view()), inner[0], inner[1]);
}

template <class E>
batch<work_t<E>> as_batch(const E& a) {
  return as_batch<work_t<E>, rank_v<E> - 2>(a, batch_axes_of(a));
}

/// `x`, whose first axis becomes the batch axes `outer`.
template <int Rank, class E>
auto unbatched(const E& x, const extents& outer) {
  return ndarray<value_t<E>, Rank + rank_v<E> - 1>(
      sinew::detail::reshaped<extents::unknown(Rank + rank_v<E> - 1)>(
          sinew::detail::as_node(x), shape_of(x).spliced(0, 1, outer)));
}

/// The same for the batch axes of `a`.
template <class E, class A>
auto batched_like(const A& a, const E& x) {
  return unbatched<rank_v<A> - 2>(x, batch_axes_of(a));
}

/// `solver(a, b)` for right sides that are matrices, or vectors if `b` has one axis fewer than `a`.
/// Their batch axes broadcast.
template <class A, class B, class Solver>
auto solved(const char* operation, const A& a, const B& b, const Solver& solver) {
  static_assert(rank_v<B> >= 1, "the right side is a vector or a matrix");
  constexpr bool are_vectors = rank_v<B> == rank_v<A> - 1 || rank_v<B> == 1;
  const auto sides = [&] {
    if constexpr (are_vectors) {
      return b.as_column();
    } else {
      return sinew::detail::as_node(b);
    }
  }();
  constexpr int rank = std::max(rank_v<A>, rank_v<decltype(sides)>) - 2;
  const extents outer = sinew::detail::broadcast(batch_axes_of(a), batch_axes_of(sides));
  if (!sinew::detail::is_valid(outer) || sides.shape()[sides.rank - 2] != a.shape()[rank_v<A> - 2])
    refuse_shapes(operation, "matrices of shape {} do not fit right sides of shape {}.", a.shape(),
                  b.shape());
  return sinew::detail::lazily([&] {
    using T = work_t<A, B>;
    const batch<T> x = solver(as_batch<T, rank>(a, outer), as_batch<T, rank>(sides, outer));
    if constexpr (are_vectors) {
      return unbatched<rank>(squeeze<2>(x), outer);
    } else {
      return unbatched<rank>(x, outer);
    }
  });
}

}  // namespace sinew::linalg::detail
