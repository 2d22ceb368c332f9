// Scans. kernel/reducer.hpp defines what each kind computes.
#pragma once

#include "sinew/graph/ops/reductions.hpp"

namespace sinew::detail {
namespace op {

/// (source, extras...): at each place along `axis`, the reduction of the elements up to it. The
/// extras of a user's functor are (identity, its formula). The source of a recurrence is its
/// factors, and its extra is (its addends). That of a segmented scan is (where segments start).
struct scan {
  SINEW_OP(scan, formula, guarded, reducer, axis, segmented)
  reducer_kind reducer = reducer_kind::sum;
  int axis = 0;
  bool segmented = false;  ///< Only for a sum, a minimum or a maximum.

  /// The leading operands that have the scan's shape.
  [[nodiscard]] int sources() const {
    return segmented || reducer == reducer_kind::recurrence ? 2 : 1;
  }

  void coerce(values& x, const signature& /*given*/) const {
    if (reducer != reducer_kind::recurrence) {
      x[0] = cast_to(x[0], accumulator_type(reducer, x[0].type()));
      return;
    }
    const element_type type = promoted_type(common_type(x[0].type(), x[1].type()));
    const dims shape = broadcast(x[0].shape(), x[1].shape());
    require(is_valid(shape), "linear_recurrence", "the shapes must broadcast", x);
    for (value& each : x) each = fitted(each, type, shape);
  }
  [[nodiscard]] signature infer(const values& x, const signature& /*given*/) const {
    require(axis < x[0].rank(), "scan", "there is no such axis", x);
    require(x[sources() - 1].shape() == x[0].shape(), "scan", "its sources have one shape", x);
    return {reduced_type(reducer, x[0].type()), x[0].shape()};
  }
};

}  // namespace op

inline value running_sums(value x, int axis) {
  // Counts that fit 32 bits take half the registers and half the mailboxes.
  if (x.type() == element_type::boolean && x.extent(axis) <= INT32_MAX) {
    const auto side = [&](int which) {
      return x.owner->add(op::argument{which}, {}, {element_type::i32});
    };
    x = cast_to(x, element_type::i32);
    return x.owner->add(op::scan{reducer_kind::custom, axis},
                        {x, constant_like(x, 0), side(0) + side(1)});
  }
  return x.owner->add(op::scan{reducer_kind::sum, axis}, {x});
}

}  // namespace sinew::detail
