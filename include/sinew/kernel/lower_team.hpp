// Lowering the team of groups that runs a cooperative launch. A GPU's groups meet at a barrier
// after each kernel (cl/sinew/all_groups.cl), and a CPU's cores claim shares of it
// (cl/sinew/claimed_shares.cl).
#pragma once

#include "sinew/kernel/binder.hpp"

namespace sinew::detail {

class team_lowering {
 public:
  using group_emitter = callback<void(const kernel_ir&, term)>;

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

  /// Emits this member's groups of a sub-kernel.
  void run(const kernel_step& step, const group_emitter& emit_group) {
    if (state_.traits.gpu_schedules) return run_in_turns(step, emit_group);
    run_in_shares(step.part[0].groups(), [&](term group) { emit_group(step.part[0], group); });
  }

  /// Emits the wait for the other members' groups.
  void wait() {
    if (!state_.traits.gpu_schedules) return return_unless(emit(intrinsic::await_shares, {rank_}));
    emit(intrinsic::await_all_groups, {rank_, members_});
    state_.code.note_barrier();
  }

  void leave() {
    if (!state_.traits.gpu_schedules) emit(intrinsic::leave_shares, {});
  }

 private:
  void run_in_turns(const kernel_step& step, const group_emitter& emit_group) {
    const kernel_ir& part = step.part[0];
    const std::int64_t groups = part.groups();
    const term remaining = members_ + amount(groups - 1, false) - rank_;
    const term turns = narrow(apply(operation::divide, {remaining, members_}), 0, groups);
    const term first_turns = index_constant(state_.pool(), step.turns);
    const auto group_at = [&](term turn) {
      return narrow(rank_ + narrow(turn * members_, 0, groups), 0, groups + 1);
    };
    const term everyone = state_.local_id;
    // A sub-kernel has as many threads as the kernel around it, or one.
    const bool alone = part.group_size == 1;
    state_.code.only_if(alone ? is_equal(everyone, state_.zero()) : state_.always(), [&] {
      const int group_size = std::exchange(state_.group_size, part.group_size);
      if (alone) state_.local_id = state_.zero();
      if (step.turns > 0) {
        repeat(state_.zero(), lesser(first_turns, turns), step.turns - 1, [&](term turn) {
          state_.counters.push_back(step.counter);
          state_.counter_values.push_back(turn);
          emit_group(part, group_at(turn));
          state_.counters.pop_back();
          state_.counter_values.pop_back();
        });
      }
      if (step.turns == 0 || step.part.count() > 1) {
        repeat(first_turns, turns, groups, [&](term turn) {
          emit_group(step.part.back(), group_at(to_and_fro(turn, first_turns, turns)));
        });
      }
      state_.group_size = group_size;
    });
    state_.local_id = state_.thread_id = everyone;
  }

  /// Odd steps take their turns backwards, and so start with what the cache still holds.
  [[nodiscard]] term to_and_fro(term turn, term first, term end) const {
    if (end->high <= members_->high || state_.counters.empty()) return turn;
    const term step = state_.counter_values[0], one = constant_like(step, 1);
    const term is_odd = is_equal(apply(operation::bit_and, {step, one}), one);
    return narrow(choose(is_odd, first + end + amount(-1) - turn, turn), 0, turn->high);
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
