// The types that an array's elements may have.
#pragma once

#include <array>
#include <bit>
#include <complex>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <type_traits>

#include "sinew/base/half_float.hpp"

namespace sinew {
namespace detail {

template <class T>
inline constexpr bool is_complex_number =
    std::same_as<T, std::complex<float>> || std::same_as<T, std::complex<double>>;

}  // namespace detail

/// `bool`, an integer of 8 to 64 bits, `float16`, `bfloat16`, `float`, `double`, or a
/// `std::complex` of the last two.
template <class T>
concept element =
    (std::integral<T> && sizeof(T) <= 8) || std::same_as<T, float> || std::same_as<T, double> ||
    detail::is_half_float<T> || detail::is_complex_number<T>;

namespace detail {

/// `index` never reaches a user: it is a kernel's address type, of 32 or 64 bits as needed.
/// Complex types never reach a graph: the decoder makes pairs of reals of them.
enum class element_type : std::uint8_t {
  boolean,
  i8,
  u8,
  i16,
  u16,
  i32,
  u32,
  i64,
  u64,
  f32,
  f64,
  f16,
  bf16,
  c64,
  c128,
  index
};

struct element_row {
  std::string_view opencl;
  int bytes;
};

constexpr element_row row_of(element_type type) {
  constexpr std::array<element_row, 16> rows{{{"bool", 1},
                                              {"char", 1},
                                              {"uchar", 1},
                                              {"short", 2},
                                              {"ushort", 2},
                                              {"int", 4},
                                              {"uint", 4},
                                              {"long", 8},
                                              {"ulong", 8},
                                              {"float", 4},
                                              {"double", 8},
                                              {"ushort", 2},
                                              {"ushort", 2},
                                              {"float2", 8},
                                              {"double2", 16},
                                              {"index", 8}}};
  return rows[static_cast<std::size_t>(type)];
}

constexpr int bytes_of(element_type type) { return row_of(type).bytes; }

constexpr bool is_half(element_type type) {
  return type == element_type::f16 || type == element_type::bf16;
}

constexpr bool is_complex(element_type type) {
  return type == element_type::c64 || type == element_type::c128;
}

/// The type of the real part.
constexpr element_type part_type(element_type type) {
  return type == element_type::c64    ? element_type::f32
         : type == element_type::c128 ? element_type::f64
                                      : type;
}

/// The smallest complex type that takes the place of `type`.
constexpr element_type complex_type(element_type type) {
  return part_type(type) == element_type::f64 ? element_type::c128 : element_type::c64;
}

/// The type in which elements of `type` are computed.
constexpr element_type widened(element_type type) {
  return is_half(type) ? element_type::f32 : type;
}

constexpr std::string_view name_of(element_type type) {
  return type == element_type::f16    ? "float16"
         : type == element_type::bf16 ? "bfloat16"
                                      : row_of(type).opencl;
}

/// Whether `type` has floating arithmetic of its own, which a half float has not.
constexpr bool is_floating(element_type type) {
  return type == element_type::f32 || type == element_type::f64;
}

constexpr bool is_signed_integer(element_type type) {
  using enum element_type;
  return type == i8 || type == i16 || type == i32 || type == i64;
}

/// The `greatest` or else the least value of an integer type or of `bool`.
constexpr std::int64_t integer_limit(element_type type, bool greatest) {
  if (type == element_type::boolean) return greatest ? 1 : 0;
  const bool is_signed = is_signed_integer(type);
  const auto top =
      static_cast<std::int64_t>(~0ULL >> (64 - 8 * bytes_of(type) + (is_signed ? 1 : 0)));
  return greatest ? top : is_signed ? ~top : 0;
}

constexpr element_type integer_type(std::size_t bytes, bool is_signed) {
  return static_cast<element_type>(2 * std::countr_zero(bytes) + (is_signed ? 1 : 2));
}

template <element T>
inline constexpr element_type type_of = std::same_as<T, bool> ? element_type::boolean
                                        : is_complex_number<T>
                                            ? (sizeof(T) == 8 ? element_type::c64
                                                              : element_type::c128)
                                        : std::same_as<T, float>    ? element_type::f32
                                        : std::same_as<T, float16>  ? element_type::f16
                                        : std::same_as<T, bfloat16> ? element_type::bf16
                                        : std::same_as<T, double>
                                            ? element_type::f64
                                            : integer_type(sizeof(T), std::is_signed_v<T>);

/// A number in one word: an integer's value, or the bits of a floating number as a `double`.
template <element T>
constexpr std::int64_t to_word(T value) {
  if constexpr (std::floating_point<T>) {
    return std::bit_cast<std::int64_t>(static_cast<double>(value));
  } else {
    return static_cast<std::int64_t>(value);
  }
}

/// The type that holds `of` in an array or a kernel's argument.
constexpr element_type in_memory(element_type of) {
  return of == element_type::boolean ? element_type::u8 : of;
}

}  // namespace detail
}  // namespace sinew
