// Lowering a sum of products to matrix units. The next tile's loads are in flight while the units
// multiply the present one. cl/sinew/matrix_units.cl describes the layout of a warp's fragments.
#pragma once

#include "sinew/kernel/matrix_operand.hpp"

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
        copies_(std::move(copies)),
        nested_(nested),
        type_(is_exact(how_.format) ? element_type::f64 : reduce->type) {
    terms factors = matrix_factors(reduce, how_.format);
    if ((factors[0]->levels & how_.row->levels) == 0) std::swap(factors[0], factors[1]);
    if (factors[0]->reduces) chained_ = factors[0];
    for (const unrolled_copy& each : copies_) {
      const int known = rows_.count();
      if (rows_.include(row_of(each).offset) == known) row_copies_.push_back(each);
      columns_.include(column_of(each).offset);
    }
    for (const term each : factors) {
      const bool is_left = operands_.empty();
      const staging* found = std::ranges::find(plan_.staged, each, &staging::source);
      operands_.push_back(std::make_unique<matrix_operand>(
          state, plan_, each == chained_ ? staging{each} : *found,
          is_left ? row_of(copies_[0]) : column_of(copies_[0]),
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
    term_pool& pool = state_.pool();
    const amount chunk(plan_.chunk, false);
    const term tiles = index_constant(pool, {plan_.tiles(), false});
    const term first = part ? part * chunk : state_.zero();
    for (const int array : arrays()) state_.code.note_access(array, access_kind::write);
    if (inner_) store(inner_->left().stores_for(copies_[0], state_.zero(), state_.zero()));
    store(fetch(first));
    terms sums = zeros();
    if (plan_.tiles() == 1) {
      state_.code.barrier();
      sums = multiply(first, sums);
    } else {
      const loop_range range{first, part ? lesser(first + chunk, tiles) : tiles, plan_.tiles() + 1,
                             plan_.tiles()};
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
    return of_each_copy(sums);
  }

 private:
  /// A thread of a warp: which of 8 rows or columns it reads, and which piece of a slab.
  struct lane {
    term line;
    term piece;
  };
  /// The parts of what `lane` holds: of the interleaved rows for 0 and 1, and of the column for 2.
  using fragments = callback<terms(int, lane)>;

  [[nodiscard]] const binding& row_of(const unrolled_copy& copy) const {
    return copy.at(how_.row->value);
  }
  [[nodiscard]] const binding& column_of(const unrolled_copy& copy) const {
    return copy.at(how_.column->value);
  }
  [[nodiscard]] int place_of(int row, int column) const { return row * columns_.count() + column; }
  [[nodiscard]] const matrix_operand& left() const { return *operands_[0]; }
  [[nodiscard]] const matrix_operand& right() const { return *operands_[1]; }
  [[nodiscard]] int slabs() const { return plan_.unroll / piece_length(how_.format) / slab_pieces; }
  [[nodiscard]] term buffer_of(term at) const { return modulo(at, how_.buffers); }
  [[nodiscard]] lane own_lane() const {
    return {modulo(quotient(state_.local_id, slab_pieces), warp / slab_pieces),
            modulo(state_.local_id, slab_pieces)};
  }

  [[nodiscard]] list<int> arrays() const {  // NOLINT(misc-no-recursion)
    list<int> all = left().arrays();
    all.append(right().arrays());
    if (inner_) all.append(inner_->arrays());
    return all;
  }

  [[nodiscard]] terms zeros() const {
    return terms::filled(rows_.count() * columns_.count(), constant(state_.pool(), type_, 0));
  }

  [[nodiscard]] terms of_each_copy(const terms& sums) const {
    terms found;
    for (const unrolled_copy& each : copies_) {
      const int place =
          place_of(rows_.find(row_of(each).offset), columns_.find(column_of(each).offset));
      found.push_back(convert(sums[place], reduce_->type));
    }
    return found;
  }

  /// Issues the loads of the iteration `at`, and returns the stores that will finish its tiles.
  list<instruction> fetch(term at) {
    list<instruction> stores = right().stores_for(copies_[0], at, buffer_of(at));
    if (!chained_) stores.append(left().stores_for(copies_[0], at, buffer_of(at)));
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
    const term origin = at * plan_.tile(), piece = own_lane().piece;
    unrolled_copies points;
    for (const unrolled_copy& row : row_copies_) {
      for (int i = 0; i < slabs() * length; ++i) {
        const term offset = piece * length + amount(i / length * length * slab_pieces + i % length);
        binding inner = left().run_at(plan_.axis, origin + offset, 1);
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
        inner_ ? inner_->of_each_copy(inner_->multiply(at, inner_->zeros())) : terms();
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
                           left().line_of_pair(rows_[row / 2 * 2], row % 2),
                           by.piece + amount(std::int64_t{slab} * slab_pieces));
  }

  terms multiply(term at, terms sums) {  // NOLINT(misc-no-recursion)
    const term buffer = buffer_of(at);
    const lane own = own_lane();
    const terms held = chained_ ? chained_pieces(at) : terms();
    const bool emulates = state_.traits.emulates_matrix_units;
    // The twin reads other threads' pieces.
    for (int i = 0; emulates && i < held.count(); ++i)
      store(left().stores_of(held[i], left_position(buffer, i / slabs(), i % slabs(), own),
                             state_.always()));
    if (emulates && chained_) state_.code.barrier();
    const term version = state_.code.variable(element_type::index);
    for (int slab = 0; slab < slabs(); ++slab) {
      for (int column = 0; column < columns_.count(); column += 2) {
        for (int row = 0; row < rows_.count(); row += 2) {
          const fragments of = [&](int side, lane by) {
            if (side < 2 && chained_ && !emulates)
              return left().parts_of_piece(held[(row + side) * slabs() + slab]);
            if (side < 2) return left().read(left_position(buffer, row + side, slab, by), version);
            // Column 2 t + b of the product belongs to the thread with the piece t.
            const term line = add_scaled(columns_[column] + modulo(by.line, 2),
                                         quotient(by.line, 2) - own.piece, how_.run);
            return right().read(
                right().position(buffer, line, by.piece + amount(std::int64_t{slab} * slab_pieces)),
                version);
          };
          const list<int> places{place_of(row, column), place_of(row, column + 1),
                                 place_of(row + 1, column), place_of(row + 1, column + 1)};
          terms block;
          for (const int place : places) block.push_back(sums[place]);
          block = add_products(block, of);
          for (int i = 0; i < places.count(); ++i) state_.code.compute(sums[places[i]] = block[i]);
        }
      }
    }
    return sums;
  }

  terms add_products(terms sums, const fragments& of) {
    if (parts_of(how_.format) == 1) return add_parts(sums, of, 0, 0);
    // The units truncate their sums, so each slab's is added outside them.
    const terms zeros = terms::filled(sums.count(), constant_like(sums[0], 0));
    const terms slab = add_parts(add_parts(add_parts(zeros, of, 1, 0), of, 0, 1), of, 0, 0);
    for (int i = 0; i < sums.count(); ++i) sums[i] = sums[i] + slab[i];
    return sums;
  }

  /// One instruction, on the part `a` of the left factor and the part `b` of the right.
  terms add_parts(terms sums, const fragments& of, int a, int b) {
    const lane own = own_lane();
    if (state_.traits.emulates_matrix_units) return emulated(sums, of, a, b);
    using enum matrix_format;
    const intrinsic which = how_.format == f16    ? intrinsic::mma_f16
                            : how_.format == bf16 ? intrinsic::mma_bf16
                            : how_.format == f32  ? intrinsic::mma_f32
                            : how_.format == f64  ? intrinsic::mma_f64
                                                  : intrinsic::mma_tf32;
    term_data call = call_data(
        which, type_, {vector_of(sums, sums.count()), of(0, own)[a], of(1, own)[a], of(2, own)[b]});
    call.width = sums.count();
    const term all = state_.pool().intern(std::move(call));
    for (int i = 0; i < sums.count(); ++i) sums[i] = lanes_of(all, i, 1);
    return sums;
  }

  /// The instruction's portable twin. It fetches what the other threads of the warp would hold.
  terms emulated(terms sums, const fragments& of, int a, int b) {
    const lane own = own_lane();
    for (int i = 0; i < sums.count(); ++i) {
      term products;
      for (int t = 0; t < slab_pieces; ++t) {
        const term piece = index_constant(state_.pool(), t);
        const term product =
            convert(deinterleaved(of(0, {own.line, piece})[a], of(1, {own.line, piece})[a], i / 2),
                    type_) *
            convert(of(2, {own.piece * 2 + amount(i % 2), piece})[b], type_);
        products = t == 0 ? product : products + product;
      }
      for (int half = products->width / 2; half > 0; half /= 2)
        products = lanes_of(products, 0, half) + lanes_of(products, half, half);
      sums[i] = sums[i] + products;
    }
    return sums;
  }

  lowering_state& state_;
  term reduce_;
  axis_schedule plan_;
  const matrix_schedule& how_;
  unrolled_copies copies_;
  const nested_lowering& nested_;
  element_type type_;           ///< of the sums in the units
  term chained_;                ///< the left factor, if it holds reductions
  terms rows_, columns_;        ///< the offsets of this thread's outputs in the group's tile
  unrolled_copies row_copies_;  ///< a copy for each row
  list<std::unique_ptr<matrix_operand>> operands_;
  /// A product in the left factor whose whole sum is one iteration. Its left factor is staged once,
  /// and its right one with this one's.
  std::unique_ptr<matrix_lowering> inner_;
};

}  // namespace sinew::detail
