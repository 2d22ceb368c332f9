// From nodes to a tape.
#pragma once

#include "node.hpp"

namespace sinew::detail::lazy {

/// A traced function: a piece of tape with parameters.
struct function {
  std::shared_ptr<const recording> tape;
  list<int> results;  ///< Nodes of `tape`.
  list<signature> signatures;
  int weight = 0;
  bool has_loop = false;
};

/// The nodes under some roots. It marks them, so one must end before the next begins.
class subgraph {
 public:
  /// Nodes with a serial under `first_serial` are leaves, as stored ones are.
  explicit subgraph(std::span<node* const> roots, std::uint64_t first_serial = 0);
  subgraph(const subgraph&) = delete;
  subgraph& operator=(const subgraph&) = delete;
  ~subgraph();

  list<node*> in_order;  ///< Operands come before their users. `node::position` indexes this.
  list<node*> inputs;    ///< The stored nodes that have been written, in that order.
  bool has_loop = false;

  [[nodiscard]] bool is_leaf(const node& each) const {
    return each.is == form::stored || each.is == form::parameter || each.serial < first_serial_;
  }

  /// Says which node of the tape stands for a leaf.
  void bind(const node& leaf, int on_tape);
  /// Writes `each` onto `tape` unless it is there, and gives its number.
  int write(node& each, recorder& tape);
  /// Writes an operation or a call, whose operands that are such too have been written. Inputs and
  /// numbers wait for their first use, so that their age does not change the tape.
  void write_if_computed(node& each, recorder& tape);

 private:
  int write_new(node& each, recorder& tape);

  std::uint64_t first_serial_;
  list<int> on_tape_;  ///< For a call, where its results start in `results_`.
  list<int> results_;
};

}  // namespace sinew::detail::lazy
