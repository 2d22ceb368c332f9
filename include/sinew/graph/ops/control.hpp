// Loops, and calls of kernels that the planner cannot see into.
#pragma once

#include "sinew/base/callback.hpp"
#include "sinew/base/product_shape.hpp"
#include "sinew/graph/ops/elementwise.hpp"

namespace sinew::detail {
namespace op {

/// The number of a loop's present step. On a tape, it opens the loop.
struct counter {
  SINEW_OP(counter, source, pinned, conditional, max_steps)
  bool conditional = false;  ///< The loop is a `when`.
  /// The host's bound on the steps, if the loop may be differentiated. No other plan depends on it.
  std::int64_t max_steps = -1;

  static signature infer(const values& /*x*/, const signature& /*given*/) {
    return {element_type::i64};
  }
};

/// (initial): a value that a loop carries, as it stands at the start of a step.
struct variable {
  SINEW_OP(variable, array, pinned, assigned, identity, depth)
  bool assigned = true;  ///< Otherwise it is just its initial value.
  int identity = 0;      ///< Keeps apart the variables that start equal.
  int depth = 0;         ///< The depth of the loop that carries it.

  [[nodiscard]] value fold(const values& x, const signature& /*given*/) const {
    return assigned ? value() : x[0];
  }
  static signature infer(const values& x, const signature& /*given*/) { return x[0].data(); }
};

/// (counter, condition): lowers the loop's limit to the present step, unless the condition holds.
struct stop {
  SINEW_OP(stop, formula, pinned, )

  static signature infer(const values& /*x*/, const signature& /*given*/) {
    return {element_type::i64};
  }
};

/// (count, counter, condition, variable, next, variable, next, ...): takes at most `count` steps,
/// and ends after one at which `condition` is false. On a tape, it closes the loop.
///
/// After passes/bufferize.hpp, a condition is a `stop` or a constant, and a count that the device
/// decides is a `copy`: the loop's limit.
struct loop {
  SINEW_OP(loop, call, pinned, count_slot)
  int count_slot = -1;  ///< The number that bounds the steps, if the host knows one.

  enum operand : std::uint8_t { count_at, counter_at, condition_at, first_variable_at };

  static void coerce(values& x, const signature& /*given*/) {
    x[count_at] = cast_to(x[count_at], element_type::i64);
  }
  static signature infer(const values& x, const signature& /*given*/) {
    bool fits = x.count() % 2 == 1 && x[counter_at].is(node_kind::counter);
    for (int i = first_variable_at; fits && i < x.count(); i += 2) {
      fits = x[i].is(node_kind::variable) && x[i].type() == x[i + 1].type() &&
             x[i].size() == x[i + 1].size();
    }
    require(fits, "loop", "each variable must keep its type and size", x);
    return {element_type::i64};
  }
};

/// (call): an operand of a loop or of a kernel, as it stands afterwards. That of a loop's counter
/// is the number of steps that were taken.
struct result {
  SINEW_OP(result, array, pinned, operand)
  int operand = 0;

  [[nodiscard]] signature infer(const values& x, const signature& /*given*/) const {
    require(x[0].data().role == op_role::call && operand < x[0].data().operands.count(), "result",
            "it reads an operand of a call", x);
    return x[0].operand(operand).data();
  }
};

/// (arrays...): a user's own kernel.
struct kernel_call {
  SINEW_OP(kernel_call, call, pinned, index, is_pure)
  int index = 0;         ///< Among the recorder's calls.
  bool is_pure = false;  ///< It lies in a differentiated function, and runs only for its results.
};

/// (a, b, product, scratch): CLBlast's matrix product.
struct gemm {
  SINEW_OP(gemm, call, pinned, is_double, m, n, k, a_transposed, b_transposed)
  bool is_double = false;
  std::size_t m = 0, n = 0, k = 0;
  bool a_transposed = false, b_transposed = false;

  [[nodiscard]] product_shape shape() const {
    return {is_double, m, n, k, a_transposed, b_transposed};
  }
};

}  // namespace op

inline value result_of(value call, int operand) {
  return call.owner->add(op::result{operand}, {call});
}

/// Writes a loop. Nodes go into its body until it is closed.
class loop_builder {
 public:
  explicit loop_builder(value count, bool conditional = false, std::int64_t max_steps = -1)
      : nodes_(*count.owner) {
    nodes_.open_scope(conditional);
    operands_ = {count, nodes_.add(op::counter{conditional, max_steps}), {}};
  }

  [[nodiscard]] value counter() const { return operands_[op::loop::counter_at]; }

  /// A new variable. It keeps its value from step to step, unless it is assigned.
  value carry(value initial) {
    const value variable = nodes_.add(op::variable{.identity = operands_.count()}, {initial});
    operands_.append({variable, variable});
    return variable;
  }
  void assign(value variable, value next) { operands_[place_of(variable) + 1] = next; }

  /// The loop goes on while `condition` holds, if there is one.
  value close(value condition = {}) {
    nodes_.close_scope();
    operands_[op::loop::condition_at] =
        condition ? condition : integer_constant(nodes_, element_type::boolean, 1);
    return loop_ = nodes_.add(op::loop{}, operands_);
  }

  /// The value of `variable` once the loop has ended.
  [[nodiscard]] value after(value variable) const { return result_of(loop_, place_of(variable)); }

 private:
  [[nodiscard]] int place_of(value variable) const {
    int at = op::loop::first_variable_at;
    while (operands_[at] != variable) at += 2;
    return at;
  }

  builder& nodes_;
  values operands_;
  value loop_;
};

/// `change(x)` if the scalar `condition` holds, and otherwise `x`. Only then does it cost anything.
inline value only_if(value condition, value x, const callback<value(value)>& change) {
  loop_builder once(condition, true);
  const value before = once.carry(x);
  once.assign(before, change(before));
  once.close();
  return once.after(before);
}

namespace op {

/// (source): a library's linear map onto an array of the same shape, such as a Fourier transform.
/// `gain` times the call `adjoint` is its transpose.
struct linear_call {
  SINEW_OP(linear_call, composite, guarded, index, adjoint, gain)
  int index = 0, adjoint = 0;  ///< Among the recorder's calls.
  std::int64_t gain = 0;       ///< As `to_word` writes it.

  static signature infer(const values& x, const signature& /*given*/) { return x[0].data(); }
  static bool is_weak(const values& /*x*/) { return false; }
  [[nodiscard]] value expand(const values& x, const signature& result) const {
    builder& nodes = *x[0].owner;
    if (result.size() == 0) return x[0];
    return result_of(
        nodes.add(kernel_call{index, true}, {x[0], nodes.add(undefined{}, {}, result)}), 1);
  }
};

}  // namespace op

/// The operand of a call that the `result` node stands for.
inline int source_of_result(const graph& nodes, const node& result) {
  return nodes[result.operands[0]].operands[result.as<op::result>().operand];
}

}  // namespace sinew::detail
