// Lays the buffers of a plan in blocks of memory. A buffer that is done with hands its block on.
#pragma once

#include <climits>

#include "sinew/plan/plan.hpp"

namespace sinew::detail {

class block_assignment {
 public:
  block_assignment(plan& made, const planning& context)
      : plan_(made), context_(context), last_use_(list<int>::filled(context.arrays.count(), -1)) {
    for (const plan_step& top : made.steps) {
      used_.push_back({});
      for_each_plan_step({top}, [&](const plan_step& step) { note_uses(step); });
    }
    used_.push_back({});
    for (const int array : made.outputs) last_use_[exact_.push_back(use(array))] = used_.count();
  }

  void operator()(const list<int>& inputs) {
    plan_.block_of = list<int>::filled(context_.arrays.count(), -1);
    for (const int array : inputs) add_block(array, INT_MAX);
    for (const int array : {plan_.arrivals, plan_.report}) {
      if (array >= 0) add_block(array, INT_MAX);
    }
    for (int at = 0; at < used_.count(); ++at) {
      for (const int array : used_[at]) {
        if (plan_.block_of[array] < 0) place(array, at);
      }
    }
    for (int array = 0; array < plan_.block_of.count(); ++array)
      plan_.block_of[array] = plan_.block_of[context_.buffer_of(array)];
  }

 private:
  struct block_state {
    int busy_until = 0;
    bool may_grow = true;
  };

  int use(int array) {
    const int buffer = context_.buffer_of(array);
    used_.back().include(buffer);
    last_use_[buffer] = used_.count() - 1;
    return buffer;
  }

  void note_uses(const plan_step& step) {
    for (const int array : step.arguments) use(array);
    if (step.limit >= 0) use(step.limit);
    for (const in_place_alias& each : step.swaps) exact_.append({use(each.array), use(each.from)});
    for (const parameter& each : step.kernel.parameters) {
      if (each.from == parameter::source::array) use(static_cast<int>(each.value));
    }
  }

  [[nodiscard]] std::int64_t bytes(int array) const {
    return context_.arrays[array].size * bytes_of(context_.arrays[array].type);
  }

  void add_block(int array, int until) {
    plan_.block_of[array] = plan_.block_bytes.count();
    plan_.block_bytes.push_back(bytes(array));
    blocks_.push_back({until, !exact_.contains(array)});
  }

  /// Takes the idle block that is nearest in size, and enlarges it if need be.
  void place(int array, int at) {
    const bool is_exact = exact_.contains(array);
    const auto spare = [&](int block) { return plan_.block_bytes[block] - bytes(array); };
    int best = -1;
    for (int block = 0; block < blocks_.count(); ++block) {
      const bool fits = is_exact ? spare(block) == 0 : spare(block) >= 0 || blocks_[block].may_grow;
      if (fits && blocks_[block].busy_until < at &&
          (best < 0 || std::abs(spare(block)) < std::abs(spare(best))))
        best = block;
    }
    if (best < 0) return add_block(array, last_use_[array]);
    plan_.block_of[array] = best;
    plan_.block_bytes[best] = std::max(plan_.block_bytes[best], bytes(array));
    blocks_[best] = {last_use_[array], blocks_[best].may_grow && !is_exact};
  }

  plan& plan_;
  const planning& context_;
  list<list<int>> used_;  ///< the buffers of each step, and then the outputs
  list<int> last_use_;
  list<int> exact_;  ///< the buffers whose block a container may take, so its size must be theirs
  list<block_state> blocks_;
};

}  // namespace sinew::detail
