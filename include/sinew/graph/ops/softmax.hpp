// The mean of rows of values, weighted by a softmax that need not be stored.
#pragma once

#include <bit>
#include <cmath>
#include <limits>

#include "sinew/graph/ops/einsum.hpp"

namespace sinew::detail {

/// The results of a `softmax_mean`. `top + excess` is the logarithm of each row's total weight.
enum class softmax_part : std::uint8_t { means, top, excess };

namespace op {

/// (scores, values): for each row of `scores`, the mean of the rows of `values` weighted by its
/// softmax. Batch axes broadcast, and a vector holds one value for each column.
struct softmax_mean {
  SINEW_OP(softmax_mean, composite, guarded, part, products)
  softmax_part part = softmax_part::means;
  precision products = precision::exact;

  static void coerce(values& x, const signature& /*given*/) {
    const element_type type = common_type(real_type(x[0].type()), real_type(x[1].type()));
    for (value& each : x) each = cast_to(each, type);
  }
  [[nodiscard]] signature infer(const values& x, const signature& /*given*/) const {
    const int inner = std::max(x[1].rank() - 2, 0), last = x[0].rank() - 1;
    require(last >= 1 && x[1].rank() >= 1 && x[0].extent(last) == x[1].extent(inner),
            "softmax_mean", "it takes a row of values for each column of scores", x);
    dims shape = rows_of(x);
    require(is_valid(shape), "softmax_mean", "the batch axes must broadcast", x);
    if (part == softmax_part::means && x[1].rank() > 1) shape.push_back(x[1].extent(inner + 1));
    return {x[0].type(), shape};
  }

  /// Takes the weights as they come. Only the rows whose sums are too small or not finite are done
  /// again, from their largest score.
  [[nodiscard]] value expand(const values& x, const signature& result) const {
    builder& nodes = *x[0].owner;
    const dims rows = rows_of(x);
    const int last = rows.count();
    const std::int64_t n = x[0].shape().back();
    const value scores = broadcast_to(x[0], spliced(rows, last, 0, {n}));
    const value zero = constant_like(scores, 0), one = constant_like(scores, 1);
    // Matrix units take weights that are rounded like the values. `float16` lacks the range for
    // them.
    const element_type narrow = factor_type(nodes.nodes, x[1].id);
    const matrix_format format =
        matrix_format_of(nodes.target->context.model.traits, narrow, narrow, products);
    const bool is_brain = format == matrix_format::bf16 && x[1].is(node_kind::cast);
    const value given = is_brain ? x[1].operand(0) : x[1];
    const value columns = given.rank() == 1 ? with_unit_axis(given, 1) : given;
    const int across = columns.rank() - 1;
    const std::int64_t outputs = columns.extent(across);
    // A last column of ones gathers the weights.
    value counted =
        nodes.add(concat{across},
                  {columns, fitted(one, given.type(), with_extent(columns.shape(), across, 1))});
    const bool chains =
        format != matrix_format::none && outputs >= max_short_reduction &&
        estimator(nodes.nodes, nodes.target->context.model).outgrows_sources(scores.id);
    // The units load whole vectors along the summed axis.
    if (chains) {
      counted =
          with_axis_moved(stored(with_axis_moved(counted, across, across - 1)), across - 1, across);
    }
    const value plain = nodes.add(map{.function = operation::exp, .fast = true},
                                  {chains && is_exact(format) ? set_apart(scores) : scores});
    const precision mode = format == matrix_format::f16 ? precision::tf32 : products;
    const value weights = cast_to(plain, given.type());
    value sums =
        stored(!chains && has_few_rows(scores, columns) ? sums_apart(weights, columns, mode)
                                                        : matrix_product(weights, counted, mode));
    value top = broadcast_to(zero, rows);
    value scale = one;
    if (n > 0) {
      const value finite =
          reduced(reducer_kind::minimum, {mapped(operation::isfinite, {sums})}, {last});
      const value least = known_real_like(scores, static_cast<double>(n) * 0x1p-100);
      const value doubtful =
          stored(either(slice_at(sums, last, outputs) < least, negation(finite)));
      top = selected(doubtful, reduced(reducer_kind::maximum, {scores}, {last}), zero);
      // These weights sum to less than 1, so no sum of finite values overflows.
      const double bound =
          std::ldexp(1.0, static_cast<int>(std::bit_width(static_cast<std::uint64_t>(n))));
      scale = selected(doubtful, known_real_like(scores, bound), one);
      sums =
          selected(with_unit_axis(doubtful, last), careful_sums(scores, top, counted, bound), sums);
    }
    const value weight = slice_at(sums, last, outputs);
    if (part == softmax_part::top) return top;
    if (part == softmax_part::excess) return mapped(operation::log, {weight * scale});
    return reshaped(part_of(sums, last, 0, outputs) / with_unit_axis(weight, last), result.shape);
  }

 private:
  /// The batch axes, and then the rows of scores.
  static dims rows_of(const values& x) {
    dims batch = x[1].shape().part(0, std::max(x[1].rank() - 2, 0));
    batch.push_back(1);
    return broadcast(x[0].shape().part(0, x[0].rank() - 1), batch);
  }

  /// Whether storing the weights costs far less than reading the values beside a column of ones.
  static bool has_few_rows(value scores, value columns) {
    return columns.shape().back() > max_short_reduction && 4 * scores.size() <= columns.size() &&
           scores.data().bytes() <= scores.owner->target->context.scratch_bytes;
  }

  /// The weighted sums of `columns`, and then the sum of the weights.
  static value sums_apart(value weights, value columns, precision mode) {
    const int last = weights.rank() - 1;
    weights = stored(weights);
    const value sums = matrix_product(weights, columns, mode);
    const value total = summed(cast_to(weights, sums.type()), {last});
    return weights.owner->add(concat{last}, {stored(sums), stored(with_unit_axis(total, last))});
  }

  /// `x` with copies of the reductions that are in step with it, which may be summed in any order.
  static value set_apart(value x) {  // NOLINT(misc-no-recursion)
    builder& nodes = *x.owner;
    const node old = x.data();
    values operands;
    for (const int each : old.operands) {
      operands.push_back(is_in_step(old, nodes.nodes[each]) ? set_apart(nodes[each]) : nodes[each]);
    }
    if (old.is(node_kind::reduce)) {
      auto how = old.as<reduce>();
      how.apart = true;
      return nodes.add(how, operands);
    }
    if (old.is(node_kind::map)) return nodes.add(old.as<map>(), operands, old);
    if (old.is(node_kind::cast)) return nodes.add(old.as<cast>(), operands, old);
    if (old.is(node_kind::component)) return nodes.add(old.as<component>(), operands, old);
    if (old.is(node_kind::permute)) return nodes.add(old.as<permute>(), operands, old);
    return old.is(node_kind::reshape) ? reshaped(operands[0], old.shape) : x;
  }

  /// A score of -inf adds nothing, even with a value that is not finite.
  static value careful_sums(value scores, value top, value counted, double bound) {
    const int last = top.rank();
    top = with_unit_axis(top, last);
    const value weights = selected(equal(scores, top), constant_like(scores, 1),
                                   mapped(operation::exp, {scores - top})) *
                          known_real_like(scores, 1 / bound);
    const value absent = equal(scores, real_like(scores, -std::numeric_limits<double>::infinity()));
    return summed(
        selected(with_unit_axis(absent, last + 1), constant_like(scores, 0),
                 with_unit_axis(weights, last + 1) * with_unit_axis(counted, counted.rank() - 2)),
        {last});
  }
};

}  // namespace op
}  // namespace sinew::detail
