// What a tape says about gradients. passes/differentiate.hpp replaces all of these.
#pragma once

#include "sinew/graph/builder.hpp"

namespace sinew::detail::op {

/// An operation whose value is its first operand, and that is kept only for differentiation.
struct marker {
  static value fold(const values& x, const signature& /*given*/) {
    return x[0].owner->awaits_differentiation ? value() : x[0];
  }
  static signature infer(const values& x, const signature& /*given*/) { return x[0].data(); }
};

/// An argument of a differentiated function. Other uses of the same value count as constants.
struct independent : marker {
  SINEW_OP(independent, formula, hoisted, identity)
  int identity = 0;
};

struct stop_gradient : marker {
  SINEW_OP(stop_gradient, formula, hoisted, )
};

/// (value, cotangent, result, argument, gradient, argument, gradient, ...): each gradient is a
/// formula of two `independent`s, which stand for this node's cotangent and for this node itself.
struct custom_gradient : marker {
  SINEW_OP(custom_gradient, formula, hoisted, )

  enum operand : std::uint8_t { value_at, cotangent_at, result_at, first_argument_at };

  static bool is_weak(const values& x) { return x[0].data().weak; }
};

/// (value, cotangent, arguments...): reverse mode. The `result` of an argument is its gradient.
/// That of `value` is the value again, from the forward pass that the gradients share.
struct pullback {
  SINEW_OP(pullback, call, pinned, )

  enum operand : std::uint8_t { value_at, cotangent_at, first_argument_at };
};

/// (value, argument, tangent): forward mode. It gives the tangent of `value`.
struct pushforward {
  SINEW_OP(pushforward, formula, pinned, )

  static signature infer(const values& x, const signature& /*given*/) { return x[0].data(); }
};

}  // namespace sinew::detail::op
