// Contractions: sums of products, such as matrix products and convolutions.
#pragma once

#include <optional>

#include "sinew/graph/cost.hpp"
#include "sinew/graph/ops/control.hpp"
#include "sinew/graph/ops/memory.hpp"

namespace sinew::detail::op {

/// (a, b): the sum of their products, as in an einsum whose labels are the numbers below `labels`.
/// The result has the labels that are not summed, in order. Of those, a batch axis is in both
/// operands and a free axis in one. The result's type is also the accumulator's.
struct contract {
  SINEW_OP(contract, composite, guarded, labels, left, right, summed, products)
  int labels = 0;
  axis_list left{};    ///< The label of each axis of `a`, or -1 for an axis of 1.
  axis_list right{};   ///< The same for `b`.
  axis_list summed{};  ///< In ascending order.
  precision products = precision::exact;

  static void coerce(values& x, const signature& /*given*/) {
    const element_type type = total_type(common_type(x[0].type(), x[1].type()));
    for (value& each : x) each = cast_to(each, type);
  }
  [[nodiscard]] signature infer(const values& x, const signature& /*given*/) const {
    return {x[0].type(), without_axes(extents_of_labels(x), summed)};
  }

  [[nodiscard]] value expand(const values& x, const signature& result) const {
    if (const value product = by_library(x, result)) return product;
    return by_tiles(x);
  }

  [[nodiscard]] dims extents_of_labels(const values& x) const {
    dims extents = dims::filled(labels, 1);
    for (int side = 0; side < 2; ++side) {
      const dims own = labels_of(side);
      require(own.count() == x[side].rank(), "contract", "each axis must have a label", x);
      for (int a = 0; a < own.count(); ++a) {
        if (own[a] < 0) continue;
        require(side == 0 || !has_axis(left, own[a]) || extents[own[a]] == x[1].extent(a),
                "contract", "axes with one label must have one extent", x);
        extents[own[a]] = x[side].extent(a);
      }
    }
    return extents;
  }

  /// The sum of the broadcast products, which the planner tiles.
  [[nodiscard]] value by_tiles(const values& x) const {
    builder& nodes = *x[0].owner;
    const signature all{.shape = extents_of_labels(x)};
    const value a = nodes.add(permute{left}, {x[0]}, all);
    const value b = nodes.add(permute{right}, {x[1]}, all);
    return detail::summed(a * b, {summed.begin(), summed.end()}, products);
  }

 private:
  [[nodiscard]] dims labels_of(int side) const {
    const axis_list all = side == 0 ? left : right;
    return {all.begin(), all.end()};
  }

  /// The call for a product of two stored matrices, or nothing for any other contraction.
  [[nodiscard]] std::optional<gemm> as_gemm(const values& x, const signature& result) const {
    if (labels != 3 || summed.size() != 1 || !is_floating(result.type)) return {};
    const std::int64_t inner = summed[0], row = inner == 0 ? 1 : 0, column = 3 - inner - row;
    const dims a = labels_of(0), b = labels_of(1);
    const bool a_transposed = a == dims{inner, row}, b_transposed = b == dims{column, inner};
    if (!(a_transposed || a == dims{row, inner}) || !(b_transposed || b == dims{inner, column}) ||
        !lies_in_memory(x[0]) || !lies_in_memory(x[1]))
      return {};
    return gemm{.is_double = result.type == element_type::f64,
                .m = static_cast<std::size_t>(result.shape[0]),
                .n = static_cast<std::size_t>(result.shape[1]),
                .k = static_cast<std::size_t>(x[0].extent(a_transposed ? 0 : 1)),
                .a_transposed = a_transposed,
                .b_transposed = b_transposed};
  }

  /// CLBlast's arithmetic is a little faster than a tile's, but it first pads each matrix.
  [[nodiscard]] value by_library(const values& x, const signature& result) const {
    // CLBlast sums in one chain, which drifts if it is longer.
    constexpr std::size_t max_chain = 16384;
    constexpr std::int64_t padding = 128;
    builder& nodes = *x[0].owner;
    expansion_target& target = *nodes.target;
    const std::optional<gemm> call = as_gemm(x, result);
    if (!call || !target.blas || call->k > max_chain ||
        result.bytes() >
            std::max(target.context.scratch_bytes, 4 * (x[0].data().bytes() + x[1].data().bytes())))
      return {};
    const cost_model& model = target.context.model;
    if (matrix_format_of(model.traits, result.type, result.type, products) != matrix_format::none)
      return {};
    const auto arithmetic = [&](std::int64_t multiple) {
      double operations = call->is_double ? 2 * double_cost(model.traits) : 2;
      for (const std::size_t extent : {call->m, call->n, call->k})
        operations *=
            static_cast<double>(divide_up(static_cast<std::int64_t>(extent), multiple) * multiple);
      return model.arithmetic_nanoseconds(operations);
    };
    const double tiles = arithmetic(1);
    double library = cost_model::library_share * arithmetic(padding);
    for (const std::int64_t bytes : {x[0].data().bytes(), x[1].data().bytes(), result.bytes()})
      library += model.store_nanoseconds(bytes);
    const std::optional<std::size_t> scratch =
        library < tiles ? target.blas(call->shape()) : std::nullopt;
    if (!scratch) return {};
    target.context.notes.push_back(
        {"the product", result, "left to CLBlast", library, "tiled", tiles});
    const values arrays{
        nodes[nodes.nodes.under_reshape(x[0].id)], nodes[nodes.nodes.under_reshape(x[1].id)],
        nodes.add(undefined{}, {}, result),
        nodes.add(undefined{}, {}, {element_type::u8, {static_cast<std::int64_t>(*scratch)}})};
    return result_of(nodes.add(*call, arrays), 2);
  }
};

}  // namespace sinew::detail::op
