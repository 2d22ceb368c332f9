// Computing nodes. The GIL is released whenever these compile or wait.
#pragma once

#include <string>

#include "node.hpp"

namespace sinew::detail::lazy {

/// Enqueues what stores `roots`. Unless they are `requested`, those that are cheaper as formulas
/// stay so.
void evaluate(const nodes& roots, bool requested = true);

/// Copies the elements of `x` to the host.
void read(const node_ref& x, void* to);

/// The plan that `evaluate` would run.
std::string explain(const nodes& roots, bool list_graphs);

/// Precedes each operation that Python asks for. It computes what is pending, if that is too much.
struct bound_pending_work {
  bound_pending_work();
};

/// The number of arrays that Python holds.
inline std::int64_t held_arrays = 0;

}  // namespace sinew::detail::lazy
