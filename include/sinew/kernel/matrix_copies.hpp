// A factor of a matrix tile that is a plain load. It is copied to local memory as it lies, without
// passing through registers, several iterations ahead.
//
// An iteration has two slabs, which make 128 bytes of each row. Thread t of a row takes the words
// t, t + 4 and so on of a slab, which is how `ldmatrix` deals them out.
#pragma once

#include "sinew/kernel/matrix_operand.hpp"

namespace sinew::detail {

inline constexpr int copied_slabs = 2;
/// The units read one buffer while the others are filled. A fourth gains nothing.
inline constexpr int copied_buffers = 3;

class copied_operand {
 public:
  /// `rows` binds the axis of `how.source` that is not summed, and `summed` schedules the other.
  copied_operand(lowering_state& state, const axis_schedule& summed, const staging& how,
                 binding rows)
      : state_(state),
        summed_(summed),
        how_(how),
        rows_(rows),
        length_(piece_length(summed.matrix.format)),
        buffer_stride_(copied_elements(rows.span, summed.unroll, length_, is_transposed())),
        array_(add_array(state.arrays, how.source->type, copied_buffers * buffer_stride_,
                         memory_space::local)) {}

  /// The elements of one buffer for `rows` by `terms`, with its padding.
  static std::int64_t copied_elements(std::int64_t rows, std::int64_t terms, int length,
                                      bool transposed) {
    return terms * (transposed ? line_stride(rows, length) : rows);
  }

  [[nodiscard]] int array() const { return array_; }

  /// The copies that each thread makes in an iteration.
  [[nodiscard]] int turns() const {
    return static_cast<int>(divide_up(pieces(), state_.group_size));
  }

  /// Starts the copy `turn` of the iteration `at`, for the tile in which `where` lies. It gives
  /// zeros unless it `is_wanted`.
  void copy(unrolled_copy where, int turn, term at, term is_wanted) const {
    const std::int64_t per_line = (is_transposed() ? rows_.span : summed_.unroll) / length_;
    const term id = state_.local_id + amount(std::int64_t{turn} * state_.group_size);
    term row = quotient(id, per_line), inner = modulo(id, per_line) * length_;
    if (is_transposed()) std::swap(row, inner);
    const term origin = where.at(rows_.axis->value).origin;
    const binding summed = run_at(state_, summed_, summed_.axis, at * summed_.unroll + inner,
                                  is_transposed() ? 1 : length_);
    where.bindings.append(
        {run_at(state_, summed_, rows_.axis, origin + row, is_transposed() ? length_ : 1), summed});
    state_.code.only_if(is_less(id, index_constant(state_.pool(), pieces())), [&] {
      copy_piece(where, position(modulo(at, copied_buffers), row, inner), summed.mask & is_wanted);
    });
  }

  /// Returns what the `thread` of `row` takes of `slab`. Loads of one `version` are shared.
  [[nodiscard]] term read(term buffer, term row, term thread, int slab, term version) const {
    const int word = std::max(length_ / 4, 1);
    terms elements;
    for (int i = 0; i < length_; ++i) {
      const term inner =
          thread * word + amount((slab * length_ + i - i % word) * slab_pieces + i % word);
      elements.push_back(
          load_as(array_, how_.source->type, {position(buffer, row, inner), version}, 1));
    }
    return vector_of(elements, length_);
  }

  /// Whether a warp can read its fragments with one instruction, which transposes only half floats.
  [[nodiscard]] bool reads_by_warp() const {
    return length_ >= (is_transposed() ? 8 : 4) && !state_.traits.emulates_matrix_units;
  }

  /// The same as `read`, for the warp in which `row` lies. Of the left factor, it returns one
  /// `half` of two interleaved rows. Each 8 threads name the lines of one of four squares.
  [[nodiscard]] term read_by_warp(term buffer, term row, int slab, int half, term version) const {
    const term line = modulo(state_.local_id, 8), square = modulo(quotient(state_.local_id, 8), 4);
    const int rows = is_left() ? 16 : 8;
    const term first = quotient(row, rows) * rows;
    const term piece = (is_left() ? quotient(square, 2) + amount(std::int64_t{2} * half) : square) +
                       amount(std::int64_t{slab} * slab_pieces);
    const term at = is_transposed() ? position(buffer, first, piece * length_ + line)
                    : is_left()
                        ? position(buffer, first + line * 2 + modulo(square, 2), piece * length_)
                        : position(buffer, first + line, piece * length_);
    // Half floats stay in their words, or the compiler would take them apart between iterations.
    term_data call =
        call_data(is_transposed() ? intrinsic::read_transposed : intrinsic::read_squares,
                  length_ == 8 ? element_type::u32 : how_.source->type,
                  {address_of(state_.pool(), array_), at, version});
    call.width = 4;
    return state_.pool().intern(std::move(call));
  }

 private:
  [[nodiscard]] bool is_transposed() const { return how_.along != summed_.axis; }
  [[nodiscard]] std::int64_t pieces() const { return rows_.span * summed_.unroll / length_; }
  [[nodiscard]] bool is_left() const { return rows_.axis == summed_.matrix.row; }

  /// The padding puts the lines that are read together in different banks.
  static std::int64_t line_stride(std::int64_t rows, int length) {
    return (divide_up(rows, std::int64_t{8} * length) * 8 + (length == 8 ? 1 : 2)) * length;
  }

  /// The place of the term `inner` of `row`.
  [[nodiscard]] term position(term buffer, term row, term inner) const {
    const term start = buffer * buffer_stride_;
    if (is_transposed()) return add_scaled(start + row, inner, line_stride(rows_.span, length_));
    // Rotating the pieces does the same for rows. A thread has two adjacent ones of the left
    // factor.
    const term turn = quotient(row, is_left() ? 2 : 1) * (length_ == 2 ? 2 : 1);
    const term piece =
        modulo(quotient(inner, length_) + turn, std::int64_t{copied_slabs} * slab_pieces);
    return add_scaled(add_scaled(start + modulo(inner, length_), piece, length_), row,
                      summed_.unroll);
  }

  /// The instruction's twin is a load and a store.
  void copy_piece(const unrolled_copy& where, term to, term is_wanted) const {
    binder bind(state_, where);
    term_pool& pool = state_.pool();
    const term source = how_.source;
    if (state_.traits.emulates_matrix_units) {
      const term value = choose(is_wanted, bind(source), constant_like(source, 0));
      return state_.code.add(
          {instruction_kind::store, {to, value, state_.always()}, array_, length_});
    }
    const term from = first_and_step(bind(source->operands[0])).first;
    state_.code.compute(pool.add(
        call_data(intrinsic::start_copy, element_type::boolean,
                  {address_of(pool, array_), to,
                   address_of(pool, state_.arrays[source->value].buffer), from, is_wanted})));
  }

  lowering_state& state_;
  const axis_schedule& summed_;
  staging how_;
  binding rows_;
  int length_;
  std::int64_t buffer_stride_;
  int array_;
};

}  // namespace sinew::detail
