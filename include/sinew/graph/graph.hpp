// The graph of a statement or region. Equal subgraphs are one node, and operands come before their
// users.
#pragma once

#include <utility>

#include "sinew/base/element_type.hpp"
#include "sinew/base/key_map.hpp"
#include "sinew/base/list.hpp"
#include "sinew/graph/shape.hpp"
#include "sinew/graph/tape.hpp"

namespace sinew::detail {

/// What the passes need to know of an operation without knowing which it is.
enum class op_role : std::uint8_t {
  array,      ///< Its values lie in memory, whatever the planner decides.
  source,     ///< It has a formula that reads nothing.
  view,       ///< Its elements are elements of its first operand.
  formula,    ///< It is computed from its operands.
  call,       ///< It runs a loop or a foreign kernel. Its values are read through `result` nodes.
  composite,  ///< It is expanded into other operations before planning.
  shorthand,  ///< It is expanded as soon as it is added.
};

/// How far a node may move out of the loops in which it was written.
enum class op_motion : std::uint8_t {
  hoisted,  ///< Out of every loop and `when` on which its operands do not depend.
  guarded,  ///< The same, but never out of a `when`, since it is costly.
  pinned,   ///< Not at all.
};

struct signature {
  element_type type = element_type::f32;
  dims shape{};

  [[nodiscard]] std::int64_t size() const { return product(shape); }
  [[nodiscard]] std::int64_t bytes() const { return size() * bytes_of(type); }
};

struct node : signature {
  node_kind kind = node_kind::input;
  op_role role = op_role::array;
  list<int> operands{};
  list<std::int64_t> attributes{};  ///< Packed. `as` gives them their names and types.
  int scope = 0;      ///< The innermost loop on whose steps it depends. 0 is outside all loops.
  bool weak = false;  ///< It is a `float` that no user asked for. See passes/weak_floats.hpp.

  [[nodiscard]] bool is(node_kind which) const { return kind == which; }
  [[nodiscard]] bool is_array() const { return role == op_role::array; }
  /// Whether the node's elements lie in memory whatever fusion decides.
  [[nodiscard]] bool is_stored() const {
    return is_array() || is(node_kind::copy) || is(node_kind::materialize);
  }
  [[nodiscard]] bool is_source() const { return role == op_role::source; }
  [[nodiscard]] bool is_view() const { return role == op_role::view; }

  /// The attributes, which must be those of `Op`. A list of axes lasts as long as this node.
  template <class Op>
  [[nodiscard, gnu::always_inline]] Op as() const {
    return attribute_reader{attributes.begin()}.read<Op>();
  }
};

/// The body of a loop. A `when` is a loop of no step or one.
struct scope {
  int parent = 0;
  int depth = 0;
  bool conditional = false;
};

class graph {
 public:
  list<node> nodes;
  list<scope> scopes{scope()};
  list<tape_output> outputs;  ///< Here `replaces` is a node too.
  /// The count of the statement's own numbers. `known_numbers` take the slots after those.
  int statement_numbers = 0;
  /// Kernel arguments that the passes made, each with the bytes of its value at the front.
  list<std::int64_t> known_numbers;

  const node& operator[](int id) const { return nodes[id]; }
  [[nodiscard]] int count() const { return nodes.count(); }

  /// The id of the node that equals `made`, which is added if there is none.
  int intern(node made) {
    key_.clear();
    for (const int part : {static_cast<int>(made.kind), static_cast<int>(made.type), made.scope,
                           made.shape.count(), made.operands.count()})
      key_.push_back(part);
    key_.append(made.shape);
    for (const int operand : made.operands) key_.push_back(operand);
    key_.append(made.attributes);
    const int id = ids_.find_or_add(key_);
    if (id == count()) nodes.push_back(std::move(made));
    return id;
  }

  /// Whether the scope `inner` is `outer` or lies in it.
  [[nodiscard]] bool encloses(int outer, int inner) const {
    while (inner != outer && inner != 0) inner = scopes[inner].parent;
    return inner == outer;
  }

  [[nodiscard]] int innermost_when(int in_scope) const {
    while (in_scope != 0 && !scopes[in_scope].conditional) in_scope = scopes[in_scope].parent;
    return in_scope;
  }

  /// The first node at or under `id` that is not a view.
  [[nodiscard]] int under_views(int id) const {
    while (nodes[id].is_view()) id = nodes[id].operands[0];
    return id;
  }

  /// The first node at or under `id` that is not a reshape.
  [[nodiscard]] int under_reshape(int id) const {
    return nodes[id].is(node_kind::reshape) ? nodes[id].operands[0] : id;
  }

  /// A flag for each node that the outputs need. Loops and users' kernels may have other effects,
  /// so they always count.
  [[nodiscard]] list<int> live() const {
    list<int> needed = list<int>::filled(count(), 0);
    for (const tape_output& each : outputs) needed[each.node] = 1;
    for (int id = count() - 1; id >= 0; --id) {
      if (nodes[id].is(node_kind::kernel_call) || nodes[id].is(node_kind::loop)) needed[id] = 1;
      if (needed[id] == 0) continue;
      for (const int operand : nodes[id].operands) needed[operand] = 1;
    }
    return needed;
  }

 private:
  key_index ids_;
  lookup_key key_;  ///< Kept for its memory.
};

}  // namespace sinew::detail
