// Which products a device's matrix units take.
#pragma once

#include "sinew/base/device_traits.hpp"
#include "sinew/base/element_type.hpp"

namespace sinew {

/// How the factors of a product of floats may be rounded. Only matrix units make use of that.
enum class precision : std::uint8_t {
  exact,   ///< not at all
  tf32x3,  ///< to two parts of 11 bits, which is about as accurate as `float`
  tf32,    ///< to 11 bits
};

namespace detail {

/// The form in which matrix units take the factors of a product. `f32` is widened for the units of
/// doubles, so it loses no digit.
enum class matrix_format : std::uint8_t { none, f16, bf16, tf32, tf32x3, f32, f64 };

/// Whether the user asked for no rounding, so that all uses of one sum must see the same bits.
constexpr bool is_exact(matrix_format format) {
  return format == matrix_format::f32 || format == matrix_format::f64;
}

/// `a` and `b` are the types of the factors, before a half float is widened.
constexpr matrix_format matrix_format_of(const device_traits& traits, element_type a,
                                         element_type b, precision products) {
  using enum matrix_format;
  const int level = !traits.gpu_schedules          ? 0
                    : traits.emulates_matrix_units ? 90
                                                   : traits.ptx_level;
  if (level < 80 || !is_floating(widened(a))) return none;
  if (a == element_type::f64) return level >= 90 ? f64 : none;
  if (a == b && is_half(a)) return a == element_type::f16 ? f16 : bf16;
  if (products != precision::exact) return products == precision::tf32 ? tf32 : tf32x3;
  // Only this generation multiplies doubles in its units as fast as floats outside them.
  return level == 90 && traits.has_double ? f32 : none;
}

/// Where a factor holds a reduction itself, one evaluation of it serves this many columns. That
/// leaves room for 128 values beside the total weight of a `softmax_mean`.
inline constexpr int max_chained_columns = 144;
/// With fewer rows, most lanes of such a tile would be idle, and the scores are cheap to store.
inline constexpr int min_chained_rows = 8;

}  // namespace detail
}  // namespace sinew
