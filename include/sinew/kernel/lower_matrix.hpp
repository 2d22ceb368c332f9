// Lowering a sum of products to matrix units, with factors that any formula may give. They are
// staged through registers, and the next tile's loads are in flight while the units multiply this
// one.
#pragma once

#include "sinew/kernel/matrix_patch.hpp"

namespace sinew::detail {

class matrix_lowering {
 public:
  /// Calls the last argument with the reductions of a formula lowered for some copies. The second
  /// term, if not null, is one of them, whose sums follow it.
  using nested_lowering =
      callback<terms(term, const unrolled_copies&, term, const terms&, const callback<terms()>&)>;

  /// `chosen` schedules the reductions, and `copies` are the outputs of one thread.
  matrix_lowering(lowering_state& state, term reduce,  // NOLINT(misc-no-recursion)
                  const schedule& chosen, unrolled_copies copies, const nested_lowering& nested)
      : state_(state),
        reduce_(reduce),
        plan_(schedule_of(chosen, reduce->operands[0])),
        how_(plan_.matrix),
        patch_(state, reduce, plan_, std::move(copies)),
        nested_(nested) {
    const terms factors = patch_.factors();
    if (factors[0]->reduces) chained_ = factors[0];
    for (const term each : factors) {
      const bool is_left = operands_.empty();
      const staging* found = std::ranges::find(plan_.staged, each, &staging::source);
      operands_.push_back(std::make_unique<matrix_operand>(
          state, plan_, each == chained_ ? staging{each} : *found, patch_.side(is_left ? 0 : 1),
          is_left && (chained_ || plan_.tiles() == 1) ? 1 : how_.buffers));
    }
    for (const term each : all_under({chained_}, term_kind::reduce)) {
      const axis_schedule plan = schedule_of(chosen, each->operands[0]);
      if (!inner_ && plan.matrix.column == plan_.axis && plan.tiles() == 1)
        inner_ = std::make_unique<matrix_lowering>(state, each, chosen,
                                                   points_of_factor(state.zero()), nested_);
    }
  }

  /// Returns the sum of each copy, over this group's `part` of the axis, or over all of it.
  terms run(term part) {
    const loop_range range = patch_.iterations(part);
    const term first = range.from;
    for (const int array : arrays()) state_.code.note_access(array, access_kind::write);
    if (inner_) store(inner_->left().stores_for(patch_.point(), state_.zero(), state_.zero()));
    store(fetch(first));
    terms sums = patch_.zeros();
    if (plan_.tiles() == 1) {
      state_.code.barrier();
      sums = multiply(first, sums);
    } else {
      sums = state_.code.loop(range, sums, list<int>::filled(sums.count(), 1),
                              [&](term at, const terms& before) {
                                // The barrier keeps the assembler from delaying the loads. The last
                                // iteration fetches a tile that nothing reads, which is cheaper
                                // than a branch.
                                const list<instruction> next = fetch(at + amount(1));
                                state_.code.barrier();
                                terms after = multiply(at, before);
                                if (how_.buffers == 1) state_.code.barrier();
                                store(next);
                                return after;
                              });
    }
    for (const int array : arrays()) state_.code.note_safe_access(array, access_kind::write);
    return patch_.of_each_copy(sums);
  }

 private:
  using lane = matrix_patch::lane;

  [[nodiscard]] const matrix_operand& left() const { return *operands_[0]; }
  [[nodiscard]] const matrix_operand& right() const { return *operands_[1]; }
  [[nodiscard]] int slabs() const { return plan_.unroll / piece_length(how_.format) / slab_pieces; }
  [[nodiscard]] term buffer_of(term at) const { return modulo(at, how_.buffers); }

  [[nodiscard]] list<int> arrays() const {  // NOLINT(misc-no-recursion)
    list<int> all = left().arrays();
    all.append(right().arrays());
    if (inner_) all.append(inner_->arrays());
    return all;
  }

  /// Issues the loads of the iteration `at`, and returns the stores that will finish its tiles.
  list<instruction> fetch(term at) {
    list<instruction> stores = right().stores_for(patch_.point(), at, buffer_of(at));
    if (!chained_) stores.append(left().stores_for(patch_.point(), at, buffer_of(at)));
    if (inner_)
      stores.append(
          inner_->right().stores_for(points_of_factor(at)[0], state_.zero(), buffer_of(at)));
    for (const instruction& each : stores) {
      for (const term load : loads_under({each.operands[1]})) state_.code.compute(load);
    }
    return stores;
  }

  void store(const list<instruction>& stores) {
    for (const instruction& each : stores) state_.code.add(each);
  }

  /// The elements of the left factor that this thread multiplies in the iteration `at`.
  [[nodiscard]] unrolled_copies points_of_factor(term at) const {
    const int length = piece_length(how_.format);
    const term origin = at * plan_.tile(), piece = patch_.own_lane().piece;
    unrolled_copies points;
    for (const unrolled_copy& row : patch_.row_copies) {
      for (int i = 0; i < slabs() * length; ++i) {
        const term offset = piece * length + amount(i / length * length * slab_pieces + i % length);
        binding inner = run_at(state_, plan_, plan_.axis, origin + offset, 1);
        inner.origin = origin, inner.offset = offset, inner.span = plan_.tile();
        points.push_back(row).bindings.push_back(inner);
      }
    }
    return points;
  }

  /// Computes a left factor that holds reductions. Each thread computes the very pieces that it
  /// multiplies, so they stay in registers. Returns them interleaved, by row and slab.
  terms chained_pieces(term at) {  // NOLINT(misc-no-recursion)
    const int length = piece_length(how_.format);
    const unrolled_copies points = points_of_factor(at);
    const terms sums =
        inner_ ? inner_->patch_.of_each_copy(inner_->multiply(at, inner_->patch_.zeros()))
               : terms();
    return nested_(chained_, points, inner_ ? inner_->reduce_ : term(), sums, [&] {
      terms pieces, elements;
      for (const unrolled_copy& each : points) {
        elements.push_back(
            matrix_operand::masked(binder(state_, each)(chained_), each.bindings.back()));
        if (elements.count() == length)
          pieces.push_back(vector_of(std::exchange(elements, {}), length));
      }
      terms pairs;
      for (int i = 0; i < pieces.count(); ++i) {
        const int half = i / slabs() % 2, top = i - half * slabs();
        pairs.push_back(interleaved(pieces[top], pieces[top + slabs()], half));
      }
      return pairs;
    });
  }

  [[nodiscard]] term left_position(term buffer, int row, int slab, lane by) const {
    return left().position(chained_ || plan_.tiles() == 1 ? state_.zero() : buffer,
                           left().line_of_pair(patch_.rows[row / 2 * 2], row % 2),
                           by.piece + amount(std::int64_t{slab} * slab_pieces));
  }

  terms multiply(term at, terms sums) {  // NOLINT(misc-no-recursion)
    const term buffer = buffer_of(at);
    const lane own = patch_.own_lane();
    const terms held = chained_ ? chained_pieces(at) : terms();
    const bool emulates = state_.traits.emulates_matrix_units;
    // The twin reads other threads' pieces.
    for (int i = 0; emulates && i < held.count(); ++i)
      store(left().stores_of(held[i], left_position(buffer, i / slabs(), i % slabs(), own),
                             state_.always()));
    if (emulates && chained_) state_.code.barrier();
    const term version = state_.code.variable(element_type::index);
    for (int slab = 0; slab < slabs(); ++slab) {
      for (int column = 0; column < patch_.columns.count(); column += 2) {
        for (int row = 0; row < patch_.rows.count(); row += 2) {
          patch_.add_block(sums, row, column, [&](int side, lane by) {
            if (side < 2 && chained_ && !emulates)
              return parts_of_piece(held[(row + side) * slabs() + slab], how_.format);
            if (side < 2) return left().read(left_position(buffer, row + side, slab, by), version);
            // Column 2 t + b of the product belongs to the thread with the piece t.
            const term line = add_scaled(patch_.columns[column] + modulo(by.line, 2),
                                         quotient(by.line, 2) - own.piece, how_.run);
            return right().read(
                right().position(buffer, line, by.piece + amount(std::int64_t{slab} * slab_pieces)),
                version);
          });
        }
      }
    }
    return sums;
  }

  lowering_state& state_;
  term reduce_;
  axis_schedule plan_;
  const matrix_schedule& how_;
  matrix_patch patch_;
  const nested_lowering& nested_;
  term chained_;  ///< the left factor, if it holds reductions
  list<std::unique_ptr<matrix_operand>> operands_;
  /// A product in the left factor whose whole sum is one iteration. Its left factor is staged once,
  /// and its right one with this one's.
  std::unique_ptr<matrix_lowering> inner_;
};

}  // namespace sinew::detail
