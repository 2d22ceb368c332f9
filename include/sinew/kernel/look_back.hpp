// The look-back of a scan that is split over groups. Each group posts the total of its part, and
// waits for those of the parts before it.
//
// The totals form a tree of radix `look_back_radix`, and the last part of a block posts the block's
// total on the level above. So the order of the merges is fixed, and results repeat bit for bit. A
// group waits only for groups that took an earlier ticket, which have therefore started.
#pragma once

#include "sinew/kernel/binder.hpp"
#include "sinew/kernel/reducer.hpp"

namespace sinew::detail {

inline constexpr std::int64_t look_back_radix = 32;

/// Where the totals of one line of a scan lie in its array of mailboxes. A mailbox has a flag and
/// 32 bits of a value in one word, so that no fence is needed between them.
struct mailbox_layout {
  list<std::int64_t> offsets;      ///< of each entry of a state, and then the size of a state
  list<std::int64_t> level_start;  ///< the first state of each level, and then the number of states

  mailbox_layout(term total, std::int64_t parts) : offsets{0}, level_start{0} {
    for (const term each : reducer(total).start())
      offsets.push_back(offsets.back() + (bytes_of(each->type) > 4 ? 2 : 1));
    for (; parts > 1; parts = divide_up(parts, look_back_radix))
      level_start.push_back(level_start.back() + parts);
  }

  [[nodiscard]] int levels() const { return level_start.count() - 1; }
  [[nodiscard]] std::int64_t size() const { return level_start.back() * offsets.back(); }
};

/// Returns the prefixes that precede `part`, from the inside out. `total` is that part's own, and
/// the mailboxes of its line start at `first` in `array`.
inline list<terms> look_back(term total, term part, int array, term first) {
  const term all = total->pool->intern({.kind = term_kind::look_back,
                                        .type = total->type,
                                        .operands = {total, part, first},
                                        .value = array});
  list<terms> prefixes =
      list<terms>::filled(mailbox_layout(total, extent_of(part)).levels(), reducer(total).start());
  int entry = 0;
  for (terms& prefix : prefixes) {
    for (term& each : prefix) each = component(all, entry++, each->type);
  }
  return prefixes;
}

class look_back_lowering {
 public:
  look_back_lowering(lowering_state& state, term look_back, const unrolled_copy& where)
      : state_(state),
        how_(look_back->operands[0]),
        layout_(look_back->operands[0], extent_of(look_back->operands[1])),
        mailboxes_(address_of(state.pool(), state.arrays[look_back->value].buffer)) {
    binder bind(state, where);
    total_ = bind(state_of(look_back->operands[0]));
    part_ = bind(look_back->operands[1]);
    first_ = bind(look_back->operands[2]);
  }

  /// Returns the concatenated prefixes.
  terms run() {
    terms blocks{part_};
    while (blocks.count() < layout_.levels())
      blocks.push_back(quotient(blocks.back(), look_back_radix));
    // The last part of a block posts before it waits for other blocks, or they would form one
    // chain. Higher blocks lie so far apart that their levels can be awaited together.
    const bool is_wide = state_.group_size >= look_back_radix * (blocks.count() - 1);
    terms prefixes;
    term posts = is_equal(state_.local_id, state_.zero());
    list<int> fetched;
    for (int level = 0, first_fetched = 0; level < blocks.count(); ++level) {
      post(posts, state_at(level, blocks[level]));
      if (state_.group_size >= look_back_radix && (level < 2 || !is_wide)) {
        first_fetched = level;
        fetched =
            fetch(level, blocks.part(level, level == 1 && is_wide ? blocks.count() : level + 1));
      }
      const terms prefix = fetched.empty() ? fold_awaited(level, blocks[level])
                                           : fold_fetched(fetched, level - first_fetched);
      prefixes.append(prefix);
      total_ = how_.merge(prefix, total_);
      posts = posts & is_equal(earlier_than(blocks[level]),
                               index_constant(state_.pool(), look_back_radix - 1));
    }
    return prefixes;
  }

 private:
  [[nodiscard]] term mailbox(term at, int entry) const {
    return add_scaled(first_, at, layout_.offsets.back()) + amount(layout_.offsets[entry]);
  }

  static element_type word_type(term value) {
    return bytes_of(value->type) < 4 ? element_type::i32 : value->type;
  }

  void post(term condition, term at) {
    state_.code.branch(condition, {}, {}, [&](const terms&) {
      for (int i = 0; i < total_.count(); ++i) {
        const element_type type = word_type(total_[i]);
        state_.code.compute(
            call(intrinsic::post, type, {mailboxes_, mailbox(at, i), convert(total_[i], type)}));
      }
      return terms();
    });
  }

  terms await(term at) {
    terms state = total_;
    for (int i = 0; i < state.count(); ++i) {
      state[i] = convert(call(intrinsic::await, word_type(state[i]), {mailboxes_, mailbox(at, i)}),
                         state[i]->type);
    }
    return state;
  }

  [[nodiscard]] term state_at(int level, term block) const {
    return block + amount(layout_.level_start[level], level == 0);
  }

  /// The blocks before this one that share a block of the level above with it.
  static term earlier_than(term block) { return modulo(block, look_back_radix); }

  /// Merges the first `count` of the states that `state` gives, in order.
  terms fold(term count, int unroll, const callback<terms(term)>& state) {
    return state_.code.loop(
        {state_.zero(), count, look_back_radix - 1, look_back_radix}, how_.start(),
        list<int>::filled(total_.count(), 1),
        [&](term at, const terms& now) { return how_.merge(now, state(at)); }, unroll);
  }

  terms fold_awaited(int level, term block) {
    const term first = state_at(level, block) - earlier_than(block);
    return fold(earlier_than(block), 1, [&](term at) { return await(first + at); });
  }

  /// All reads of local memory can be in flight at once, since their number is fixed.
  terms fold_fetched(const list<int>& arrays, int row) {
    const term version = state_.code.variable(element_type::index);
    const int unroll = state_.traits.is_cpu ? 1 : look_back_radix;
    return fold(index_constant(state_.pool(), look_back_radix), unroll, [&](term at) {
      terms state;
      for (const int each : arrays) {
        state.push_back(load_as(each, state_.arrays[each].type,
                                {at + amount(row * look_back_radix), version}, 1));
      }
      return state;
    });
  }

  /// Copies the states before `blocks`, one for each level from `level` up, into a row of local
  /// arrays. Empty states fill each row.
  list<int> fetch(int level, const terms& blocks) {
    const std::int64_t size = look_back_radix * blocks.count();
    list<int> arrays;
    for (const term each : total_) {
      arrays.push_back(add_array(state_.arrays, each->type, size, memory_space::local));
      state_.code.note_access(arrays.back(), access_kind::write);
    }
    const term mine = modulo(state_.local_id, look_back_radix);
    const term row = quotient(state_.local_id, look_back_radix);
    terms state = how_.start();
    for (int i = 0; i < blocks.count(); ++i) {
      const term earlier = earlier_than(blocks[i]);
      state = state_.code.branch(
          is_equal(row, index_constant(state_.pool(), i)) & is_less(mine, earlier), state,
          list<int>::filled(state.count(), 1),
          [&](const terms&) { return await(state_at(level + i, blocks[i]) - earlier + mine); });
    }
    for (int i = 0; i < state.count(); ++i) {
      state_.code.add({.kind = instruction_kind::store,
                       .operands = {modulo(state_.local_id, size), state[i],
                                    is_less(state_.local_id, index_constant(state_.pool(), size))},
                       .array = arrays[i]});
    }
    for (const int each : arrays) state_.code.note_access(each, access_kind::read);
    return arrays;
  }

  lowering_state& state_;
  reducer how_;
  mailbox_layout layout_;
  term mailboxes_;
  terms total_;  ///< of this group's block on the current level
  term part_;
  term first_;
};

}  // namespace sinew::detail
