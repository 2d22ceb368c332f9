// What the factorisations share. Each works on a batch: an array of matrices, with three axes.
// A step materializes the row or column that it applies, so that it can change its matrix in place.
#pragma once

#include <bit>
#include <limits>

#include "sinew/expr/activations.hpp"
#include "sinew/expr/gradients.hpp"
#include "sinew/expr/neighbours.hpp"
#include "sinew/expr/order.hpp"
#include "sinew/expr/products.hpp"
#include "sinew/expr/ranges.hpp"
#include "sinew/expr/repeats.hpp"

namespace sinew::linalg::detail {

using sinew::detail::part_t;
using sinew::detail::value_t;

template <class T>
using batch = tensor<T, dynamic, dynamic, dynamic>;
template <class T>
using lazy_batch = expr<T, 3>;

/// A larger matrix is factored in panels of this many columns, with products between them.
inline constexpr std::int64_t panel_width = 64;

template <class T>
inline constexpr part_t<T> epsilon = std::numeric_limits<part_t<T>>::epsilon();

inline std::int64_t count_of(const auto& a) { return a.shape()[0]; }
inline std::int64_t height_of(const auto& a) { return a.shape()[1]; }
inline std::int64_t width_of(const auto& a) { return a.shape()[2]; }

/// One vector for each matrix, as a column or as a row that broadcasts across it.
inline auto down(const auto& vectors) { return expand_dims<2>(vectors); }
inline auto across(const auto& vectors) { return expand_dims<1>(vectors); }
/// One number for each matrix, for all of its elements.
inline auto all_over(const auto& numbers) { return down(across(numbers)); }

/// A panel above rows of zeros, which take no part in its factorisation. Its height becomes a power
/// of two, so that the panels of a matrix share their kernels.
inline auto in_size_class(const auto& panel) {
  const auto height = static_cast<std::uint64_t>(height_of(panel));
  return pad<1>(panel, 0, static_cast<std::int64_t>(std::bit_ceil(height) - height));
}

/// The conjugate transposes.
template <class E>
lazy_batch<value_t<E>> adjoint(const E& a) {
  return conj(permute<0, 2, 1>(a));
}

/// The Hermitian matrices that the lower triangles of `a` stand for.
template <class T>
lazy_batch<T> from_lower(const batch<T>& a) {
  const auto j = iota(width_of(a));
  return where(j.as_column() > j, a, where(j.as_column() == j, real(a), adjoint(a)));
}

inline auto squared_size(const auto& x) { return real(x * conj(x)); }

/// `x` over its size, or 1 for 0.
inline auto phase_of(const auto& x) { return where(x == 0, 1, x / abs(x)); }

/// `a / b`, or 0 where `b` is.
inline auto ratio_or_zero(const auto& a, const auto& b) { return where(b == 0, 0, a / b); }

inline auto are_finite(const auto& a) { return all<1, 2>(isfinite(a)); }

/// `x`, with NaN for each matrix that has not `succeeded`. SINEW_CHECK reports those.
template <class E>
lazy_batch<value_t<E>> unless_failed(const E& x, const expr<bool, 1>& succeeded) {
  const auto checked = sinew::detail::make_node<bool, sinew::detail::extents{dynamic}>(
      sinew::detail::op::expect{}, sinew::detail::shape_of(succeeded), succeeded);
  return where(all_over(checked), x,
               value_t<E>(1) * std::numeric_limits<part_t<value_t<E>>>::quiet_NaN());
}

/// `f(x...)`, whose gradients are `backward(x..., f(x...), cotangent)`.
template <class T, class F, class Backward, class... X>
batch<T> differentiable(const F& f, const Backward& backward, const X&... x) {
  return sinew::detail::with_custom_gradient(f, backward, x...);
}

}  // namespace sinew::linalg::detail
