// For each operation, its derivative's rule or the reason why it needs none.
#pragma once

#include "sinew/passes/derivatives/elementwise.hpp"
#include "sinew/passes/derivatives/indices.hpp"
#include "sinew/passes/derivatives/products.hpp"
#include "sinew/passes/derivatives/reductions.hpp"
#include "sinew/passes/derivatives/views.hpp"

namespace sinew::detail {

/// Null for an operation that should have a rule.
constexpr const char* reason_for_no_rule(node_kind kind) {
  using enum node_kind;
  // clang-format off
  switch (kind) {
    case input: case number: case constant: case position: case undefined: case argument:
    case target: case counter: case random: case stop_gradient:
      return "it is a constant";
    case search: case expect:
      return "it gives integers";
    case component: case result:
      return "it only reads another node";
    case variable: case loop: case custom_gradient:
      return "passes/autodiff/ follows it";
    case einsum: case moving_range: case pullback: case pushforward:
    case make_complex: case complex_part:
      return "it is replaced before any walk meets it";
    case stop: case gemm: case order_kernel:
      return "only later passes make it";
    case compress:
      return "it makes the host wait, which no traced function can do";
    case kernel_call:
      return "its source is the user's own";
    default:
      return nullptr;
  }
  // clang-format on
}

using derivative_rule = void (*)(const node& made, backward_step& at);

template <class Op>
constexpr derivative_rule derivative_of() {
  if constexpr (requires(const Op& how, backward_step& at) { pull_back(how, at); }) {
    return [](const node& made, backward_step& at) { pull_back(made.as<Op>(), at); };
  } else {
    return nullptr;
  }
}

/// Null for an operation without a rule.
inline derivative_rule derivative_of(node_kind kind) {
#define SINEW_RULE(name) derivative_of<op::name>(),
  static constexpr std::array rules{SINEW_PRIMITIVE_NODES(SINEW_RULE)
                                        SINEW_COMPOSITE_NODES(SINEW_RULE)};
#undef SINEW_RULE
  return rules.at(static_cast<std::size_t>(kind));
}

}  // namespace sinew::detail
