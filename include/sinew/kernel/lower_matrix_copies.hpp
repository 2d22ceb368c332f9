// Lowering a product of two plain loads to matrix units. All buffers but the one that the units
// read are being filled by asynchronous copies.
#pragma once

#include <array>

#include "sinew/kernel/matrix_copies.hpp"
#include "sinew/kernel/matrix_patch.hpp"

namespace sinew::detail {

class copied_product_lowering {
 public:
  /// `copies` are one thread's outputs of `reduce`, whose axis `plan` schedules.
  copied_product_lowering(lowering_state& state, term reduce, const axis_schedule& plan,
                          const unrolled_copies& copies)
      : state_(state),
        how_(plan.matrix),
        emulates_(state.traits.emulates_matrix_units),
        patch_(state, reduce, plan, copies),
        factors_{operand(plan, 0), operand(plan, 1)} {}

  /// Returns the sum of each copy, over this group's `part` of the axis, or over all of it.
  terms run(term part) {
    const loop_range range = patch_.iterations(part);
    for (const copied_operand& each : factors_)
      state_.code.note_access(each.array(), access_kind::write);
    for (int ahead = 0; ahead + 1 < copied_buffers; ++ahead)
      copy(range.from + amount(ahead), range.to, 0, 1);
    terms state = patch_.zeros();
    state.append(await_tile(range.from));
    state = state_.code.loop(
        range, state, list<int>::filled(state.count(), 1),
        [&](term at, const terms& before) { return multiply(at, range.to, before); });
    emit(intrinsic::await_copies, 0);
    for (const copied_operand& each : factors_)
      state_.code.note_safe_access(each.array(), access_kind::write);
    return patch_.of_each_copy(state);
  }

 private:
  using lane = matrix_patch::lane;

  static constexpr int steps_after_barrier = 2;

  /// Where fragments are read from.
  struct slab_in_memory {
    term buffer;
    int slab;
    term version;
  };

  copied_operand operand(const axis_schedule& plan, int side) {
    return {state_, plan, *std::ranges::find(plan.staged, patch_.factors()[side], &staging::source),
            patch_.side(side)};
  }

  void emit(intrinsic which, int count) {
    if (emulates_) return;
    const term operand = index_constant(state_.pool(), count);
    state_.code.compute(state_.pool().add(call_data(which, element_type::boolean, {operand})));
  }

  /// Starts the share `step` out of `steps` of the copies for the iteration `at`.
  void copy(term at, term end, int step, int steps) {
    const int left = factors_[0].turns(), all = left + factors_[1].turns();
    for (int turn = all * step / steps; turn < all * (step + 1) / steps; ++turn) {
      factors_[turn < left ? 0 : 1].copy(patch_.point(), turn < left ? turn : turn - left, at,
                                         is_less(at, end));
    }
    if (step + 1 == steps) emit(intrinsic::close_copies, 0);
  }

  slab_in_memory first_slab_of(term at) {
    return {modulo(at, copied_buffers), 0, state_.code.variable(element_type::index)};
  }

  /// One half of the interleaved pair of rows in which `row` lies.
  [[nodiscard]] term left_fragment(const slab_in_memory& from, int row, lane by) const {
    const copied_operand& left = factors_[0];
    const int top = row / 2 * 2;
    if (left.reads_by_warp())
      return left.read_by_warp(from.buffer, patch_.rows[top], from.slab, row % 2, from.version);
    const auto read = [&](int at) {
      return left.read(from.buffer, patch_.rows[at], by.piece, from.slab, from.version);
    };
    return interleaved(read(top), read(top + 1), row % 2);
  }

  [[nodiscard]] term right_fragment(const slab_in_memory& from, int column, lane by) const {
    const copied_operand& right = factors_[1];
    const term first = quotient(patch_.columns[column], 8) * 8;
    return right.reads_by_warp()
               ? right.read_by_warp(from.buffer, first, from.slab, 0, from.version)
               : right.read(from.buffer, first + by.line, by.piece, from.slab, from.version);
  }

  /// Waits for the copies of the iteration `at`, and returns its first fragments of the left
  /// factor. The twin reads its own later.
  terms await_tile(term at) {
    emit(intrinsic::await_copies, copied_buffers - 2);
    state_.code.barrier();
    const slab_in_memory from = first_slab_of(at);
    terms fragments;
    for (int row = 0; row < patch_.rows.count() && !emulates_; ++row)
      state_.code.compute(fragments.push_back(left_fragment(from, row, patch_.own_lane())));
    return fragments;
  }

  /// One iteration. A step multiplies a slab of two columns. No read moves across a copy or a
  /// barrier, so each step's fragments are read a step early, and the copies
  /// are spread over the first slab. The barrier comes before the last steps, so the units have
  /// work while the next iteration's first fragments are read.
  terms multiply(term at, term end, const terms& before) {
    const int blocks = patch_.columns.count() / 2, steps = copied_slabs * blocks;
    const int last_read = steps - (emulates_ ? 0 : std::min(steps_after_barrier, blocks));
    terms sums = before.part(0, patch_.rows.count() * patch_.columns.count());
    const terms carried = before.part(sums.count(), before.count());
    const slab_in_memory first = first_slab_of(at);
    const auto fragment = [&](int step, int row, int side, lane by) {
      const slab_in_memory from{first.buffer, step / blocks, first.version};
      if (side == 2) return right_fragment(from, step % blocks * 2, by);
      return step < blocks && !emulates_ ? carried[row + side]
                                         : left_fragment(from, row + side, by);
    };
    const auto read_steps = [&](int from, int to) {
      for (int step = from; step < std::min(to, steps) && !emulates_; ++step) {
        for (int row = 0; row < patch_.rows.count(); ++row)
          state_.code.compute(fragment(step, row, 0, patch_.own_lane()));
        state_.code.compute(fragment(step, 0, 2, patch_.own_lane()));
      }
    };
    const auto add_step = [&](int step) {
      for (int row = 0; row < patch_.rows.count(); row += 2) {
        patch_.add_block(sums, row, step % blocks * 2, [&](int side, lane by) {
          return parts_of_piece(fragment(step, row, side, by), how_.format);
        });
      }
    };
    for (int step = 0; step < last_read; ++step) {
      read_steps(step, step + 2);
      add_step(step);
      if (step < blocks) copy(at + amount(copied_buffers - 1), end, step, blocks);
    }
    read_steps(last_read, steps);
    const terms next = await_tile(at + amount(1));
    for (int step = last_read; step < steps; ++step) add_step(step);
    sums.append(next);
    return sums;
  }

  lowering_state& state_;
  const matrix_schedule& how_;
  bool emulates_;
  matrix_patch patch_;
  std::array<copied_operand, 2> factors_;
};

}  // namespace sinew::detail
