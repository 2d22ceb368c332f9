// The parts of complex numbers. A real number is its own real part.
#pragma once

#include "sinew/expr/elementwise.hpp"

namespace sinew {
namespace detail {

template <class E>
auto complex_part_of(E&& e, bool imaginary) {
  const extents shape = open_shape_of(e);
  return make_node<part_t<value_t<E>>, static_shape_v<E>>(op::complex_part{imaginary}, shape,
                                                          as_node(std::forward<E>(e)));
}

}  // namespace detail

/// `re + i * im`. The two broadcast.
template <class Re, class Im>
requires detail::array_operands<Re, Im>
auto make_complex(Re&& re, Im&& im) {
  static_assert(!detail::complex_operand<Re> && !detail::complex_operand<Im>,
                "make_complex takes two real parts");
  using T = detail::common_t<std::complex<float>, detail::operand_t<Re>, detail::operand_t<Im>>;
  using part = detail::part_t<T>;
  detail::extents shape = detail::open_shape_of(re);
  detail::broadcast_into(shape, detail::open_shape_of(im).view(), "make_complex");
  return detail::make_node<T, detail::broadcast_all<Re, Im>()>(
      detail::op::make_complex{}, shape, detail::operand_as<part>(std::forward<Re>(re)),
      detail::operand_as<part>(std::forward<Im>(im)));
}

template <expression E>
auto real(E&& e) {
  if constexpr (detail::complex_operand<E>) {
    return detail::complex_part_of(std::forward<E>(e), false);
  } else {
    return detail::as_node(std::forward<E>(e));
  }
}

template <expression E>
auto imag(E&& e) {
  if constexpr (detail::complex_operand<E>) {
    return detail::complex_part_of(std::forward<E>(e), true);
  } else {
    return where(false, std::forward<E>(e), detail::operand_as<detail::value_t<E>>(0));
  }
}

template <expression E>
auto conj(E&& e) {
  if constexpr (detail::complex_operand<E>) {
    return make_complex(real(e), -imag(e));
  } else {
    return detail::as_node(std::forward<E>(e));
  }
}

/// The angle from the positive real axis, in [-pi, pi].
template <expression E>
auto arg(const E& e) {
  return atan2(imag(e), real(e));
}

}  // namespace sinew
