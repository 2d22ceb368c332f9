// Conversions and views, with ranks and axes at run time. Axes count from 0 here.
#pragma once

#include "node.hpp"

namespace sinew::detail::lazy {

/// The broadcast of two shapes. `name` is the operation that needs it.
dims common_shape(const char* name, const dims& a, const dims& b);

node_ref converted(const node_ref& x, element_type type);
node_ref broadcast_to(const node_ref& x, const dims& shape);
/// One extent may be -1.
node_ref reshaped(const node_ref& x, dims shape);
/// Axis `i` of the result is axis `order[i]` of `x`.
node_ref permuted(const node_ref& x, const dims& order);
/// `length` elements along `axis`, `step` apart from `first`. All of them lie inside.
node_ref strided(const node_ref& x, int axis, std::int64_t first, std::int64_t length,
                 std::int64_t step = 1);
node_ref rolled(const node_ref& x, int axis, std::int64_t by);
/// The axes of `index` take the place of `axis`.
node_ref gathered(const node_ref& x, int axis, const node_ref& index);
/// `index` has the rank of `x`, and the other axes of the two broadcast.
node_ref gathered_along(const node_ref& x, int axis, const node_ref& index);
/// `index` as an `int64`, with its negative elements counted from the end of `extent`.
node_ref wrapped(const node_ref& index, std::int64_t extent);

}  // namespace sinew::detail::lazy
