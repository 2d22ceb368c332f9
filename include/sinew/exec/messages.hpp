// The text that expressions need, kept out of their templates: errors, and arrays for people.
#pragma once

#include <string>
#include <string_view>

#include "sinew/exec/recorder.hpp"

namespace sinew::detail {

/// Throws `shape_error`: "operation: " and `pattern`, with `a` and `b` for its two {}.
[[noreturn]] void refuse_shapes(const char* operation, const char* pattern, extents_view a = {},
                                extents_view b = {});
[[noreturn]] void refuse_broadcast(const char* operation, extents_view a, extents_view b);
/// Throws `shape_error`, with numbers for the two {}.
[[noreturn]] void refuse_numbers(const char* operation, const char* pattern, std::int64_t a,
                                 std::int64_t b = 0);
/// Throws `std::out_of_range`.
[[noreturn]] void refuse_index(const char* operation, std::int64_t index, std::int64_t extent);

/// Throws unless `shape` has no negative extent and a size that can be counted.
void check_shape(const char* operation, extents_view shape);

/// Nested brackets. `specification` is fmt's, for each element.
[[nodiscard]] std::string array_text(element_type type, extents_view shape, const void* data,
                                     std::string_view specification);

}  // namespace sinew::detail
