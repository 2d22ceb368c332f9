// What an evaluation stores, and which buffers it may overwrite.
#pragma once

#include "subgraph.hpp"

namespace sinew::detail::lazy {

/// A value that is larger than what it is made from, and than this, is not stored merely because
/// Python holds it. This is the least scratch budget of a statement.
inline constexpr std::int64_t max_held_expansion_bytes = 32 << 20;

struct statement_outputs {
  nodes computed;
  list<tape_output> outputs;
  list<storage_ref*> overwritten;  ///< For each output, the input's storage that it takes, or null.
  nodes recomputed;                ///< They are used, and outlive the statement as formulas.
  bool has_loop = false;
};

/// Writes onto `tape` what computes the values under `roots` that something else refers to, and the
/// roots themselves if they are `requested`.
statement_outputs write_statement(std::span<node* const> roots, bool requested, recorder& tape);

}  // namespace sinew::detail::lazy
