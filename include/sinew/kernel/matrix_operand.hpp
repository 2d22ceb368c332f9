// One factor of a matrix tile, as the matrix units read it from local memory.
//
// A *piece* is 16 bytes along the summed axis, and a *slab* is four pieces of every row. The four
// adjacent threads that share a row of a product each read one piece. So a warp's reads are
// contiguous, and meet no bank twice. The instruction wants the words of two rows of its left
// factor in alternate registers, so that factor is stored with each pair of rows interleaved.
#pragma once

#include "sinew/kernel/binder.hpp"

namespace sinew::detail {

inline constexpr int slab_pieces = 4;

/// The elements of a piece.
constexpr int piece_length(matrix_format format) {
  using enum matrix_format;
  return format == f64 ? 2 : format == f16 || format == bf16 ? 8 : 4;
}

/// The numbers that stand for one element.
constexpr int parts_of(matrix_format format) { return format == matrix_format::tf32x3 ? 2 : 1; }

/// The two factors of the terms of `reduce`, as matrix units in `format` take them.
inline terms matrix_factors(term reduce, matrix_format format) {
  terms factors = inputs_of(reduce)[0]->operands;
  for (term& each : factors) each = piece_length(format) == 8 ? each->operands[0] : each;
  return factors;
}

/// The lanes of two pieces in the order of their interleaving. A word has 4 bytes, or is a double.
inline list<amount> interleaved_lanes(int length) {
  const int word = std::max(length / 4, 1);
  list<amount> lanes;
  for (int i = 0; i < 2 * length; ++i)
    lanes.push_back(i / word % 2 * length + i / word / 2 * word + i % word);
  return lanes;
}

/// Returns the first or the second `half` of the interleaving of two pieces.
inline term interleaved(term top, term bottom, int half) {
  return pick({top, bottom},
              interleaved_lanes(top->width).part(half * top->width, (half + 1) * top->width));
}

/// The inverse: the piece of the top or the bottom `row`.
inline term deinterleaved(term first, term second, int row) {
  const list<amount> order = interleaved_lanes(first->width);
  list<amount> lanes;
  for (int i = 0; i < first->width; ++i) lanes.push_back(order.find(row * first->width + i));
  return pick({first, second}, lanes);
}

/// Binds `lanes` elements of `axis` from `first`, which is a multiple of that. A run past the end
/// is clamped to the last one.
inline binding run_at(const lowering_state& state, const axis_schedule& summed, term axis,
                      term first, int lanes) {
  term_pool& pool = state.pool();
  const term run = lanes == 1 ? first : divide_terms(first, lanes).first;
  const amount runs(extent_of(axis) / lanes, false);
  const term index = lesser(run, index_constant(pool, runs + -1)) * lanes;
  const bool is_whole = axis == summed.axis && extent_of(axis) % summed.unroll == 0;
  return {.axis = axis,
          .index = lanes == 1 ? index : index + ramp_of(pool, lanes),
          .mask = is_whole ? state.always() : is_less(run, index_constant(pool, runs)),
          .vector = lanes};
}

/// Returns the parts of a piece, in the form that the units multiply.
inline terms parts_of_piece(term piece, matrix_format format) {
  if (format != matrix_format::tf32 && format != matrix_format::tf32x3) return {piece};
  const auto rounded = [](term x) { return apply(operation::round_to_tf32, {x}); };
  if (format == matrix_format::tf32) return {rounded(piece)};
  // What would round to an infinity goes into the low part, which the units truncate. That meets
  // only the other factor's high part, which has the factor's sign and is 0 only if the factor is.
  const term limit = constant_like(piece, 0x1.ffcp127);
  terms high, low;
  for (int lane = 0; lane < piece->width; ++lane) {
    const term x = lanes_of(piece, lane, 1);
    high.push_back(choose(is_less(apply(operation::abs, {x}), limit), rounded(x),
                          apply(operation::copysign, {constant_like(x, 1), x})));
    low.push_back(x - high.back());
  }
  return {vector_of(high, piece->width), vector_of(low, piece->width)};
}

class matrix_operand {
 public:
  /// `rows` binds the axis of `how.source` that is not summed, and `summed` schedules the other.
  matrix_operand(lowering_state& state, const axis_schedule& summed, const staging& how,
                 binding rows, int buffers)
      : state_(state),
        summed_(summed),
        how_(how),
        rows_(rows),
        length_(piece_length(summed.matrix.format)),
        pieces_(summed.unroll / length_),
        // Adjacent threads store pieces of two slabs, which the padding puts in different banks.
        slab_stride_((rows.span + (pieces_ > slab_pieces ? 1 : 0)) * slab_pieces * length_),
        buffer_stride_(slab_stride_ * pieces_ / slab_pieces) {
    for (int part = 0; part < parts_of(summed.matrix.format); ++part)
      arrays_.push_back(
          add_array(state.arrays, how.source->type, buffers * buffer_stride_, memory_space::local));
  }

  [[nodiscard]] const list<int>& arrays() const { return arrays_; }

  /// Returns the stores with which the group fills `buffer`, for the iteration `at` of the tile in
  /// which `where` lies.
  [[nodiscard]] list<instruction> stores_for(const unrolled_copy& where, term at,
                                             term buffer) const {
    list<instruction> stores;
    const term first = modulo(
        gathers() ? quotient(state_.local_id, state_.group_size / row_threads()) : state_.local_id,
        row_threads());
    for (int piece = 0; piece < pieces_; piece += row_threads())
      stores.append(stores_of_pieces(where, first + amount(piece), at, buffer));
    return stores;
  }

  /// Past the end of the summed axis, both factors are 0.
  static term masked(term value, const binding& inner) {
    return choose(inner.mask, value, constant_like(value, 0));
  }

  [[nodiscard]] list<instruction> stores_of(term piece, term at, term condition) const {
    list<instruction> stores;
    for (const term part : parts_of_piece(piece, summed_.matrix.format))
      stores.push_back(
          {instruction_kind::store, {at, part, condition}, arrays_[stores.count()], length_});
    return stores;
  }

  /// The line that holds one `half` of the interleaved pair of rows from `top`.
  [[nodiscard]] term line_of_pair(term top, int half) const {
    return divide_terms(top, 2).first + amount(half * rows_.span / 2);
  }

  /// `piece` counts through all slabs.
  [[nodiscard]] term position(term buffer, term line, term piece) const {
    // Rotating the pieces puts the stores to adjacent lines in different banks.
    const term place = modulo(gathers() ? piece + quotient(line, 2) : piece, slab_pieces);
    const term in_slab = add_scaled(place, line, slab_pieces) * length_;
    return add_scaled(add_scaled(in_slab, quotient(piece, slab_pieces), slab_stride_), buffer,
                      buffer_stride_);
  }

  /// Returns the parts of the piece at `at`. Loads of one `version` are shared.
  [[nodiscard]] terms read(term at, term version) const {
    terms parts;
    for (const int array : arrays_)
      parts.push_back(load_as(array, how_.source->type, {at, version}, length_));
    return parts;
  }

 private:
  /// The threads that stage one row. They read a line of the cache, at most.
  [[nodiscard]] int row_threads() const {
    return std::min({pieces_, 2 * slab_pieces, gathers() ? state_.group_size / warp : pieces_});
  }

  /// Whether single elements are loaded along the rows. A warp then takes adjacent rows.
  [[nodiscard]] bool gathers() const {
    return how_.along && how_.along != summed_.axis && how_.width == 1;
  }

  /// The stores of the `piece` of each row that this thread stages.
  [[nodiscard]] list<instruction> stores_of_pieces(unrolled_copy where, term piece, term at,
                                                   term buffer) const {
    const term origin = where.at(rows_.axis->value).origin;
    const int across = state_.group_size / row_threads();
    // Where the source runs along the rows, a thread transposes a block of adjacent ones.
    const bool transposes = how_.along != summed_.axis;
    const bool is_left = rows_.axis == summed_.matrix.row;
    int block = is_left ? 2 : 1;
    while (transposes && !gathers() && block < 4 && rows_.span % (2 * block * across) == 0)
      block *= 2;
    const int row_lanes = transposes && how_.width > 1 ? block : 1;
    const int lanes = !transposes && how_.width > 1 ? length_ : 1;
    const term first = add_scaled(piece, at, pieces_);
    where.bindings.resize(where.bindings.size() + 2);
    binding& row = where.bindings[where.bindings.count() - 2];
    binding& inner = where.bindings.back();

    list<instruction> stores;
    for (std::int64_t done = 0; done < rows_.span; done += std::int64_t{across} * block) {
      const term corner =
          (gathers() ? modulo(state_.local_id, across) : quotient(state_.local_id, row_threads())) *
              block +
          amount(done);
      terms pieces;
      for (int r = 0; r < block; ++r) {
        row = run_at(state_, summed_, rows_.axis, origin + corner + amount(r - r % row_lanes),
                     row_lanes);
        terms elements;
        for (int i = 0; i < length_; i += lanes) {
          inner = run_at(state_, summed_, summed_.axis, first * length_ + amount(i), lanes);
          const term value = binder(state_, where)(how_.source);
          elements.push_back(
              masked(row_lanes > 1 ? lanes_of(value, r % row_lanes, 1) : value, inner));
        }
        pieces.push_back(vector_of(elements, length_));
      }
      const term is_used = is_less(corner, index_constant(state_.pool(), rows_.span));
      for (int r = 0; r < block; ++r) {
        const term value =
            is_left ? interleaved(pieces[r / 2 * 2], pieces[r | 1], r % 2) : pieces[r];
        const term line =
            is_left ? line_of_pair(corner + amount(r / 2 * 2), r % 2) : corner + amount(r);
        stores.append(stores_of(value, position(buffer, line, piece), is_used));
      }
    }
    return stores;
  }

  lowering_state& state_;
  const axis_schedule& summed_;
  staging how_;
  binding rows_;
  int length_;
  int pieces_;  ///< of one row in each iteration
  std::int64_t slab_stride_;
  std::int64_t buffer_stride_;
  list<int> arrays_;  ///< one for each part
};

}  // namespace sinew::detail
