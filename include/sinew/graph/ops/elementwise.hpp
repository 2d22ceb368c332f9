// Conversions and elementwise operations, and the operators in which expansions are written.
#pragma once

#include "sinew/graph/ops/layout.hpp"

namespace sinew::detail {
namespace op {

/// Converts to the given type, and broadcasts to the given shape.
struct cast {
  SINEW_OP(cast, formula, hoisted, implicit)
  bool implicit = false;  ///< A type rule asked for it, not the user, so a weak float stays weak.

  [[nodiscard]] value fold(const values& x, const signature& given) const {
    if (x[0].data().shape != given.shape)
      return broadcast_to(x[0].owner->add(*this, x, {given.type, x[0].shape()}), given.shape);
    return x[0].type() == given.type && (implicit || !x[0].data().weak) ? x[0] : value();
  }
  static signature infer(const values& x, const signature& given) {
    return {given.type, x[0].shape()};
  }
  [[nodiscard]] bool is_weak(const values& x) const {
    return implicit && !is_floating(widened(x[0].type()));
  }
};

}  // namespace op

inline value cast_to(value x, element_type type) {
  return x.owner->add(op::cast{.implicit = x.owner->tracks_weak_floats}, {x}, {type, x.shape()});
}

/// `x` converted to `type` and broadcast to `shape`.
inline value fitted(value x, element_type type, const dims& shape) {
  return broadcast_to(cast_to(x, type), shape);
}

namespace op {

/// One of the elementwise operations of base/operation.hpp.
struct map {
  SINEW_OP(map, formula, hoisted, function, fast)
  operation function = operation::add;
  bool fast = false;  ///< It was written under `with_math({.fast = true})`.

  void coerce(values& x, const signature& /*given*/) const {
    dims shape;
    for (const value each : x) shape = broadcast(shape, each.data().shape);
    require(is_valid(shape), row_of(function).name, "the shapes must broadcast", x);
    const element_type type = working_type_of(x);
    for (int i = 0; i < x.count(); ++i)
      x[i] = fitted(x[i], is_condition(i) ? element_type::boolean : type, shape);
  }
  [[nodiscard]] signature infer(const values& x, const signature& /*given*/) const {
    const element_type type = working_type_of(x);
    bool fits = x.count() == row_of(function).operands;
    for (int i = 0; i < x.count(); ++i) {
      fits &= x[i].data().shape == x[0].data().shape &&
              x[i].type() == (is_condition(i) ? element_type::boolean : type);
    }
    require(fits, row_of(function).name, "the operands must have one type and shape", x);
    return {gives_bool(function) ? element_type::boolean : type, x[0].shape()};
  }

 private:
  [[nodiscard]] bool is_condition(int i) const { return function == operation::select && i == 0; }

  [[nodiscard]] element_type working_type_of(const values& x) const {
    list<element_type> types;
    for (const value each : x) types.push_back(each.type());
    return working_type(row_of(function).rule, types);
  }
};

/// (condition): the same, for a factorisation that has succeeded. SINEW_CHECK reports where it is
/// false.
struct expect {
  SINEW_OP(expect, formula, guarded, )

  static signature infer(const values& x, const signature& /*given*/) { return x[0].data(); }
};

}  // namespace op

inline value mapped(operation function, const values& x) {
  return x[0].owner->add(op::map{function}, x);
}

inline bool is_map(value x, operation function) {
  return x.is(node_kind::map) && x.data().as<op::map>().function == function;
}

// `==` compares two values as nodes, so elementwise equality is `equal`.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define SINEW_VALUE_FUNCTION(name, function)                                          \
  inline value name(value a, value b) { return mapped(operation::function, {a, b}); } \
  inline value name(value a, std::int64_t b) { return name(a, constant_like(a, b)); }
// NOLINTEND(bugprone-macro-parentheses)
SINEW_VALUE_FUNCTION(operator+, add)
SINEW_VALUE_FUNCTION(operator-, subtract)
SINEW_VALUE_FUNCTION(operator*, multiply)
SINEW_VALUE_FUNCTION(operator/, divide)
SINEW_VALUE_FUNCTION(operator&, bit_and)
SINEW_VALUE_FUNCTION(operator|, bit_or)
SINEW_VALUE_FUNCTION(operator<<, shift_left)
SINEW_VALUE_FUNCTION(operator>>, shift_right)
SINEW_VALUE_FUNCTION(operator<, less)
SINEW_VALUE_FUNCTION(operator<=, less_equal)
SINEW_VALUE_FUNCTION(equal, equal)
#undef SINEW_VALUE_FUNCTION

inline value both(value a, value b) { return mapped(operation::logical_and, {a, b}); }
inline value either(value a, value b) { return mapped(operation::logical_or, {a, b}); }
inline value negation(value a) { return mapped(operation::logical_not, {a}); }
inline value selected(value condition, value a, value b) {
  return mapped(operation::select, {condition, a, b});
}

}  // namespace sinew::detail
