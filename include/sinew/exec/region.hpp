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
    int flag = 0;  ///< the word of the tape that says whether the loop assigns it
    bool assigned = false;
  };

  struct variable {
    container_ref container;  ///< its `data` is null once the container is gone
    words shape;
    words first_shape;
    int node = 0;
    int input = -1;  ///< the node of the storage that it came with
    int born = 0;    ///< the depth of the loop that declared it
    bool assigned = false;
    list<carried> levels{};  ///< for the loops deeper than `born`, outermost first
  };

  recorder tape;
  list<variable> variables;
  list<int> counters;  ///< of the open loops
  std::uint64_t scope = 0;

  region() { scope = tape.region = new_identity(); }

  [[SINEW_COLD]] void declare(const container_ref& made) {
    const words shape(made.shape.begin(), made.shape.end());
    const int node = tape.read({*made.data}, made.type, shape, false);
    variables.push_back({made, shape, shape, node, -1, counters.count(), true});
  }

  /// The entry of `container`, carried into every open loop.
  [[SINEW_COLD]] variable& find(const container_ref& container) {
    auto found = std::ranges::find_if(
        variables, [&](const variable& each) { return each.container.data == container.data; });
    if (found == variables.end()) {
      declare(container);
      found = variables.end() - 1;
      found->born = 0;
      found->assigned = false;
      for (const recorder::input& each : tape.inputs) {
        if (each.data == *container.data) found->input = each.node;
      }
    }
    variable& entry = *found;
    while (entry.born + entry.levels.count() < counters.count()) {
      const int depth = entry.born + entry.levels.count() + 1;
      entry.node = tape.add(node_kind::variable, container.type, entry.shape, {entry.node},
                            {0, tape.here().nodes, depth});
      entry.levels.push_back({entry.node, tape.tape.count() - 3});
    }
    return entry;
  }

  [[SINEW_COLD]] void assign(const container_ref& target, int node, extents_view shape) {
    variable& entry = find(target);
    if (!entry.levels.empty() && !std::ranges::equal(shape, entry.shape)) {
      throw shape_error(
          fmt::format("a loop or when cannot change a container's shape from {} to {}. Give it "
                      "that shape before, or declare it inside.",
                      shape_text(entry.shape), shape_text(shape)));
    }
    entry.shape = words(shape.begin(), shape.end());
    std::ranges::copy(entry.shape, target.shape.begin());
    entry.node = node;
    entry.assigned = true;
    for (carried& level : entry.levels) level.assigned = true;
  }

  /// Closes the innermost loop, and gives its node.
  int close_loop(int condition) {
    list<int> operands{counters.back(), condition};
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
      tape.tape[level.flag] = 1;
      operands.append({level.variable, each.node});
      changed.push_back(i);
    }
    const int loop = tape.add(node_kind::loop, element_type::i64, {}, operands);
    for (int i = 0; i < changed.count(); ++i) {
      variable& each = variables[changed[i]];
      each.node =
          tape.add(node_kind::result, each.container.type, each.shape, {loop, operands[2 + 2 * i]});
    }
    return loop;
  }

  /// What the region assigns, and to which containers.
  void list_outputs(list<tape_output>& outputs, list<storage_ref*>& targets) const {
    for (const variable& each : variables) {
      if (each.container.data == nullptr || !each.assigned) continue;
      // Its holders are the container and the tape.
      const bool alone = each.input >= 0 && each.container.data->use_count() == 2;
      outputs.push_back({each.node, alone ? each.input : -1});
      targets.push_back(each.container.data);
    }
  }

  /// Goes back to the entries `earlier`. Containers that are gone stay gone.
  void restore(list<variable> earlier) noexcept {
    for (int i = 0; i < variables.count(); ++i) {
      const container_ref& container = variables[i].container;
      if (i < earlier.count()) earlier[i].container.data = container.data;
      if (container.data == nullptr) continue;
      std::ranges::copy(i < earlier.count() ? earlier[i].shape : variables[i].first_shape,
                        container.shape.begin());
    }
    variables = std::move(earlier);
  }
};

}  // namespace sinew::detail
