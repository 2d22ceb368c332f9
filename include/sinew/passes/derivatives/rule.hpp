// What a derivative's rule is given, and the helpers in which rules are written.
//
// A rule is an overload `pull_back(const op::name&, backward_step&)`. It turns the cotangent of a
// result into those of the operands. Forward mode is the transpose of the same rule.
#pragma once

#include <algorithm>

#include "sinew/graph/cost.hpp"
#include "sinew/graph/op_table.hpp"

namespace sinew::detail {

/// Whether a cotangent has zeros that stand for elements that nothing used. The slopes there may be
/// infinite or NaN, and must not get through.
enum class gaps : std::uint8_t {
  none,
  unused,  ///< From a slice, an extreme or an overwrite. Elementwise rules take care.
  masked,  ///< From `where` or `when`. Sums of products take care too.
};

/// A cotangent, or none for zeros. That of a half float is a `float`.
struct cotangent {
  value total{};
  gaps holes = gaps::none;

  void add(const cotangent& more) {
    holes = total ? std::min(holes, more.holes) : more.holes;
    total = total ? total + more.total : more.total;
  }
};

/// Zeros in the shape of `x`, and in the type of its cotangent.
inline value zero_cotangent(value x) {
  return broadcast_to(integer_constant(*x.owner, widened(x.type()), 0), x.shape());
}

/// `a` where `condition` holds, and 0 elsewhere.
inline value only_where(value condition, value a) {
  return selected(condition, a, constant_like(a, 0));
}

/// Each element's index along `axis`, in a shape that broadcasts to `shape`.
inline value places_along(builder& nodes, const dims& shape, int axis) {
  return positions_in(nodes, with_extent(dims::filled(shape.count(), 1), axis, shape[axis]),
                      element_type::i64);
}

struct backward_step {
  values x;      ///< The operands.
  value result;  ///< The value of the operation.
  value given;   ///< The cotangent of `result`.
  gaps holes = gaps::none;
  list<int> wanted{};  ///< The places of the operands that need a cotangent.
  /// What the first operand has been given so far, if that lies in memory.
  value stored_sum{};
  /// Whether a dense cotangent of the first operand would pass the scratch budget.
  bool is_too_large = false;
  list<cotangent> passed = list<cotangent>(x.size());

  [[nodiscard]] builder& nodes() const { return *given.owner; }
  [[nodiscard]] bool wants(int i) const { return wanted.contains(i); }

  /// Gives `part` to the operand `i`. It has the gaps of `given`, and any that `more` adds.
  void pass(int i, value part, gaps more = gaps::none) {
    passed[i].add({fitted(part, widened(x[i].type()), x[i].shape()), std::max(holes, more)});
  }

  /// `part`, which has the gaps of `given`, times a slope.
  [[nodiscard]] value times(value part, value slope) const {
    return holes == gaps::none ? part * slope : mapped(operation::scale, {part, slope});
  }
  [[nodiscard]] value over(value part, value divisor) const {
    return holes == gaps::none ? part / divisor
                               : times(part, mapped(operation::reciprocal, {divisor}));
  }

  /// An array to add the first operand's cotangent to. The rule then passes the whole sum.
  value take_sum() { return stored_sum ? std::exchange(stored_sum, {}) : zero_cotangent(x[0]); }
};

}  // namespace sinew::detail
