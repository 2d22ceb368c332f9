// Liveness: gives each array its home, so that what is no longer needed is overwritten in place.
#pragma once

#include <climits>

#include "sinew/plan/overwrite.hpp"

namespace sinew::detail {

class home_assignment {
 public:
  /// In the scope of `work`, `owned` may be overwritten once read, and `kept` must outlast it.
  /// `variables` are the arrays that its loop carries.
  home_assignment(planning& context, const stages& work, const list<int>& owned,
                  const list<int>& kept, list<int> variables = {})
      : context_(context), variables_(std::move(variables)) {
    last_read_ = occupant_ = list<int>::filled(context.arrays.count(), -1);
    for (int at = 0; at < work.count(); ++at) {
      for (const int array : work[at].reads) last_read_[array] = at;
    }
    for (const int array : kept) last_read_[array] = INT_MAX;
    for (const int array : owned) occupant_[context.home(array)] = array;
  }

  /// `work` with a copy in front of each stage that cannot take over what it changes.
  stages operator()(stages work) {
    stages result;
    for (int at = 0; at < work.count(); ++at) {
      stage& each = work[at];
      for (const takeover& wanted : each.takeovers) {
        if (can_take(each, at, wanted)) {
          settle(wanted.array, context_.home(wanted.from));
        } else {
          result.push_back(copy_stage(context_, wanted.from, wanted.array));
          settle(wanted.array, wanted.array);
        }
      }
      if (each.kind == stage_kind::loop) finish_loop(each);
      for (const store& target : each.work.stores) grant_wish(each, at, target);
      result.push_back(std::move(each));
    }
    result.erase_if([](const stage& s) { return s.kind == stage_kind::phase && s.writes.empty(); });
    return result;
  }

 private:
  void settle(int array, int home) {
    context_.arrays[array].home = home;
    occupant_[home] = array;
  }

  [[nodiscard]] bool can_take(const stage& in, int at, const takeover& wanted) const {
    const int home = context_.home(wanted.from);
    if (occupant_[home] != wanted.from || last_read_[wanted.from] > at) return false;
    // Memory that changed hands between two carried arrays could not be swapped back.
    const int wish = context_.wishes[wanted.array];
    for (const int variable : variables_) {
      if (context_.home(variable) == home && wish >= 0 && wish != variable) return false;
    }
    if (in.kind == stage_kind::phase)
      return can_overwrite(in, store_to(in, wanted.array), wanted.from);
    // A loop or a call may still read the old values under their own name, or copy them.
    return !in.arguments.contains(wanted.from) &&
           std::ranges::count(in.takeovers, wanted.from, &takeover::from) == 1 &&
           std::ranges::none_of(in.body,
                                [&](const stage& s) { return s.reads.contains(wanted.from); });
  }

  void grant_wish(const stage& in, int at, const store& target) {
    if (context_.home(target.array) != target.array || occupant_[target.array] >= 0) return;
    const int wish = context_.wishes[target.array];
    const int home = wish < 0 ? target.array : context_.home(wish);
    const int present = occupant_[home];
    const array_info& mine = context_.arrays[target.array];
    const bool granted =
        present >= 0 && last_read_[present] <= at && context_.arrays[home].size == mine.size &&
        context_.arrays[home].type == mine.type && can_overwrite(in, target, present);
    settle(target.array, granted ? home : target.array);
  }

  void finish_loop(stage& loop) {
    list<int> variables;
    list<int> nexts;
    for (const takeover& each : loop.carried) {
      variables.push_back(each.array);
      nexts.push_back(each.from);
    }
    for (const takeover& each : loop.results) settle(each.array, context_.home(each.from));
    loop.body = home_assignment(context_, loop.body, variables, nexts, variables)(loop.body);
    loop.carried.erase_if([&](const takeover& each) {
      return context_.home(each.array) == context_.home(each.from);
    });
  }

  planning& context_;
  list<int> variables_;
  list<int> last_read_;
  list<int> occupant_;  ///< of each home that this scope may overwrite
};

}  // namespace sinew::detail
