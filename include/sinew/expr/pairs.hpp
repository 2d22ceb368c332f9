// Formulas over all pairs of rows, which are never stored.
#pragma once

#include "sinew/expr/reductions.hpp"

namespace sinew {

/// The M x N squared distances between the rows of `a` and the rows of `b`.
template <matrix_like A, matrix_like B>
auto sqdist(A&& a, B&& b) {
  if (a.cols() != b.cols())
    detail::refuse_shapes("sqdist", "the rows of {} and {} differ in length.", a.shape(),
                          b.shape());
  return sum<2>(square(expand_dims<1>(std::forward<A>(a)) - std::forward<B>(b)));
}

}  // namespace sinew
