// Loops that compute results a chunk of rows at a time, so that what they store stays within the
// scratch budget.
#pragma once

#include "sinew/base/callback.hpp"
#include "sinew/graph/cost.hpp"
#include "sinew/graph/ops/control.hpp"
#include "sinew/graph/ops/indexing.hpp"
#include "sinew/graph/ops/memory.hpp"

namespace sinew::detail {

/// Arrays with `length` along `axis`, of which `chunks_from(first)` gives `rows` at a time. The
/// last chunk ends at the last row, so it may compute some rows again.
inline values assembled_in_chunks(builder& nodes, int axis, std::int64_t length, std::int64_t rows,
                                  const callback<values(value first)>& chunks_from) {
  loop_builder loop(known_integer(nodes, divide_up(length, rows)));
  const value first = mapped(operation::minimum, {loop.counter() * known_integer(nodes, rows),
                                                  known_integer(nodes, length - rows)});
  values tables;
  for (const value chunk : chunks_from(first)) {
    const value table = tables.push_back(loop.carry(
        broadcast_to(constant_like(chunk, 0), with_extent(chunk.shape(), axis, length))));
    loop.assign(table, written(table, part_from(whole_of(table), axis, first, rows), chunk));
  }
  loop.close();
  for (value& each : tables) each = loop.after(each);
  return tables;
}

/// During an expansion: how many elements like those of `x` the scratch budget holds.
inline std::int64_t scratch_elements(value x) {
  return std::max<std::int64_t>(x.owner->target->context.scratch_bytes / bytes_of(x.type()), 1);
}

/// During an expansion: `work(matrix)`, where `work` stores its argument and treats each row alone.
inline values for_chunks_of_rows(value matrix, const callback<values(value)>& work) {
  const std::int64_t length = matrix.extent(0);
  const std::int64_t fitting =
      std::max<std::int64_t>(scratch_elements(matrix) / matrix.extent(1), 1);
  if (lies_in_memory(matrix) || fitting >= length) return work(matrix);
  const std::int64_t rows = divide_up(length, divide_up(length, fitting));
  return assembled_in_chunks(*matrix.owner, 0, length, rows,
                             [&](value first) { return work(part_from(matrix, 0, first, rows)); });
}

}  // namespace sinew::detail
