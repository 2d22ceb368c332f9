// Reductions. kernel/reducer.hpp defines what each kind computes.
#pragma once

#include "sinew/base/matrix_units.hpp"
#include "sinew/graph/ops/elementwise.hpp"

namespace sinew::detail {
namespace op {

/// (source, extras...): the state of a reduction along `axes`, which `component` nodes read.
/// The extras of a mean are (count), and those of a user's functor (identity, its formula). Those
/// of a top-k may be the (value, position) of the element after which it starts.
struct reduce {
  SINEW_OP(reduce, formula, guarded, reducer, axes, k, products, apart)
  reducer_kind reducer = reducer_kind::sum;
  axis_list axes{};                       ///< In ascending order.
  int k = 0;                              ///< The results that a top-k keeps.
  precision products = precision::exact;  ///< For a sum of products.
  bool apart = false;  ///< It need not have the bits of the same reduction elsewhere.

  void coerce(values& x, const signature& /*given*/) const {
    x[0] = cast_to(x[0], accumulator_type(reducer, x[0].type()));
  }
  /// An extreme and its position are one node. The planner drops the position if nothing reads it.
  [[nodiscard]] value fold(const values& x, const signature& /*given*/) const {
    if (reducer == reducer_kind::minimum)
      return x[0].owner->add(reduce{reducer_kind::first_minimum, axes}, x);
    if (reducer == reducer_kind::maximum)
      return x[0].owner->add(reduce{reducer_kind::first_maximum, axes}, x);
    return {};
  }
  [[nodiscard]] signature infer(const values& x, const signature& /*given*/) const {
    const dims shape = without_axes(x[0].shape(), axes);
    require(shape.count() + std::ssize(axes) == x[0].rank(), "reduce",
            "it takes each of its source's axes at most once", x);
    return {x[0].type(), shape};
  }
};

/// (reduce): its values, or their positions. A top-k has its `k` results along a new last axis.
struct component {
  SINEW_OP(component, formula, hoisted, positions)
  bool positions = false;

  [[nodiscard]] signature infer(const values& x, const signature& /*given*/) const {
    require(x[0].is(node_kind::reduce), "component", "it reads a reduction", x);
    const auto how = x[0].data().as<reduce>();
    signature result{positions ? element_type::i64 : reduced_type(how.reducer, x[0].type()),
                     x[0].shape()};
    if (how.k > 0) result.shape.push_back(how.k);
    return result;
  }
};

/// One of the two operands in the formula of a user's functor.
struct argument {
  SINEW_OP(argument, source, hoisted, side)
  int side = 0;
};

}  // namespace op

/// The values of a reduction of `x[0]`. The rest of `x` are its extras.
inline value reduced(reducer_kind reducer, const values& x, const dims& axes) {
  return x[0].owner->add(op::component{}, {x[0].owner->add(op::reduce{reducer, axes}, x)});
}

inline value summed(value x, const dims& axes, precision products = precision::exact) {
  return x.owner->add(op::component{},
                      {x.owner->add(op::reduce{reducer_kind::sum, axes, 0, products}, {x})});
}

/// The type of the factor `id` of a product, before a half float is widened.
inline element_type factor_type(const graph& nodes, int id) {
  while (nodes[id].is(node_kind::permute) || nodes[id].is(node_kind::reshape))
    id = nodes[id].operands[0];
  const bool widens = nodes[id].is(node_kind::cast) && nodes[id].type == element_type::f32 &&
                      is_half(nodes[nodes[id].operands[0]].type);
  return nodes[widens ? nodes[id].operands[0] : id].type;
}

/// The elements that each result of the `reduce` node takes in.
inline std::int64_t reduced_length(const graph& nodes, const node& reduce) {
  return reduced_length(nodes[reduce.operands[0]].shape, reduce.as<op::reduce>().axes);
}

/// A reduction of up to this many elements is unrolled, and needs no schedule of its own.
inline constexpr std::int64_t max_short_reduction = 16;

/// Whether each element of `user` comes from an element of `operand` that no other one uses.
inline bool is_in_step(const node& user, const node& operand) {
  using enum node_kind;
  return operand.size() == user.size() && (user.is(map) || user.is(cast) || user.is(component) ||
                                           user.is(permute) || user.is(reshape));
}

}  // namespace sinew::detail
