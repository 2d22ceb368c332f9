// Lowering the team of groups that runs a cooperative loop. A GPU's groups meet at a barrier after
// each kernel (cl/sinew/all_groups.cl), and a CPU's cores claim shares of it
// (cl/sinew/claimed_shares.cl).
#pragma once

#include "sinew/kernel/binder.hpp"

namespace sinew::detail {

class team_lowering {
 public:
  /// Emits the start of `join`, in a kernel of `groups` of which this is `group_id`.
  team_lowering(lowering_state& state, const kernel_step& join, term group_id, std::int64_t groups)
      : state_(state),
        shared_(address_of(state.pool(), state.arrays[join.array].buffer)),
        offset_(index_constant(state.pool(), join.other)),
        rank_(group_id),
        members_(index_constant(state.pool(), {groups, false})) {
    if (!state.traits.gpu_schedules) return;
    const int answer = add_array(state.arrays, element_type::u64, 1, memory_space::local);
    const term both =
        emit(intrinsic::join_groups, {address_of(state.pool(), answer)}, element_type::u64);
    const auto half = [&](intrinsic which, std::int64_t low) {
      const term made = narrow(call(which, element_type::i32, {both}), low, groups + 1);
      state.code.compute(made);
      return made;
    };
    rank_ = half(intrinsic::high_word, 0);
    members_ = half(intrinsic::low_word, 1);
    return_unless(is_less(rank_, members_));
  }

  /// Emits `group` for this member's groups of `part`, and waits for the other members' groups.
  void run(const kernel_ir& part, const callback<void(term)>& group) {
    state_.traits.gpu_schedules ? run_in_turns(part, group) : run_in_shares(part.groups(), group);
  }

  void leave() {
    if (!state_.traits.gpu_schedules) emit(intrinsic::leave_shares, {});
  }

 private:
  void run_in_turns(const kernel_ir& part, const callback<void(term)>& group) {
    const std::int64_t groups = part.groups();
    const term remaining = members_ + amount(groups - 1, false) - rank_;
    const term turns = narrow(apply(operation::divide, {remaining, members_}), 0, groups);
    const term everyone = state_.local_id;
    // A sub-kernel has as many threads as the kernel around it, or one.
    const bool alone = part.group_size == 1;
    state_.code.only_if(alone ? is_equal(everyone, state_.zero()) : state_.always(), [&] {
      const int group_size = std::exchange(state_.group_size, part.group_size);
      if (alone) state_.local_id = state_.zero();
      repeat(state_.zero(), turns, groups, [&](term turn) {
        group(narrow(rank_ + narrow(turn * members_, 0, groups), 0, groups + 1));
      });
      state_.group_size = group_size;
    });
    state_.local_id = state_.thread_id = everyone;
    emit(intrinsic::await_all_groups, {rank_, members_});
    state_.code.note_barrier();
  }

  /// A core starts with the same share in each step, whose data is then still in its cache.
  void run_in_shares(std::int64_t groups, const callback<void(term)>& group) {
    const amount members = members_->amounts.back();
    const amount each(divide_up(groups, members.value), false);
    repeat(state_.zero(), members_, members.value, [&](term turn) {
      const term share = wrap_index(rank_ + turn, members);
      state_.code.only_if(emit(intrinsic::claim_share, {rank_, share}), [&] {
        const term end = index_constant(state_.pool(), {groups, false});
        repeat(share * each, lesser(share * each + each, end), groups + 1, group);
        emit(intrinsic::finish_share, {share});
      });
    });
    return_unless(emit(intrinsic::await_shares, {rank_}));
  }

  void repeat(term from, term to, std::int64_t highest, const callback<void(term)>& body) {
    state_.code.loop({from, to, highest, highest}, {}, {}, [&](term at, const terms&) {
      body(at);
      return terms();
    });
  }

  void return_unless(term condition) {
    state_.code.add({.kind = instruction_kind::return_unless, .operands = {condition}});
  }

  /// The call is not interned, because equal calls must not be merged.
  term emit(intrinsic which, const terms& others, element_type type = element_type::boolean) {
    terms operands{shared_, offset_};
    operands.append(others);
    const term made = state_.pool().add(call_data(which, type, operands));
    state_.code.compute(made);
    return made;
  }

  lowering_state& state_;
  term shared_, offset_;  ///< the array and the position of the team's state
  term rank_, members_;
};

}  // namespace sinew::detail
