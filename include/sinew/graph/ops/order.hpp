// Sorting, the k smallest or largest, quantiles, and searching in sorted keys. In all of them
// equals keep their order, and NaN comes last.
#pragma once

#include <bit>

#include "sinew/graph/ops/chunked.hpp"
#include "sinew/graph/ops/row_order.hpp"

namespace sinew::detail {

/// `x` as a matrix whose rows run along `axis`.
inline value rows_along(value x, int axis) {
  return reshaped(with_axis_moved(x, axis, x.rank() - 1),
                  {x.size() / x.extent(axis), x.extent(axis)});
}

/// Undoes `rows_along`, for a result of `shape`.
inline value from_rows(value rows, int axis, const dims& shape) {
  const int last = shape.count() - 1;
  return with_axis_moved(
      reshaped(rows, spliced(spliced(shape, axis, 1, {}), last, 0, {shape[axis]})), last, axis);
}

namespace op {

/// The elements in order along `axis`, or the positions that they came from.
struct sort {
  SINEW_OP(sort, composite, guarded, axis, descending, positions)
  int axis = 0;
  bool descending = false;
  bool positions = false;

  [[nodiscard]] signature infer(const values& x, const signature& /*given*/) const {
    require(axis < x[0].rank(), "sort", "there is no such axis", x);
    return {positions ? element_type::i64 : x[0].type(), x[0].shape()};
  }
  [[nodiscard]] value expand(const values& x, const signature& result) const {
    if (result.size() == 0)
      return broadcast_to(integer_constant(*x[0].owner, result.type, 0), result.shape);
    const row_order rows(rows_along(x[0], axis), descending, positions);
    return from_rows(rows.first(x[0].extent(axis)), axis, result.shape);
  }
};

/// The first `k` of what `sort` gives.
struct top_k {
  SINEW_OP(top_k, composite, guarded, axis, k, descending, positions)
  int axis = 0;
  std::int64_t k = 0;
  bool descending = false;
  bool positions = false;

  [[nodiscard]] signature infer(const values& x, const signature& /*given*/) const {
    require(axis < x[0].rank() && k <= x[0].extent(axis), "top_k", "its axis must hold k", x);
    return {positions ? element_type::i64 : x[0].type(), with_extent(x[0].shape(), axis, k)};
  }
  [[nodiscard]] value expand(const values& x, const signature& /*result*/) const {
    return values_and_positions(x[0]).back();
  }

  /// The values, and with `positions` also where they lie.
  [[nodiscard]] values values_and_positions(value source) const {
    builder& nodes = *source.owner;
    const dims shape = with_extent(source.shape(), axis, k);
    values found;
    if (product(shape) == 0) {
      for (const element_type type : {source.type(), element_type::i64})
        found.push_back(broadcast_to(integer_constant(nodes, type, 0), shape));
    } else if (k <= max_register_k) {
      const reducer_kind reducer = descending ? reducer_kind::largest : reducer_kind::smallest;
      const value state = nodes.add(reduce{reducer, dims{axis}, static_cast<int>(k)}, {source});
      for (const bool where : {false, true}) {
        found.push_back(
            with_axis_moved(nodes.add(component{where}, {state}), shape.count() - 1, axis));
      }
    } else {
      for (const value each : of_rows(rows_along(source, axis)))
        found.push_back(from_rows(each, axis, shape));
    }
    found.truncate(positions ? 2 : 1);
    return found;
  }

 private:
  [[nodiscard]] values of_rows(value matrix) const {  // NOLINT(misc-no-recursion)
    const std::int64_t length = matrix.extent(1);
    if (!lies_in_memory(matrix) && length > scratch_elements(matrix) && length > 16 * k)
      return of_long_rows(matrix);
    return for_chunks_of_rows(matrix, [&](value chunk) {
      const row_order rows(chunk, descending, positions);
      const value first = rows.first(k);
      return positions ? values{taken_at(rows.matrix(), first), first} : values{first};
    });
  }

  /// Rows that are too long to store. The first k lie in the k blocks whose own first elements come
  /// first, or in the rest after the last block, so only those are stored.
  [[nodiscard]] values of_long_rows(value matrix) const {  // NOLINT(misc-no-recursion)
    builder& nodes = *matrix.owner;
    const std::int64_t rows = matrix.extent(0), length = matrix.extent(1);
    const std::int64_t block = std::int64_t{1}
                               << std::bit_width(static_cast<std::uint64_t>(length / k)) / 2;
    const std::int64_t whole = length / block * block;
    const value leaders =
        first_of_each(reshaped(part_of(matrix, 1, 0, whole), {rows, whole / block, block}));
    const value best_blocks = top_k{1, k, descending, true}.of_rows(leaders)[1];
    const value starts =
        row_order(best_blocks, false, false).first(k) * known_integer(nodes, block);
    const auto upto = [&](std::int64_t n) { return positions_in(nodes, {n}, element_type::i64); };
    const value rest = upto(length - whole) + known_integer(nodes, whole);
    const value places =
        nodes.add(concat{1}, {reshaped(with_unit_axis(starts, 2) + upto(block), {rows, k * block}),
                              broadcast_to(rest, {rows, length - whole})});
    values best = of_rows(stored(taken_at(matrix, places)));
    if (positions) best[1] = taken_at(places, best[1]);
    return best;
  }

  /// Along the last of three axes: the element that comes first, which is NaN only if all are.
  [[nodiscard]] value first_of_each(value x) const {
    if (!is_floating(x.type()))
      return reduced(descending ? reducer_kind::maximum : reducer_kind::minimum, {x}, {2});
    const auto side = [&](int which) { return x.owner->add(argument{which}, {}, {x.type()}); };
    const value better = mapped(descending ? operation::fmax : operation::fmin, {side(0), side(1)});
    const value nan = real_like(x, std::numeric_limits<double>::quiet_NaN());
    return reduced(reducer_kind::custom, {x, nan, better}, {2});
  }
};

/// (source, rank, fraction): along `axis`, the element of that rank, moved by `fraction` of the way
/// to the next. It is NaN if any element is.
struct quantile {
  SINEW_OP(quantile, composite, guarded, axis)
  int axis = 0;

  static void coerce(values& x, const signature& /*given*/) {
    x[0] = cast_to(x[0], real_type(x[0].type()));
    x[2] = cast_to(x[2], x[0].type());
  }
  [[nodiscard]] signature infer(const values& x, const signature& /*given*/) const {
    require(axis < x[0].rank() && x[0].extent(axis) > 0, "quantile", "it needs elements", x);
    return {x[0].type(), spliced(x[0].shape(), axis, 1, {})};
  }
  [[nodiscard]] value expand(const values& x, const signature& result) const {
    if (result.size() == 0) return broadcast_to(constant_like(x[0], 0), result.shape);
    const values found = for_chunks_of_rows(rows_along(x[0], axis), [&](value chunk) {
      const row_order rows(chunk, false, false);
      return values{rows.fits_group() ? by_sorting(rows, x[1], x[2])
                                      : by_selection(rows, x[1], x[2])};
    });
    return reshaped(found[0], result.shape);
  }

 private:
  static value by_sorting(const row_order& rows, value rank, value fraction) {
    const std::int64_t length = rows.matrix().extent(1);
    const value sorted = rows.first(length);
    const auto at = [&](value place) {
      return rank.owner->add(gather{.axis = 1}, {sorted, place});
    };
    const value last = known_integer(*rank.owner, length - 1);
    return between(at(rank), at(mapped(operation::minimum, {rank + 1, last})), fraction, at(last));
  }

  static value by_selection(const row_order& rows, value rank, value fraction) {
    value among_equals = rank;
    const value x = rows.matrix(), lower = rows.element_of_rank(among_equals);
    const value reached = x <= with_unit_axis(lower, 1);
    const value infinity = real_like(x, std::numeric_limits<double>::infinity());
    // A NaN is never reached, and wins the minimum.
    const value next = reduced(reducer_kind::minimum, {selected(reached, infinity, x)}, {1});
    return between(lower, selected(rank + 1 < summed(reached, {1}), lower, next), fraction, next);
  }

  /// Interpolates from `a` to `b`, unless `witness` is NaN. Their difference may not be finite.
  static value between(value a, value b, value fraction, value witness) {
    const value weighted = a * (constant_like(a, 1) - fraction) + b * fraction;
    const value moved =
        selected(mapped(operation::isfinite, {b - a}), a + (b - a) * fraction, weighted);
    return selected(equal(witness, witness), selected(equal(fraction, 0), a, moved), witness);
  }
};

/// (keys, wanted): for each of `wanted`, the place among the sorted `keys` at which inserting it
/// would keep their order.
struct search {
  SINEW_OP(search, composite, guarded, after_equals)
  bool after_equals = false;

  static void coerce(values& x, const signature& /*given*/) {
    const element_type type = common_type(x[0].type(), x[1].type());
    for (value& each : x) each = cast_to(each, type);
  }
  static signature infer(const values& x, const signature& /*given*/) {
    require(x[0].rank() == 1, "search", "the keys must have one axis", x);
    return {element_type::i64, x[1].shape()};
  }

  /// A binary search, which finds the result's bits from the highest down.
  [[nodiscard]] value expand(const values& x, const signature& result) const {
    const value keys =
        x[0].is(node_kind::cast) ? cast_to(stored(x[0].operand(0)), x[0].type()) : stored(x[0]);
    const value length = cast_to(known_integer(*keys.owner, keys.size()),
                                 keys.size() <= INT32_MAX / 2 ? element_type::i32 : result.type);
    value place = broadcast_to(constant_like(length, 0), result.shape);
    for (std::uint64_t step = std::bit_floor(static_cast<std::uint64_t>(keys.size())); step > 0;
         step /= 2) {
      const value probe = place + static_cast<std::int64_t>(step);
      const value key = rows_at(keys, mapped(operation::minimum, {probe, length}) - 1);
      const value passes = after_equals ? negation(precedes(x[1], key)) : precedes(key, x[1]);
      place = selected(both(probe <= length, passes), probe, place);
    }
    return cast_to(place, result.type);
  }
};

}  // namespace op
}  // namespace sinew::detail
