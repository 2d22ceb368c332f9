// The builder: the one way to add a node to a graph. It applies the operation's own rules.
//
// An operation is a struct of its attributes. It starts with SINEW_OP, and may have these members:
//   coerce(x, given)   converts and broadcasts the operands `x` to what the operation works on.
//   fold(x, given)     gives a simpler value that is equal, or none.
//   infer(x, given)    checks the operands, and gives the result's type and shape, which are
//                      otherwise `given`.
//   is_weak(x)         overrides the usual rule for weak floats.
//   expand(x, result)  writes a composite in simpler operations. A shorthand has only expand(x).
// `given` is the type and shape that the caller asks for. Rules take from it only what the operands
// and attributes leave open.
#pragma once

#include <string>

#include "sinew/base/error.hpp"
#include "sinew/base/shape_text.hpp"
#include "sinew/graph/graph.hpp"
#include "sinew/graph/types.hpp"

/// Declares an operation's `node_kind`, `op_role` and `op_motion`, and lists its attributes.
#define SINEW_OP(its_kind, its_role, its_motion, ...)          \
  static constexpr node_kind kind = node_kind::its_kind;       \
  static constexpr op_role role = op_role::its_role;           \
  static constexpr op_motion motion = op_motion::its_motion;   \
  static constexpr const char* attribute_names = #__VA_ARGS__; \
  template <class Visitor>                                     \
  [[gnu::always_inline]] void visit(Visitor& visitor) {        \
    visitor(__VA_ARGS__);                                      \
  }

namespace sinew::detail {

class builder;
struct expansion_target;

/// A node under construction, or none. It stays valid while its graph grows.
struct value {
  builder* owner = nullptr;
  int id = -1;

  explicit operator bool() const { return id >= 0; }
  bool operator==(const value&) const = default;

  /// The reference lasts only until the next node is added.
  [[nodiscard]] const node& data() const;
  [[nodiscard]] bool is(node_kind kind) const { return data().is(kind); }
  [[nodiscard]] element_type type() const { return data().type; }
  [[nodiscard]] dims shape() const { return data().shape; }
  [[nodiscard]] int rank() const { return data().shape.count(); }
  [[nodiscard]] std::int64_t extent(int axis) const { return data().shape[axis]; }
  [[nodiscard]] std::int64_t size() const { return data().size(); }
  [[nodiscard]] value operand(int i) const { return {owner, data().operands[i]}; }
};

using values = list<value>;

/// Throws `shape_error` unless `holds`. The message shows the shapes of the operands `x`.
inline void require(bool holds, const char* operation, const char* rule, const values& x) {
  if (holds) return;
  std::string text = std::string(operation) + ": " + rule + ". The operands are";
  for (const value each : x) text += ' ' + shape_text(each.shape());
  throw shape_error(text + '.');
}

template <class Op>
[[gnu::always_inline]] inline signature signature_of(const Op& op, const values& x,
                                                     const signature& given) {
  if constexpr (requires { op.infer(x, given); }) {
    return op.infer(x, given);
  } else {
    return given;
  }
}

class builder {
 public:
  graph nodes;
  /// The innermost loop in which new nodes are written.
  int scope = 0;
  /// While this is set, composites are expanded for it as they are added.
  expansion_target* target = nullptr;
  bool tracks_weak_floats = false;
  /// While this is set, markers stay, and so do shorthands that have a derivative of their own.
  bool awaits_differentiation = false;

  value operator[](int id) { return {this, id}; }

  template <class Op>
  requires(Op::role == op_role::shorthand) value
      add(const Op& op, const values& x, const signature& /*given*/ = {}) {
    const value expansion = op.expand(x);
    if constexpr (requires { Op::has_own_derivative; }) {
      if (!awaits_differentiation) return expansion;
      node made{signature(expansion.data()), Op::kind, Op::role};
      write_attributes(op, made.attributes);
      made.weak = expansion.data().weak;
      return place(std::move(made), x, Op::motion);
    }
    return expansion;
  }

  template <class Op>
  requires(Op::role != op_role::shorthand) value
      add(const Op& op, values x = {}, const signature& given = {}) {
    if constexpr (requires { op.coerce(x, given); }) op.coerce(x, given);
    if constexpr (requires { op.fold(x, given); }) {
      if (const value simpler = op.fold(x, given)) return simpler;
    }
    node made{signature_of(op, x, given), Op::kind, Op::role};
    write_attributes(op, made.attributes);
    if constexpr (requires { op.is_weak(x); }) {
      made.weak = op.is_weak(x);
    } else {
      made.weak = inherits_weakness(Op::role, x);
    }
    const value added = place(std::move(made), x, Op::motion);
    if constexpr (Op::role == op_role::composite) {
      if (target == nullptr) return added;
      if (!expansion_of(added)) remember(added, op.expand(x, signature(added.data())));
      return expansion_of(added);
    }
    return added;
  }

  /// Starts the body of a loop, in which the next nodes are written.
  void open_scope(bool conditional) {
    nodes.scopes.push_back({scope, nodes.scopes[scope].depth + 1, conditional});
    scope = nodes.scopes.count() - 1;
  }
  void close_scope() { scope = nodes.scopes[scope].parent; }

  /// The slot of a kernel argument with these bytes.
  int slot_of_known(std::int64_t bytes) {
    return nodes.statement_numbers + nodes.known_numbers.include(bytes);
  }

 private:
  /// A computed `float` is weak unless it comes from a `float` that is not.
  static bool inherits_weakness(op_role role, const values& x) {
    bool weak = role != op_role::array && role != op_role::source;
    for (const value each : x)
      weak &= widened(each.type()) != element_type::f32 || each.data().weak;
    return weak;
  }

  value place(node made, const values& x, op_motion motion) {
    made.weak &= tracks_weak_floats && made.type == element_type::f32;
    made.scope = motion == op_motion::pinned    ? scope
                 : motion == op_motion::guarded ? nodes.innermost_when(scope)
                                                : 0;
    for (const value each : x) {
      made.operands.push_back(each.id);
      const int theirs = each.data().scope;
      if (motion != op_motion::pinned &&
          nodes.scopes[theirs].depth > nodes.scopes[made.scope].depth)
        made.scope = theirs;
    }
    return {this, nodes.intern(std::move(made))};
  }

  value expansion_of(value composite) {
    return composite.id < expansions_.count() ? expansions_[composite.id] : value();
  }
  void remember(value composite, value expansion) {
    expansions_.resize(nodes.nodes.size());
    expansions_[composite.id] = expansion;
  }

  values expansions_;
};

inline const node& value::data() const { return owner->nodes[id]; }

/// Writes nodes in another scope for as long as it lives.
class scope_switch {
 public:
  scope_switch(builder& nodes, int scope)
      : builder_(nodes), outer_(std::exchange(nodes.scope, scope)) {}
  scope_switch(const scope_switch&) = delete;
  scope_switch& operator=(const scope_switch&) = delete;
  ~scope_switch() { builder_.scope = outer_; }

 private:
  builder& builder_;
  int outer_;
};

}  // namespace sinew::detail
