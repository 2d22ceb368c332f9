// Liveness: gives each array its buffer, so that what is no longer needed is overwritten in place.
#pragma once

#include <climits>

#include "sinew/plan/overwrite.hpp"

namespace sinew::detail {

class buffer_assignment {
 public:
  /// In the scope of `work`, `owned` may be overwritten once read, and `kept` must outlast it.
  /// `variables` are the arrays that its loop carries.
  buffer_assignment(planning& context, const stages& work, const list<int>& owned,
                    const list<int>& kept, list<int> variables = {})
      : context_(context), variables_(std::move(variables)) {
    last_read_ = occupant_ = list<int>::filled(context.arrays.count(), -1);
    for (int at = 0; at < work.count(); ++at) {
      for (const int array : work[at].reads) last_read_[array] = at;
    }
    for (const int array : kept) last_read_[array] = INT_MAX;
    for (const int array : owned) occupant_[context.buffer_of(array)] = array;
  }

  /// `work` with a copy in front of each stage that cannot take over what it changes.
  stages operator()(stages work) {
    stages result;
    for (int at = 0; at < work.count(); ++at) {
      stage& each = work[at];
      for (const in_place_alias& wanted : each.aliases) {
        if (context_.undefined.contains(wanted.from)) {
          settle(wanted.array, wanted.array);
        } else if (can_take(each, at, wanted)) {
          settle(wanted.array, context_.buffer_of(wanted.from));
        } else {
          result.push_back(copy_stage(context_, wanted.from, wanted.array));
          settle(wanted.array, wanted.array);
        }
      }
      if (each.kind == stage_kind::loop) finish_loop(each);
      for (const store& target : each.work.stores) apply_alias_hint(each, at, target);
      result.push_back(std::move(each));
    }
    result.erase_if([](const stage& s) { return s.kind == stage_kind::phase && s.writes.empty(); });
    return result;
  }

 private:
  void settle(int array, int buffer) {
    context_.arrays[array].buffer = buffer;
    occupant_[buffer] = array;
  }

  [[nodiscard]] bool can_take(const stage& in, int at, const in_place_alias& wanted) const {
    const int buffer = context_.buffer_of(wanted.from);
    if (occupant_[buffer] != wanted.from || last_read_[wanted.from] > at) return false;
    // Memory that changed hands between two carried arrays could not be swapped back.
    const int hint = context_.alias_hints[wanted.array];
    for (const int variable : variables_) {
      if (context_.buffer_of(variable) == buffer && hint >= 0 && hint != variable) return false;
    }
    if (in.kind == stage_kind::phase)
      return can_overwrite(in, store_to(in, wanted.array), wanted.from);
    // A loop or a call may still read the old values under their own name, or copy them.
    return !in.arguments.contains(wanted.from) &&
           std::ranges::count(in.aliases, wanted.from, &in_place_alias::from) == 1 &&
           std::ranges::none_of(in.body,
                                [&](const stage& s) { return s.reads.contains(wanted.from); });
  }

  void apply_alias_hint(const stage& in, int at, const store& target) {
    if (context_.buffer_of(target.array) != target.array || occupant_[target.array] >= 0) return;
    const int hint = context_.alias_hints[target.array];
    const int buffer = hint < 0 ? target.array : context_.buffer_of(hint);
    const int present = occupant_[buffer];
    const array_info& mine = context_.arrays[target.array];
    const bool granted =
        present >= 0 && last_read_[present] <= at && context_.arrays[buffer].size == mine.size &&
        context_.arrays[buffer].type == mine.type && can_overwrite(in, target, present);
    settle(target.array, granted ? buffer : target.array);
  }

  void finish_loop(stage& loop) {
    list<int> variables;
    list<int> nexts;
    for (const in_place_alias& each : loop.carried) {
      variables.push_back(each.array);
      nexts.push_back(each.from);
    }
    for (const in_place_alias& each : loop.results)
      settle(each.array, context_.buffer_of(each.from));
    loop.body = buffer_assignment(context_, loop.body, variables, nexts, variables)(loop.body);
    loop.carried.erase_if([&](const in_place_alias& each) {
      return context_.buffer_of(each.array) == context_.buffer_of(each.from);
    });
  }

  planning& context_;
  list<int> variables_;
  list<int> last_read_;
  list<int> occupant_;  ///< of each buffer that this scope may overwrite
};

}  // namespace sinew::detail
