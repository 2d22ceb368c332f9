// Elementwise operations on nodes, with the standard's types: small integers stay small.
#pragma once

#include "node.hpp"

namespace sinew::detail::lazy {

constexpr bool is_integer(element_type type) {
  return type != element_type::boolean && !is_floating(part_type(type));
}

/// The standard's promotion. Where it has none, `bool` yields to integers and those to floats.
element_type promoted(element_type a, element_type b);
/// The type of an array of `type` with a Python number whose default type is `scalar`.
element_type promoted_with_scalar(element_type type, element_type scalar);

/// The operands `x` have one type, apart from a selection's condition. They broadcast.
node_ref map_of(operation function, nodes x);

node_ref zero_like(const node_ref& x);

inline node_ref selected(const node_ref& condition, const node_ref& a, const node_ref& b) {
  return map_of(operation::select, {condition, a, b});
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define SINEW_NODE_FUNCTION(name, function)                    \
  inline node_ref name(const node_ref& a, const node_ref& b) { \
    return map_of(operation::function, {a, b});                \
  }
// NOLINTEND(bugprone-macro-parentheses)
SINEW_NODE_FUNCTION(operator+, add)
SINEW_NODE_FUNCTION(operator-, subtract)
SINEW_NODE_FUNCTION(operator*, multiply)
SINEW_NODE_FUNCTION(operator/, divide)
SINEW_NODE_FUNCTION(operator&, bit_and)
SINEW_NODE_FUNCTION(operator<, less)
SINEW_NODE_FUNCTION(equal, equal)
SINEW_NODE_FUNCTION(not_equal, not_equal)
#undef SINEW_NODE_FUNCTION

// The standard's functions that no single operation gives.
node_ref floor_divide(const nodes& x);
node_ref remainder(const nodes& x);
node_ref shift_left(const nodes& x);
node_ref shift_right(const nodes& x);
node_ref invert(const nodes& x);
node_ref logaddexp(const nodes& x);
node_ref sign(const nodes& x);
node_ref round(const nodes& x);
node_ref real(const nodes& x);
node_ref imag(const nodes& x);
node_ref conj(const nodes& x);

}  // namespace sinew::detail::lazy
