// One thread's outputs of a matrix tile, and the instruction that adds to them.
// cl/sinew/matrix_units.cl describes the layout of a warp's fragments.
#pragma once

#include "sinew/kernel/matrix_operand.hpp"

namespace sinew::detail {

class matrix_patch {
 public:
  /// A thread of a warp: which of 8 rows or columns it reads, and which piece of a slab.
  struct lane {
    term line;
    term piece;
  };
  /// The parts of what `lane` holds: of the interleaved rows for 0 and 1, and of the column for 2.
  using fragments = callback<terms(int, lane)>;

  terms rows, columns;         ///< the offsets of the outputs in the group's tile
  unrolled_copies row_copies;  ///< a copy for each row

  /// `copies` are the outputs of the sum `reduce`, which `plan` schedules.
  matrix_patch(lowering_state& state, term reduce, const axis_schedule& plan,
               unrolled_copies copies)
      : state_(state),
        reduce_(reduce),
        plan_(plan),
        how_(plan.matrix),
        copies_(std::move(copies)),
        type_(is_exact(how_.format) ? element_type::f64 : reduce->type) {
    for (const unrolled_copy& each : copies_) {
      const int known = rows.count();
      if (rows.include(side_of(each, 0).offset) == known) row_copies.push_back(each);
      columns.include(side_of(each, 1).offset);
    }
  }

  /// Any point of the tile.
  [[nodiscard]] const unrolled_copy& point() const { return copies_[0]; }

  /// Binds the rows for 0, and the columns for 1.
  [[nodiscard]] const binding& side(int which) const { return side_of(point(), which); }

  /// The left factor and the right one.
  [[nodiscard]] terms factors() const {
    terms both = matrix_factors(reduce_, how_.format);
    if ((both[0]->levels & how_.row->levels) == 0) std::swap(both[0], both[1]);
    return both;
  }

  [[nodiscard]] lane own_lane() const {
    return {modulo(quotient(state_.local_id, slab_pieces), warp / slab_pieces),
            modulo(state_.local_id, slab_pieces)};
  }

  /// The iterations of this group's `part` of the summed axis, or of all of it.
  [[nodiscard]] loop_range iterations(term part) const {
    const amount chunk(plan_.chunk, false);
    const term tiles = index_constant(state_.pool(), {plan_.tiles(), false});
    const term first = part ? part * chunk : state_.zero();
    return {first, part ? lesser(first + chunk, tiles) : tiles, plan_.tiles() + 1, plan_.tiles()};
  }

  [[nodiscard]] terms zeros() const {
    return terms::filled(rows.count() * columns.count(), constant(state_.pool(), type_, 0));
  }

  [[nodiscard]] terms of_each_copy(const terms& sums) const {
    terms found;
    for (const unrolled_copy& each : copies_) {
      const int place =
          place_of(rows.find(side_of(each, 0).offset), columns.find(side_of(each, 1).offset));
      found.push_back(convert(sums[place], reduce_->type));
    }
    return found;
  }

  /// Adds a slab to the `sums` of the two rows from `row` and the two columns from `column`.
  void add_block(terms& sums, int row, int column, const fragments& of) const {
    const list<int> places{place_of(row, column), place_of(row, column + 1),
                           place_of(row + 1, column), place_of(row + 1, column + 1)};
    terms block;
    for (const int place : places) block.push_back(sums[place]);
    block = add_products(block, of);
    for (int i = 0; i < places.count(); ++i) state_.code.compute(sums[places[i]] = block[i]);
  }

 private:
  [[nodiscard]] const binding& side_of(const unrolled_copy& copy, int which) const {
    return copy.at((which == 0 ? how_.row : how_.column)->value);
  }
  [[nodiscard]] int place_of(int row, int column) const { return row * columns.count() + column; }

  [[nodiscard]] terms add_products(terms sums, const fragments& of) const {
    if (parts_of(how_.format) == 1) return add_parts(sums, of, 0, 0);
    // The units truncate their sums, so each slab's is added outside them.
    const terms zeros = terms::filled(sums.count(), constant_like(sums[0], 0));
    const terms slab = add_parts(add_parts(add_parts(zeros, of, 1, 0), of, 0, 1), of, 0, 0);
    for (int i = 0; i < sums.count(); ++i) sums[i] = sums[i] + slab[i];
    return sums;
  }

  /// One instruction, on the part `a` of the left factor and the part `b` of the right.
  [[nodiscard]] terms add_parts(terms sums, const fragments& of, int a, int b) const {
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
  [[nodiscard]] terms emulated(terms sums, const fragments& of, int a, int b) const {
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
  const axis_schedule& plan_;
  const matrix_schedule& how_;
  unrolled_copies copies_;
  element_type type_;  ///< of the sums in the units
};

}  // namespace sinew::detail
