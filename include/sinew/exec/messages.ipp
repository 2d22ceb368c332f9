#pragma once

#include <fmt/core.h>

#include <charconv>
#include <cmath>
#include <cstring>
#include <stdexcept>

#include "sinew/base/config.hpp"
#include "sinew/base/error.hpp"
#include "sinew/base/shape_text.hpp"
#include "sinew/exec/messages.hpp"

namespace sinew::detail {

[[SINEW_COLD]] SINEW_INLINE void refuse_shapes(const char* operation, const char* pattern,
                                               extents_view a, extents_view b) {
  throw shape_error(fmt::format("{}: {}", operation,
                                fmt::format(fmt::runtime(pattern), shape_text(a), shape_text(b))));
}

[[SINEW_COLD]] SINEW_INLINE void refuse_broadcast(const char* operation, extents_view a,
                                                  extents_view b) {
  const bool per_row = (a.size() == 2 && b.size() == 1 && a[0] == b[0]) ||
                       (a.size() == 1 && b.size() == 2 && a[0] == b[0]);
  refuse_shapes(operation,
                per_row ? "cannot broadcast {} with {}. For one value a row, use as_column()."
                        : "cannot broadcast {} with {}. From the last axis back, extents must be "
                          "equal or 1: use slice, reshape or expand_dims.",
                a, b);
}

[[SINEW_COLD]] SINEW_INLINE void refuse_numbers(const char* operation, const char* pattern,
                                                std::int64_t a, std::int64_t b) {
  throw shape_error(fmt::format("{}: {}", operation, fmt::format(fmt::runtime(pattern), a, b)));
}

[[SINEW_COLD]] SINEW_INLINE void refuse_index(const char* operation, std::int64_t index,
                                              std::int64_t extent) {
  throw std::out_of_range(
      fmt::format("{}: index {} is outside an axis of {}", operation, index, extent));
}

SINEW_INLINE void check_shape(const char* operation, extents_view shape) {
  // No device could process more, and index arithmetic stays far from overflow.
  constexpr std::int64_t max_elements = std::int64_t{1} << 56;
  std::int64_t size = 1;
  for (const std::int64_t extent : shape) {
    if (extent < 0) refuse_shapes(operation, "the shape {} has a negative extent.", shape);
    if (extent > max_elements / size)
      refuse_shapes(operation, "the shape {} has over 2^56 elements.", shape);
    size *= std::max<std::int64_t>(extent, 1);
  }
}

/// Without a format, a half float has the fewest digits that tell it from its neighbours.
template <class Half>
[[SINEW_COLD]] std::string half_text(const char* at, const std::string& pattern) {
  std::uint16_t bits = 0;
  std::memcpy(&bits, at, sizeof bits);
  const double exact = Half::from_bits(bits);
  for (int digits = 0; pattern == "{:}" && std::isfinite(exact); ++digits) {
    const std::string text = fmt::format("{:.{}e}", exact, digits);
    double shown = 0;
    std::from_chars(text.data(), text.data() + text.size(), shown);
    if (Half(shown).bits() == bits) return fmt::format("{}", shown);
  }
  return fmt::format(fmt::runtime(pattern), exact);
}

[[SINEW_COLD]] inline std::string element_text(element_type type, const char* at,
                                               const std::string& pattern) {
  const auto as = [&](auto value) {
    std::memcpy(&value, at, sizeof value);
    return fmt::format(fmt::runtime(pattern), value);
  };
  if (is_complex(type)) {
    const element_type part = part_type(type);
    const std::string imaginary = element_text(part, at + bytes_of(part), pattern);
    const std::string_view digits =
        std::string_view(imaginary).substr(imaginary.find_first_not_of(' '));
    return fmt::format("{}{}{}i", element_text(part, at, pattern),
                       digits.starts_with('-') || digits.starts_with('+') ? "" : "+", digits);
  }
  if (type == element_type::boolean) return as(false);
  if (type == element_type::f32) return as(0.0F);
  if (type == element_type::f64) return as(0.0);
  if (type == element_type::f16) return half_text<float16>(at, pattern);
  if (type == element_type::bf16) return half_text<bfloat16>(at, pattern);
  const int unused_bits = 64 - 8 * bytes_of(type);
  std::uint64_t bits = 0;
  std::memcpy(&bits, at, static_cast<std::size_t>(bytes_of(type)));
  if (!is_signed_integer(type)) return fmt::format(fmt::runtime(pattern), bits);
  return fmt::format(fmt::runtime(pattern),
                     static_cast<std::int64_t>(bits << unused_bits) >> unused_bits);
}

[[SINEW_COLD]] SINEW_INLINE std::string array_text(element_type type, extents_view shape,
                                                   const void* data,
                                                   std::string_view specification) {
  // As in NumPy, a large array shows only the ends of each axis.
  constexpr std::int64_t max_shown = 1000;
  constexpr std::int64_t edge_items = 3;
  const std::string pattern = fmt::format("{{:{}}}", specification);
  const auto text = [&](const auto& self, extents_view rest, const char* at) -> std::string {
    if (rest.empty()) return element_text(type, at, pattern);
    const std::string separator =
        rest.size() == 1 ? ", " : ",\n" + std::string(shape.size() - rest.size() + 1, ' ');
    const std::int64_t stride = product(rest.subspan(1)) * bytes_of(type);
    std::string all = "[";
    for (std::int64_t i = 0; i < rest[0]; ++i) {
      if (i > 0) all += separator;
      if (i == edge_items && rest[0] > 2 * edge_items && product(shape) > max_shown) {
        all += "..." + separator;
        i = rest[0] - edge_items;
      }
      all += self(self, rest.subspan(1), at + i * stride);
    }
    return all + ']';
  };
  return text(text, shape, static_cast<const char*>(data));
}

}  // namespace sinew::detail
