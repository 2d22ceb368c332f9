// Sums and extremes by index, with the same bits on every run.
#pragma once

#include <bit>
#include <limits>

#include "sinew/graph/cost.hpp"
#include "sinew/graph/ops/indexing.hpp"
#include "sinew/graph/ops/memory.hpp"
#include "sinew/graph/ops/row_order.hpp"

namespace sinew::detail {

/// Up to this many scattered indices are compared in pairs, which needs no memory and no atomics.
inline constexpr std::int64_t max_paired_indices = 1024;

/// For each of `keys`, the last place that has the same key, through a table with `extent` entries.
/// Only the entries in use are touched.
inline value last_place_of_each(value keys, std::int64_t extent) {
  builder& nodes = *keys.owner;
  const element_type type = keys.size() <= INT32_MAX ? element_type::i32 : element_type::i64;
  value table = nodes.add(op::undefined{}, {}, {type, {extent}});
  const value entries = rows_at(whole_of(table), keys);
  table = written(table, entries, constant_like(table, 0), write_mode::minimum);
  return rows_at(
      written(table, entries, positions_in(nodes, keys.shape(), type), write_mode::maximum), keys);
}

/// The same for any one such place, in one launch less.
inline value some_place_of_each(value keys, std::int64_t extent) {
  if (keys.size() > INT32_MAX) return last_place_of_each(keys, extent);
  builder& nodes = *keys.owner;
  const value table = nodes.add(op::undefined{}, {}, {element_type::i32, {extent}});
  return rows_at(
      written(table, rows_at(whole_of(table), keys),
              positions_in(nodes, keys.shape(), element_type::i32), write_mode::exchange),
      keys);
}

/// The scalar of the type of `like` that a write of `mode` may add without effect.
inline value identity_like(value like, write_mode mode) {
  if (mode == write_mode::add) return constant_like(like, 0);
  const bool greatest = mode == write_mode::minimum;
  constexpr double infinity = std::numeric_limits<double>::infinity();
  return is_floating(like.type()) ? real_like(like, greatest ? infinity : -infinity)
                                  : constant_like(like, integer_limit(like.type(), greatest));
}

/// For each element of a vector, the one `step` further on. The ends stay.
inline value neighbours(value x, std::int64_t step) {
  return part_of(x, 0, step, x.size(), border_kind::clamp);
}

/// Overwrites the row of `table` that each run of equal `keys` names, with the reduction of that
/// run's `terms`. No key may have two runs.
inline value segments_into(value table, value keys, value terms, write_mode mode) {
  builder& nodes = *keys.owner;
  const value starts = with_unit_axis(negation(equal(keys, neighbours(keys, -1))), 1);
  const value is_last = equal(positions_in(nodes, keys.shape(), element_type::i64),
                              known_integer(nodes, keys.size() - 1));
  const value ends = either(negation(equal(keys, neighbours(keys, 1))), is_last);
  const value so_far =
      nodes.add(op::scan{reducer_of(mode), 0, true}, {terms, broadcast_to(starts, terms.shape())});
  return written_once(table, rows_at(whole_of(table), keys), so_far, with_unit_axis(ends, 1));
}

/// The operations for each element of `x` that a scatter in order would make on its few cores, or
/// nothing if `x` had better be computed first, on all of them.
inline std::optional<double> work_in_order(const cost_model& model, value x) {
  estimator costs(x.owner->nodes, model);
  const double operations = costs.work_of(x.id).operations / static_cast<double>(x.size());
  if (operations > cost_model::scattered_store && !costs.outgrows_sources(x.id)) return {};
  return operations;
}

/// `x`, as the index or the terms of a scatter in order.
inline value operand_in_order(const cost_model& model, value x) {
  return work_in_order(model, x) ? x : stored(x);
}

/// Whether the rows of `terms` should go to `index` one after another.
inline bool scatters_in_order(const cost_model& model, value index, value terms) {
  return model.traits.is_cpu && cores_may_own_columns(model.traits) &&
         model.order_beats_atomics(terms.size() / index.size(),
                                   work_in_order(model, terms).value_or(0));
}

/// Combines rows of terms with the rows of a table that `index` names.
class row_scatter {
 public:
  row_scatter(value index, write_mode mode)
      : index_(index),
        mode_(mode),
        nodes_(*index.owner),
        traits_(nodes_.target->context.model.traits) {}

  [[nodiscard]] value into(value table, value terms) const {  // NOLINT(misc-no-recursion)
    const element_type type = table.type();
    const bool adds = mode_ == write_mode::add;
    // An addition of 64 bits can go in two halves.
    const bool has_atomics =
        adds ? !is_floating(type) && bytes_of(type) >= 4
             : bytes_of(type) == 4 || (bytes_of(type) == 8 && traits_.has_int64_atomics);
    if (has_atomics)
      return adds ? integer_sums(table, terms) : into_rows(table, index_, terms, mode_);
    if (adds && pairs_are_few(terms.extent(1))) return paired_sums(table, terms);
    if (table.extent(0) > 2 * index_.size()) return through_touched_rows(table, terms);
    if (bytes_of(type) < 4) return cast_to(into(cast_to(table, element_type::i32), terms), type);
    if (sums_in_order(terms)) return ordered_sums(table, terms);
    return adds ? floating_sums(table, terms) : by_sorting(table, terms);
  }

  /// Floats that are added in a fixed order repeat too, and in `double` a long chain does not
  /// drift.
  [[nodiscard]] bool sums_in_order(value terms) const {
    return mode_ == write_mode::add && terms.type() == element_type::f32 && traits_.has_double &&
           scatters_in_order(nodes_.target->context.model, index_, terms);
  }

 private:
  [[nodiscard]] value combined(value a, value b) const {
    return mode_ == write_mode::add
               ? a + b
               : mapped(mode_ == write_mode::maximum ? operation::maximum : operation::minimum,
                        {a, b});
  }

  /// The other ways pass over the whole table. So the terms of a large one first meet in a table
  /// with a row for each index, at one of those that name their row. No sum depends on which.
  [[nodiscard]] value through_touched_rows(value table, value terms) const {  // NOLINT(*-recursion)
    const value host = cast_to(some_place_of_each(index_, table.extent(0)), element_type::i64);
    const value meeting = selected(is_inside(table), host, constant_like(host, -1));
    const value empty = broadcast_to(identity_like(table, mode_), terms.shape());
    const value totals = row_scatter(meeting, mode_).into(empty, terms);
    const value hosts = equal(meeting, positions_in(nodes_, index_.shape(), element_type::i64));
    if (mode_ == write_mode::add && is_floating(table.type()))
      return into_rows(table, index_, totals, write_mode::add_alone, with_unit_axis(hosts, 1));
    return reshaped(
        written_once(under_reshape(table), rows_at(whole_of(table), index_),
                     combined(rows_at(table, index_), totals), with_unit_axis(hosts, 1)),
        table.shape());
  }

  [[nodiscard]] value ordered_sums(value table, value terms) const {
    const cost_model& model = nodes_.target->context.model;
    const value sums = into_rows(cast_to(table, element_type::f64), operand_in_order(model, index_),
                                 cast_to(operand_in_order(model, terms), element_type::f64),
                                 write_mode::add_in_order);
    return cast_to(sums, table.type());
  }

  [[nodiscard]] value by_sorting(value table, value terms) const {
    const value order = reshaped(
        row_order(with_unit_axis(index_, 0), false, true).first(index_.size()), index_.shape());
    const value empty = broadcast_to(identity_like(table, mode_), table.shape());
    return combined(
        table, segments_into(empty, stored(rows_at(index_, order)), rows_at(terms, order), mode_));
  }

  [[nodiscard]] value is_inside(value table) const {
    return both(constant_like(index_, 0) <= index_, index_ < known(table.extent(0)));
  }

  /// Whether comparing every two indices, for each column, is cheaper than atomics.
  [[nodiscard]] bool pairs_are_few(std::int64_t width) const {
    constexpr std::int64_t max_pairs = 1 << 17;
    const std::int64_t count = index_.size();
    return count <= max_paired_indices && width <= max_pairs / (count * count);
  }

  /// Each index gathers the terms of all that equal it.
  [[nodiscard]] value paired_sums(value table, value terms) const {
    const value same = with_unit_axis(equal(with_unit_axis(index_, 1), index_), 2);
    const value sums = summed(selected(same, terms, constant_like(terms, 0)), {1});
    return into_rows(table, index_, rows_at(table, index_) + sums, write_mode::assign);
  }

  /// Atomics on one cache line wait for each other, so a table that takes many terms, and is too
  /// large for local memory, is kept in several copies. This is their number, a power of two.
  [[nodiscard]] std::int64_t copies_of(value table) const {
    constexpr std::int64_t min_terms = 1 << 18, terms_per_copy = 16, max_entries = 1 << 19,
                           max_copies = 64;
    const std::int64_t terms = index_.size() * table.extent(1);
    if (terms < min_terms ||
        pays_for_private_bins(traits_, terms, table.size(), table.extent(1), table.data().bytes()))
      return 1;
    const std::int64_t wanted =
        std::min(index_.size() / table.extent(0) / terms_per_copy, max_entries / table.size());
    return static_cast<std::int64_t>(std::bit_floor(
        static_cast<std::uint64_t>(std::clamp<std::int64_t>(wanted, 1, max_copies))));
  }

  /// Integers are added by atomics, since their order does not matter.
  [[nodiscard]] value integer_sums(value table, value terms, value condition = {}) const {
    const std::int64_t rows = table.extent(0), width = table.extent(1), copies = copies_of(table);
    if (copies == 1) return into_rows(table, index_, terms, write_mode::add, condition);
    // Each core of a CPU, or each group of a GPU, keeps to one copy for a run of rows.
    const auto run =
        static_cast<std::uint64_t>(traits_.is_cpu ? index_.size() / copies : 255 / width);
    const value copy = positions_in(nodes_, index_.shape(), element_type::i64) >>
                           known(static_cast<std::int64_t>(std::bit_width(run))) &
                       known(copies - 1);
    const value spread =
        selected(is_inside(table), copy * known(rows) + index_, constant_like(index_, -1));
    const value zeros = broadcast_to(constant_like(table, 0), {copies * rows, width});
    const value sums = into_rows(zeros, spread, terms, write_mode::add, condition);
    return table + summed(reshaped(sums, {copies, rows, width}), {0});
  }

  /// Floating additions depend on their order, so each sum is taken in integers, scaled by the
  /// largest term that it receives.
  [[nodiscard]] value floating_sums(value table, value terms) const {
    constexpr std::int64_t untouched = -10000, not_finite = 10000;
    constexpr std::int64_t falling = std::int64_t{1} << 32;
    const value infinity = real_like(terms, std::numeric_limits<double>::infinity());
    const value minus_infinity = real_like(terms, -std::numeric_limits<double>::infinity());
    const value zero = constant_like(index_, 0), zeros = broadcast_to(zero, table.shape());
    const auto bits = static_cast<int>(std::bit_width(static_cast<std::uint64_t>(index_.size())));
    const value room = cast_to(known(61 - bits), element_type::i32);

    value top = broadcast_to(constant_like(room, untouched), table.shape());
    const value exponents = selected(mapped(operation::isfinite, {terms}),
                                     cast_to(mapped(operation::logb, {terms}), element_type::i32),
                                     constant_like(room, not_finite));
    // Padding sends many zeros to one place, and a GPU's atomics there would wait for each other.
    const value counts = traits_.gpu_schedules ? negation(equal(terms, 0)) : value();
    top = into_rows(top, index_, exponents, write_mode::maximum, counts);

    // Where a term is not finite, the integer counts those that are not below or not above all.
    const value scaled = times_power_of_two(terms, room - rows_at(top, index_));
    const value rounded = mapped(operation::rint, {scaled});
    const value signs = selected(terms < infinity, zero, constant_like(zero, 1)) +
                        selected(minus_infinity < terms, zero, constant_like(zero, falling));
    const value whole = integer_sums(zeros,
                                     selected(equal(rows_at(top, index_), not_finite), signs,
                                              cast_to(rounded, element_type::i64)),
                                     counts);
    value total = cast_to(whole, terms.type());
    if (terms.type() == element_type::f64) {
      const value rest = integer_sums(zeros, times_power_of_two(scaled - rounded, room), counts);
      total =
          total + times_power_of_two(cast_to(rest, terms.type()), constant_like(room, 0) - room);
    }
    const value nan = real_like(terms, std::numeric_limits<double>::quiet_NaN());
    const value endless = selected(whole < falling, infinity,
                                   selected(equal(whole & (falling - 1), 0), minus_infinity, nan));
    const value sums =
        selected(equal(top, not_finite), endless, times_power_of_two(total, top - room));
    return selected(equal(top, untouched), table, table + sums);
  }

  /// Writes to the array under a reshape, since the reshape itself would first be copied.
  [[nodiscard]] value into_rows(value table, value index, value terms, write_mode mode,
                                value condition = {}) const {
    values x{under_reshape(table), rows_at(whole_of(table), index), terms};
    if (condition) x.push_back(condition);
    return reshaped(nodes_.add(op::write{mode}, x), table.shape());
  }

  static value times_power_of_two(value x, value exponent) {
    return mapped(operation::ldexp, {x, exponent});
  }

  [[nodiscard]] value known(std::int64_t number) const { return known_integer(nodes_, number); }

  value index_;
  write_mode mode_;
  builder& nodes_;
  const device_traits& traits_;
};

namespace op {

/// (table, index, terms): `table` with each row of `terms` combined with the row that `index`
/// names. An index outside the table changes nothing.
struct scatter_reduce {
  SINEW_OP(scatter_reduce, composite, pinned, mode)
  write_mode mode = write_mode::add;

  static void coerce(values& x, const signature& /*given*/) {
    x[1] = cast_to(x[1], element_type::i64);
    x[2] = fitted(x[2], x[0].type(), spliced(x[0].shape(), 0, 1, x[1].shape()));
  }
  static value fold(const values& x, const signature& /*given*/) {
    return x[0].size() == 0 || x[1].size() == 0 ? x[0] : value();
  }
  static signature infer(const values& x, const signature& /*given*/) {
    require(x[2].data().shape == spliced(x[0].shape(), 0, 1, x[1].shape()), "scatter_reduce",
            "there must be a row of terms for each index", x);
    return x[0].data();
  }
  [[nodiscard]] value expand(const values& x, const signature& result) const {
    const std::int64_t count = x[1].size(), rows = x[0].extent(0), width = x[0].size() / rows;
    const value sums = row_scatter(reshaped(x[1], {count}), mode)
                           .into(reshaped(x[0], {rows, width}), reshaped(x[2], {count, width}));
    return reshaped(cast_to(sums, result.type), result.shape);
  }
};

}  // namespace op
}  // namespace sinew::detail
