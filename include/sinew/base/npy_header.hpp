// The header of NumPy's .npy files: a Python dictionary of `descr`, `fortran_order` and `shape`.
#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <cstdint>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sinew/base/element_type.hpp"
#include "sinew/base/error.hpp"
#include "sinew/base/shape_text.hpp"

namespace sinew::detail {

inline constexpr std::string_view npy_magic = "\x93NUMPY";
inline constexpr char native_order = std::endian::native == std::endian::little ? '<' : '>';

struct npy_header {
  element_type type = element_type::f32;
  bool swapped = false;  ///< The bytes of an element are not in this machine's order.
  bool fortran_order = false;
  std::vector<std::int64_t> shape;
};

/// "f4", "u1"...
inline std::string npy_code(element_type type) {
  const char kind = type == element_type::boolean ? 'b'
                    : is_complex(type)            ? 'c'
                    : is_floating(widened(type))  ? 'f'
                    : is_signed_integer(type)     ? 'i'
                                                  : 'u';
  return kind + std::to_string(bytes_of(type));
}

/// Everything that comes before the elements, in version 1.0 and as NumPy writes it.
inline std::string npy_preamble(element_type type, std::span<const std::int64_t> shape) {
  constexpr std::size_t before_header = 10, alignment = 64;
  std::string header =
      fmt::format("{{'descr': '{}{}', 'fortran_order': False, 'shape': {}, }}",
                  bytes_of(type) == 1 ? '|' : native_order, npy_code(type),
                  shape.size() == 1 ? fmt::format("({},)", shape[0]) : shape_text(shape));
  header.append(alignment - 1 - (before_header + header.size()) % alignment, ' ') += '\n';
  return std::string(npy_magic) + '\1' + '\0' + static_cast<char>(header.size() % 256) +
         static_cast<char>(header.size() / 256) + header;
}

/// Throws `error`, with `name` and the cause.
class npy_header_parser {
 public:
  npy_header_parser(std::string_view name, std::string_view text) : name_(name), rest_(text) {}

  npy_header parse() {
    std::set<std::string_view> keys;
    expect("{");
    list_until("}", [&] {
      const std::string_view key = quoted();
      expect(":");
      if (key == "descr") {
        read_type();
      } else if (key == "fortran_order") {
        header_.fortran_order = accept("True");
        if (!header_.fortran_order) expect("False");
      } else if (key == "shape") {
        expect("(");
        list_until(")", [&] { read_extent(); });
      } else {
        damaged("descr, fortran_order or shape");
      }
      if (!keys.insert(key).second) damaged("each key once");
    });
    if (keys.size() != 3) damaged("descr, fortran_order and shape");
    return header_;
  }

 private:
  /// NumPy's own limit.
  static constexpr std::size_t most_axes = 64;
  /// Offsets in bytes stay within 63 bits.
  static constexpr std::int64_t most_elements = std::int64_t{1} << 59;

  bool accept(std::string_view token) {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  void expect(std::string_view token) {
    if (!accept(token)) damaged(token);
  }

  template <class Item>
  void list_until(std::string_view close, Item item) {
    while (!accept(close)) {
      item();
      if (!accept(",")) return expect(close);
    }
  }

  std::string_view quoted() {
    const std::size_t end = accept("'")    ? rest_.find('\'')
                            : accept("\"") ? rest_.find('"')
                                           : rest_.size();
    if (end >= rest_.size()) damaged("a quoted word");
    const std::string_view word = rest_.substr(0, end);
    rest_.remove_prefix(end + 1);
    return word;
  }

  void read_extent() {
    std::int64_t extent = -1;
    const char* end = std::from_chars(rest_.data(), rest_.data() + rest_.size(), extent).ptr;
    if (extent < 0) damaged("an extent");
    rest_.remove_prefix(static_cast<std::size_t>(end - rest_.data()));
    accept("L");  // Python 2 wrote it.
    if (extent > most_elements / elements_ || header_.shape.size() == most_axes)
      throw error(fmt::format("{} announces more than 2^59 elements or 64 axes.", name_));
    elements_ *= std::max<std::int64_t>(extent, 1);
    header_.shape.push_back(extent);
  }

  void read_type() {
    if (accept("[")) refuse("a structured array");
    std::string_view code = quoted();
    header_.swapped = code.starts_with(native_order == '<' ? '>' : '<');
    if (code.find_first_of("<>|=") == 0) code.remove_prefix(1);
    for (int type = 0; type <= static_cast<int>(element_type::c128); ++type) {
      header_.type = static_cast<element_type>(type);
      if (npy_code(header_.type) == code) return;
    }
    switch (code.empty() ? '\0' : code.front()) {
      case 'f':
      case 'c':
        refuse("longdouble");
      case 'S':
      case 'U':
        refuse("strings");
      case 'O':
        refuse("pickled Python objects");
      case 'M':
        refuse("datetime64");
      case 'm':
        refuse("timedelta64");
      default:
        refuse("elements of an unknown type");
    }
  }

  [[noreturn]] void refuse(std::string_view contents) const {
    throw error(
        fmt::format("{} holds {}. Sinew reads bool, integers of 8 to 64 bits, float16, float32, "
                    "float64, complex64 and complex128: convert the array with astype.",
                    name_, contents));
  }

  [[noreturn]] void damaged(std::string_view expected) const {
    throw error(fmt::format("{} has a damaged header: expected {}.", name_, expected));
  }

  std::string_view name_;
  std::string_view rest_;
  npy_header header_;
  std::int64_t elements_ = 1;  ///< Extents of 0 aside.
};

}  // namespace sinew::detail
