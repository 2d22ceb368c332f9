// A region being traced: the value of each container that it touches, scope by scope.
#pragma once

#include <fmt/core.h>

#include "sinew/base/error.hpp"
#include "sinew/base/shape_text.hpp"
#include "sinew/exec/statement.hpp"

namespace sinew::detail {

class region {
 public:
  /// A container's value in one of the open loops.
  struct carried {
    int variable = 0;
    op::variable
        op;  ///< its attributes, which are written again once the loop is known to assign it
    int attributes_end = 0;  ///< the place on the tape after them
    bool assigned = false;
  };

  struct variable {
    container_ref container;  ///< its `data` is null once the container is gone
    dims shape;
    dims first_shape;
    int node = 0;
    int input = -1;  ///< the node of the storage that it came with
    int born = 0;    ///< the depth of the loop that declared it
    bool assigned = false;
    std::uint64_t function = 0;  ///< the differentiated function that declared it, if any
    list<carried> levels{};      ///< for the loops deeper than `born`, outermost first
  };

  recorder tape;
  list<variable> variables;
  list<int> counters;  ///< of the open loops
  std::uint64_t scope = 0;
  std::uint64_t function = 0;  ///< names the innermost function that is being differentiated

  region() { scope = tape.region = new_identity(); }

  [[SINEW_COLD]] void declare(const container_ref& made) {
    const dims shape(made.shape.begin(), made.shape.end());
    const int node = tape.read({*made.data}, made.type, shape, false);
    variables.push_back({made, shape, shape, node, -1, counters.count(), true, function});
    addresses_.push(key_stack::key_of(made.data));
  }

  /// Notes that the container which has `data` is gone.
  void forget(const storage_ref* data) noexcept {
    if (const int at = position_of(data); at >= 0) variables[at].container.data = nullptr;
  }

  /// The entry of `container`, carried into every open loop.
  [[SINEW_COLD]] variable& find(const container_ref& container) {
    int at = position_of(container.data);
    if (at < 0) {
      at = variables.count();
      declare(container);
      variables[at].born = 0;
      variables[at].assigned = false;
      variables[at].function = 0;
      if (const int input = tape.input_of(*container.data); input >= 0)
        variables[at].input = tape.inputs[input].node;
    }
    variable& entry = variables[at];
    while (entry.born + entry.levels.count() < counters.count()) {
      save(entry);
      const int depth = entry.born + entry.levels.count() + 1;
      const op::variable unassigned{
          .assigned = false, .identity = tape.here().nodes, .depth = depth};
      entry.node = tape.add(unassigned, container.type, entry.shape, {entry.node});
      entry.levels.push_back({entry.node, unassigned, tape.tape.count()});
    }
    return entry;
  }

  [[SINEW_COLD]] void assign(const container_ref& target, int node, extents_view shape) {
    variable& entry = find(target);
    if (function != 0 && entry.function != function) {
      throw error(
          "a function that is differentiated changes a container from outside it. Declare the "
          "container inside the function, as a copy if need be.");
    }
    if (!entry.levels.empty() && !std::ranges::equal(shape, entry.shape)) {
      throw shape_error(
          fmt::format("a loop or when cannot change a container's shape from {} to {}. Give it "
                      "that shape before, or declare it inside.",
                      shape_text(entry.shape), shape_text(shape)));
    }
    save(entry);
    entry.shape = dims(shape.begin(), shape.end());
    std::ranges::copy(entry.shape, target.shape.begin());
    entry.node = node;
    entry.assigned = true;
    for (carried& level : entry.levels) level.assigned = true;
  }

  /// Closes the innermost loop, and gives its node.
  int close_loop(int count, int condition) {
    list<int> operands{count, counters.back(), condition};
    const int depth = counters.count();
    counters.pop_back();
    list<int> changed;
    for (int i = 0; i < variables.count(); ++i) {
      variable& each = variables[i];
      each.born = std::min(each.born, depth - 1);
      if (each.levels.empty() || each.born + each.levels.count() < depth) continue;
      const carried level = each.levels.back();
      each.levels.pop_back();
      if (!level.assigned) continue;
      mark_assigned(level);
      operands.append({level.variable, each.node});
      changed.push_back(i);
    }
    const int loop = tape.add(op::loop{}, element_type::i64, {}, operands);
    for (int i = 0; i < changed.count(); ++i) {
      variable& each = variables[changed[i]];
      each.node = tape.add(op::result{op::loop::first_variable_at + 2 * i}, each.container.type,
                           each.shape, {loop});
    }
    return loop;
  }

  /// What the region assigns, and to which containers.
  void list_outputs(list<tape_output>& outputs, list<storage_ref*>& targets) const {
    for (const variable& each : variables) {
      if (each.container.data == nullptr || !each.assigned) continue;
      const bool alone = each.input >= 0 && may_overwrite(*each.container.data, {.pinned = true});
      outputs.push_back({each.node, alone ? each.input : -1});
      targets.push_back(each.container.data);
    }
  }

  /// What a scope needs to undo its changes to `variables`.
  struct checkpoint {
    int variables = 0;
    int saved = 0;
    int enclosing = 0;  ///< the `variables` of the enclosing scope's checkpoint
  };

  checkpoint begin_scope() {
    return {variables.count(), saved_.count(), std::exchange(inherited_, variables.count())};
  }
  void end_scope(const checkpoint& begun) noexcept { inherited_ = begun.enclosing; }

  /// Puts the entries, and their containers' shapes, back as they were at `begun`. Containers that
  /// are gone stay gone.
  [[SINEW_COLD]] void restore(const checkpoint& begun) noexcept {
    const auto reshape = [](const variable& each, const dims& shape) {
      if (each.container.data != nullptr) std::ranges::copy(shape, each.container.shape.begin());
    };
    for (; saved_.count() > begun.saved; saved_.pop_back(), saved_at_.pop_back()) {
      variable& entry = variables[saved_at_.back()];
      saved_.back().container.data = entry.container.data;
      entry = std::move(saved_.back());
      reshape(entry, entry.shape);
    }
    for (; variables.count() > begun.variables; variables.pop_back())
      reshape(variables.back(), variables.back().first_shape);
    addresses_.truncate(begun.variables);
  }

 private:
  void mark_assigned(carried level) {
    level.op.assigned = true;
    list<std::int64_t> attributes;
    write_attributes(level.op, attributes);
    std::ranges::copy(attributes, &tape.tape[level.attributes_end - attributes.count()]);
  }

  /// A new container may have the address of one that is gone, so only the last entry counts.
  [[nodiscard]] int position_of(const storage_ref* data) const {
    const int at = addresses_.find(key_stack::key_of(data));
    return at >= 0 && variables[at].container.data == data ? at : -1;
  }

  /// Logs `entry` before it changes, if it is older than the innermost scope. `close_loop` need
  /// not call this: it changes only entries that its scope has declared or logged already.
  [[SINEW_COLD]] void save(const variable& entry) {
    const auto at = static_cast<int>(&entry - variables.begin());
    if (at >= inherited_) return;
    saved_.push_back(entry);
    saved_at_.push_back(at);
  }

  key_stack addresses_;   ///< of the containers in `variables`
  int inherited_ = 0;     ///< the number of entries that are older than the innermost scope
  list<variable> saved_;  ///< the undo log
  list<int> saved_at_;    ///< the position of each in `variables`
};

}  // namespace sinew::detail
