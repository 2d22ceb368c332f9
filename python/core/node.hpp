// The graph that Python builds. A node is one entry of a tape that has not been written yet, or an
// array in memory. The GIL guards all of it.
#pragma once

#include <cstring>
#include <memory>

#include "sinew/exec/recorder.hpp"

namespace sinew::detail::lazy {

struct node;
struct function;

/// A counted reference.
class node_ref {
 public:
  node_ref() = default;
  explicit node_ref(node* to) noexcept;
  node_ref(const node_ref& other) noexcept : node_ref(other.to_) {}
  node_ref(node_ref&& other) noexcept : to_(std::exchange(other.to_, nullptr)) {}
  node_ref& operator=(node_ref other) noexcept {
    std::swap(to_, other.to_);
    return *this;
  }
  ~node_ref();

  [[nodiscard]] node* get() const { return to_; }
  node& operator*() const { return *to_; }
  node* operator->() const { return to_; }

 private:
  node* to_ = nullptr;
};

using nodes = list<node_ref>;

enum class form : std::uint8_t {
  stored,     ///< Its elements are in `data`.
  number,     ///< A kernel argument, whose bytes are `word`.
  parameter,  ///< An argument of a function that is being traced. `word` is 1 for a counter.
  operation,  ///< The tape's operation `kind`, with its `attributes`.
  call,       ///< A call of `callee`. It has no value of its own.
  result,     ///< The result `word` of a call.
};

struct node : signature {
  form is = form::operation;
  node_kind kind = node_kind::input;
  op_role role = op_role::array;
  nodes operands{};
  list<std::int64_t> attributes{};
  std::int64_t word = 0;
  storage_ref data{};
  std::shared_ptr<const function> callee{};

  int weight = 0;            ///< The operations that it adds to a tape.
  std::uint64_t serial = 0;  ///< Operands have lower ones than their users.
  std::uint64_t trace = 0;   ///< The innermost trace on whose parameters it depends, or 0.
  int references = 0;
  int holders = 0;          ///< Those references that are Python's arrays.
  bool was_used = false;    ///< An evaluation has computed it without storing it.
  bool has_failed = false;  ///< Its evaluation threw, so only a request tries it again.
  int position = -1;        ///< In the subgraph that is being walked.
  node* older = nullptr;    ///< With `newer`, it links the nodes that have a weight.
  node* newer = nullptr;

  [[nodiscard]] int rank() const { return shape.count(); }
  [[nodiscard]] bool has_kind(node_kind which) const {
    return is == form::operation && kind == which;
  }
  template <class Op>
  [[nodiscard]] Op as() const {
    return attribute_reader{attributes.begin()}.read<Op>();
  }
};

/// The nodes that wait to be computed, in the order of their making.
struct pending_nodes {
  node* newest = nullptr;
  std::uint64_t next_serial = 1;
  std::uint64_t first_counted = 0;  ///< The serial from which `load` counts.
  std::int64_t load = 0;            ///< The sum of their weights.
  std::uint64_t history = 0;        ///< A hash of the last 16 operations.
};
inline pending_nodes pending;

/// A function that this thread is tracing. Its name is the serial of its first node.
struct open_trace {
  std::uint64_t name = 0;
  bool differentiates = false;  ///< It, or one around it, is traced for a gradient.
  const open_trace* outer = nullptr;
};
inline thread_local open_trace tracing;

/// Gives `made` its place in the graph.
node_ref add_node(std::unique_ptr<node> made);
node_ref stored_node(signature of, storage_ref data);
/// Makes `of` a stored node, and releases its operands.
void settle(node& of, storage_ref data);
/// Throws if `x` depends on the parameters of a trace that has ended.
void require_open_trace(const node& x);

template <class Op>
node_ref make(const Op& op, signature result, nodes operands = {}) {
  if (result.size() == 0) return stored_node(std::move(result), {});
  std::unique_ptr<node> made(
      new node{std::move(result), form::operation, Op::kind, Op::role, std::move(operands)});
  write_attributes(op, made->attributes);
  made->weight = 1;
  return add_node(std::move(made));
}

/// A kernel argument of a real `type`, with these bytes.
node_ref number_of(element_type type, std::int64_t bytes, const op::number& bounds = {});

template <element T>
node_ref number_of(T value) {
  std::int64_t bytes = 0;
  std::memcpy(&bytes, &value, sizeof value);
  return number_of(type_of<T>, bytes);
}

}  // namespace sinew::detail::lazy
