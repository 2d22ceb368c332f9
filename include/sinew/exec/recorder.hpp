// The recorder: expressions write themselves onto its tape, with their arguments beside it.
#pragma once

#include <initializer_list>
#include <memory>
#include <span>

#include "sinew/base/element_type.hpp"
#include "sinew/base/key_map.hpp"
#include "sinew/base/list.hpp"
#include "sinew/exec/key_stack.hpp"
#include "sinew/exec/storage.hpp"
#include "sinew/graph/ops.hpp"
#include "sinew/passes/autodiff/context.hpp"

namespace sinew::detail {

class buffer;
class device;

using extents_view = std::span<const std::int64_t>;

/// Work that the planner cannot see into.
class opaque_call {
 public:
  virtual ~opaque_call() = default;
  virtual void run(device& on, std::span<const buffer* const> arrays) const = 0;
  [[nodiscard]] virtual const std::string& name() const = 0;
};

/// A container's value at one moment: its storage or, while a region is traced, a node.
struct snapshot {
  storage_ref data;
  int node = -1;
  std::uint64_t region = 0;
};

/// A number for each value that it is called for. Copies of one number in an expression are one
/// argument, which they could not be by value: equal values must not change the kernel.
[[nodiscard]] std::uint64_t new_identity();

struct recording;

class recorder {
 public:
  struct input {
    storage_pin data;
    int node = 0;
    int temporaries = 0;  ///< the holders of `data` that die with the statement
  };

  lookup_key tape;
  list<input> inputs;
  list<std::int64_t> numbers;  ///< each with the bytes of its value at the front
  list<std::shared_ptr<const opaque_call>> calls;
  std::uint64_t region = 0;
  int custom_gradients = 0;                                  ///< how many it has recorded
  decltype(gradient_options::pass) differentiate = nullptr;  ///< set once a gradient is recorded

  /// Appends a node, and gives its number.
  template <class Op>
  int add(const Op& op, element_type type, extents_view shape, std::span<const int> operands = {}) {
    const int node = start_node(Op::kind, type, shape, operands);
    write_attributes(op, tape);
    return node;
  }
  template <class Op>
  int add(const Op& op, element_type type, extents_view shape,
          std::initializer_list<int> operands) {
    return add(op, type, shape, std::span(operands));
  }
  /// The same for an operation whose attributes are words already.
  int add_packed(node_kind kind, element_type type, extents_view shape,
                 std::span<const int> operands, std::span<const std::int64_t> attributes) {
    const int node = start_node(kind, type, shape, operands);
    for (const std::int64_t word : attributes) tape.push_back(word);
    return node;
  }

  /// The node for `value`. It is `temporary` if its holder dies with the statement.
  int read(const snapshot& value, element_type type, extents_view shape, bool temporary);
  /// The position of `data` among the inputs, or -1.
  [[nodiscard]] int input_of(const storage_ref& data) const {
    return input_keys_.find(key_stack::key_of(data.get()));
  }
  /// Counts a temporary holder of `value`, which the statement does not read through it.
  void count_temporary(const snapshot& value);
  /// A kernel argument with these `bytes`. Its slot is filled into `op`.
  int number(std::uint64_t identity, element_type type, std::int64_t bytes, op::number op = {});
  /// A `float` argument that keeps all the digits of `value`, for a formula that is widened.
  int weak_number(std::uint64_t identity, float rounded, double value);
  /// Puts the numbers of a plan after the statement's own, in place of those of any other plan.
  void set_known_numbers(std::span<const std::int64_t> known) {
    numbers.truncate(own_numbers_);
    for (const std::int64_t each : known) numbers.push_back(each);
  }

  /// Appends a tape that was traced earlier, inside `depth` loops, with `arguments` in place of its
  /// parameters. Gives the new number of each of its nodes.
  list<int> append(const recording& earlier, int depth, bool temporary,
                   std::span<const int> arguments);

  /// The node that the erased expression `shared` was given in this statement, or -1.
  [[nodiscard]] int recorded(const void* shared) const;
  void remember(const void* shared, int node);
  void end_statement();

  struct mark {
    int words = 0;
    int nodes = 0;
    int inputs = 0;
    int numbers = 0;
    int identities = 0;
    int calls = 0;
  };
  [[nodiscard]] mark here() const {
    return {tape.count(),          nodes_,       inputs.count(), own_numbers_,
            number_nodes_.count(), calls.count()};
  }
  /// Forgets all that came after `at`, and keeps the memory.
  void rewind(const mark& at);

 private:
  int start_node(node_kind kind, element_type type, extents_view shape,
                 std::span<const int> operands);

  int nodes_ = 0;
  int own_numbers_ = 0;
  key_stack input_keys_;
  key_stack identities_;  ///< of the numbers
  list<int> number_nodes_;
  key_stack shared_;  ///< the erased expressions of this statement that have several users
  list<int> shared_nodes_;
};

}  // namespace sinew::detail
