// Lowered code: instructions over terms, and the builder that places each term once.
#pragma once

#include <utility>

#include "sinew/base/callback.hpp"
#include "sinew/kernel/algebra.hpp"
#include "sinew/kernel/kernel.hpp"

namespace sinew::detail {

enum class instruction_kind : std::uint8_t {
  let,      ///< defines the term operands[0]
  declare,  ///< variable operands[0] = operands[1]
  assign,   ///< variable operands[0] = operands[1]
  /// Array[operands[0]] = operands[1] where operands[2]. A scalar position stores `width`
  /// contiguous elements.
  store,
  loop,           ///< for operands[0] in [operands[1], operands[2]), with `#pragma unroll width`
  branch,         ///< if operands[0]
  break_unless,   ///< unless operands[0]
  return_unless,  ///< unless operands[0]
  barrier,
  swap,  ///< swaps the pointers operands[0] and operands[1]
};

struct instruction {
  instruction_kind kind = instruction_kind::let;
  terms operands{};
  int array = 0;
  int width = 1;
  write_mode mode = write_mode::assign;
  std::int64_t iterations = 0;  ///< a bound on a loop's trip count
  bool tail_mask = false;       ///< if the predicate holds in the first lane, it holds in all
  list<instruction> body{};
};

enum class access_kind : std::uint8_t { read, write };

/// The values of a loop's counter: from `from` up to `to`.
struct loop_range {
  term from;
  term to;
  std::int64_t highest;     ///< a bound on the counter
  std::int64_t iterations;  ///< a bound on the trip count
};

/// Builds nested blocks of instructions. It defines each term once, in the outermost block that has
/// its operands, and inserts the barriers that accesses to shared arrays need.
class code_builder {
 public:
  explicit code_builder(term_pool& pool) : pool_(pool) { blocks_.push_back({}); }

  [[nodiscard]] term_pool& pool() const { return pool_; }
  [[nodiscard]] int depth() const { return blocks_.count(); }
  list<instruction> take() { return std::move(blocks_[0].instructions); }

  /// Creates a value that is defined at this point. It gets a new name unless one is given.
  term variable(element_type type, int width = 1, std::int64_t low = -unbounded,
                std::int64_t high = unbounded, std::int64_t name = -1) {
    const term made = pool_.add({.kind = term_kind::variable,
                                 .type = type,
                                 .value = name < 0 ? pool_.count() : name,
                                 .low = low,
                                 .high = high,
                                 .width = width});
    depth_of_[made] = depth();
    return made;
  }

  /// Defines `value` unless it is in scope, and returns the depth of the block that defines it.
  int compute(term value) {
    if (depth_of_[value] != 0) return depth_of_[value];
    int at = 1;
    for (const term operand : value->operands) at = std::max(at, compute(operand));
    if (is_literal(value)) return at;
    // Hoisting is limited: a load may be in bounds only under a branch, and a call may involve
    // other threads.
    const bool pinned = value->kind == term_kind::call && !value->operands.empty();
    at = pinned ? depth() : value->kind == term_kind::load ? std::max(at, branch_depth_) : at;
    blocks_[at - 1].instructions.push_back({.kind = instruction_kind::let, .operands = {value}});
    blocks_[at - 1].computed.push_back(value);
    if (value->kind == term_kind::load && watched_.contains(static_cast<int>(value->value)))
      blocks_[at - 1].pending.include({static_cast<int>(value->value), access_kind::read});
    return depth_of_[value] = at;
  }

  static bool is_literal(term value) {
    using enum term_kind;
    return value->kind == constant || value->kind == number || value->kind == counter ||
           value->kind == ramp || value->kind == address || is_index_constant(value);
  }

  void add(instruction made) {
    for (const term operand : made.operands) compute(operand);
    blocks_.back().instructions.push_back(std::move(made));
  }

  /// Emits a loop around `body`, with `state` as its loop-carried values. `widths` gives the lanes
  /// of any value that `body` widens to a vector.
  terms loop(const loop_range& range, const terms& state, const list<int>& widths,
             const callback<terms(term, terms)>& body, int pragma_unroll = 1) {
    const auto [from, to, highest, iterations] = range;
    compute(from);
    compute(to);
    const terms variables = declare(state, widths);
    blocks_.push_back({});
    const term counter = variable(from->type, 1, 0, highest);
    assign(variables, body(counter, current(variables)));
    if (conflicts(blocks_.back().exposed)) barrier();
    close({.kind = instruction_kind::loop,
           .operands = {counter, from, to},
           .width = pragma_unroll,
           .iterations = iterations});
    return current(variables);
  }

  /// Emits a branch that runs `body`, which may change `state`, only if `condition` holds.
  terms branch(term condition, const terms& state, const list<int>& widths,
               const callback<terms(terms)>& body) {
    if (is_true(condition)) return body(state);
    compute(condition);
    const terms variables = declare(state, widths);
    blocks_.push_back({});
    const int outer_depth = std::exchange(branch_depth_, depth());
    assign(variables, body(current(variables)));
    branch_depth_ = outer_depth;
    close({.kind = instruction_kind::branch, .operands = {condition}});
    return current(variables);
  }

  void only_if(term condition, const callback<void()>& body) {
    branch(condition, {}, {}, [&](const terms&) {
      body();
      return terms();
    });
  }

  /// Records each later load of `array` at the place where it is emitted. A barrier may separate
  /// that place from `note_access`, as when the load's position depends on a reduction.
  void watch(int array) { watched_.include(array); }

  /// Records an access to an array that other threads use, after a barrier if it conflicts with an
  /// earlier one.
  void note_access(int array, access_kind kind) {
    if (conflicts({{array, kind}})) barrier();
    note_safe_access(array, kind);
  }

  /// Records an access that the caller knows not to conflict with earlier ones.
  void note_safe_access(int array, access_kind kind) {
    blocks_.back().pending.include({array, kind});
    if (!blocks_.back().fenced) blocks_.back().exposed.include({array, kind});
  }

  /// Emits a barrier if any access is pending, so that a following loop needs none in each
  /// iteration.
  void flush_accesses() {
    if (!blocks_.back().pending.empty()) barrier();
  }

  void barrier() {
    add({.kind = instruction_kind::barrier});
    note_barrier();
  }

  /// Records a barrier that a called helper contains.
  void note_barrier() {
    blocks_.back().pending.clear();
    blocks_.back().fenced = true;
  }

 private:
  struct access {
    int array;
    access_kind kind;
    bool operator==(const access&) const = default;
  };

  struct block {
    list<instruction> instructions;
    terms computed;
    list<access> pending;  ///< the accesses since the last barrier
    list<access> exposed;  ///< the accesses before the block's first barrier
    bool fenced = false;
  };

  /// Whether any of `later` conflicts with an access since the last dominating barrier.
  [[nodiscard]] bool conflicts(const list<access>& later) const {
    for (int at = depth() - 1; at >= 0; --at) {
      for (const access& before : blocks_[at].pending) {
        for (const access& after : later) {
          const bool writes = before.kind == access_kind::write || after.kind == access_kind::write;
          if (before.array == after.array && writes) return true;
        }
      }
      if (blocks_[at].fenced) break;
    }
    return false;
  }

  void close(instruction header) {
    block done = std::move(blocks_.back());
    blocks_.pop_back();
    for (const term each : done.computed) depth_of_[each] = 0;
    block& outer = blocks_.back();
    // A loop may exit at its top, so the accesses before its first barrier stay pending too.
    done.pending.append(done.exposed);
    for (const access& each : done.pending) outer.pending.include(each);
    for (const access& each : done.exposed) {
      if (!outer.fenced) outer.exposed.include(each);
    }
    header.body = std::move(done.instructions);
    outer.instructions.push_back(std::move(header));
  }

  terms declare(const terms& state, const list<int>& widths) {
    terms variables;
    for (int i = 0; i < state.count(); ++i) {
      variables.push_back(variable(state[i]->type, std::max(state[i]->width, widths[i])));
      add({.kind = instruction_kind::declare, .operands = {variables[i], state[i]}});
    }
    return variables;
  }

  /// Returns new versions of `variables`, so that no term computed from their old values is reused.
  terms current(terms variables) {
    for (term& each : variables) {
      each = variable(each->type, each->width, each->low, each->high, each->value);
    }
    return variables;
  }

  void assign(const terms& variables, const terms& values) {
    for (const term value : values) compute(value);
    for (int i = 0; i < variables.count(); ++i) {
      add({.kind = instruction_kind::assign, .operands = {variables[i], values[i]}});
    }
  }

  term_pool& pool_;
  list<block> blocks_;
  list<int> watched_;
  term_table<int> depth_of_;  ///< 0 for a term that no open block defines
  int branch_depth_ = 1;      ///< the depth of the innermost branch
};

}  // namespace sinew::detail
