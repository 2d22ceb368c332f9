// Regions, which are several statements planned together, and other control over plans.
#pragma once

#include <string>

#include "sinew/expr/tensor.hpp"

namespace sinew {
namespace detail {

using counter_node = leaf<of_rank<0>, std::int64_t>;

/// Records a single value as a `T`.
template <class T, class E>
int record_scalar(E&& e) {
  const statement now;
  return now.tape().add(op::cast{}, type_of<T>, {}, {record_as<T>(std::forward<E>(e), now.tape())});
}

/// Calls `body`, which traces a region. An error then names the line of that region.
template <class Body>
auto traced(const char* what, source_line at, Body&& body) {
  try {
    return body();
  } catch (error& failure) {
    name_line(failure, what, at);
    throw;
  }
}

/// Traces one step. Gives the node that says whether to go on, or -1.
template <class Body>
int trace_step(Body& body, const counter_node& t) {
  const auto step = [&]() -> decltype(auto) {
    if constexpr (std::is_invocable_v<Body&, const counter_node&>) {
      return body(t);
    } else {
      return body();
    }
  };
  using result = decltype(step());
  if constexpr (std::is_void_v<result>) {
    step();
    return -1;
  } else {
    static_assert(scalar_like<result> && std::is_same_v<value_t<result>, bool>,
                  "a loop's body returns nothing, or one bool expression that says whether to go "
                  "on: use any(e) or all(e)");
    return record_scalar<bool>(step());
  }
}

}  // namespace detail

/// Whether this thread is tracing the body of a region, where the host cannot read a value.
[[nodiscard]] inline bool in_region() { return detail::open_region != nullptr; }

/// Plans the statements of `body` together, and runs them when it returns.
template <class Body>
void fuse(Body&& body, detail::source_line at = detail::source_line::current()) {
  detail::region_scope scope;
  detail::traced("in the fuse at", at, [&] { body(); });
  scope.commit();
}

/// Runs `body(t)` on the device for t = 0 to `n` - 1. `body` is called once, to trace it. If it
/// returns a `bool` expression, the loop ends after the first step at which that is false. Gives
/// the number of steps taken.
template <detail::integer_operand Count, class Body>
scalar<std::int64_t> loop(Count&& n, Body&& body,
                          detail::source_line at = detail::source_line::current()) {
  static_assert(detail::rank_v<Count> == 0, "a loop's count is a single integer");
  detail::region_scope scope;
  const int count = detail::record_scalar<std::int64_t>(n);
  std::int64_t steps = -1;
  if constexpr (plain_number<Count>)
    steps = std::max<std::int64_t>(static_cast<std::int64_t>(n), 0);
  const int goes_on = detail::traced("in the loop at", at, [&] {
    return detail::trace_step(body, detail::counter_node(scope.open_loop(count, false, steps), {}));
  });
  if constexpr (plain_number<Count>) {
    if (goes_on < 0) {
      scope.close_loop(goes_on, false);
      scope.commit();
      if (detail::open_region != nullptr) return steps;
      return {detail::from_storage(), {}, detail::deferred_storage(&steps, sizeof steps)};
    }
  }
  scalar<std::int64_t> taken = detail::counter_node(scope.close_loop(goes_on, true), {});
  scope.commit();
  return taken;
}

/// Runs the statements of `body` only if `condition` holds on the device.
template <operand Condition, class Body>
void when(Condition&& condition, Body&& body,
          detail::source_line at = detail::source_line::current()) {
  static_assert(
      detail::rank_v<Condition> == 0,
      "when takes a single condition: use any(e) or all(e), or where(c, a, b) for each element");
  detail::region_scope scope;
  (void)scope.open_loop(detail::record_scalar<bool>(condition), true);
  detail::traced("in the when at", at, [&] { body(); });
  scope.close_loop(-1, false);
  scope.commit();
}

/// The same values as `e`, computed once and stored. It overrules the compiler's own choice.
template <expression E>
auto materialize(E&& e) {
  const detail::extents shape = detail::shape_of(e);
  return detail::make_node<detail::value_t<E>, detail::static_shape_v<E>>(
      detail::op::materialize{}, shape, detail::as_node(std::forward<E>(e)));
}

struct explain_options {
  bool graphs = false;  ///< Starts with the graph as it was recorded, and after each pass.
};

/// The plan for `e`, the estimates behind it, and the source of its kernels. Nothing runs.
template <expression E>
std::string explain(const E& e, const explain_options& options = {}) {
  const detail::statement now;
  return now.explain(detail::record(e, now.tape()), options.graphs);
}

/// The plan for the statements of `body`, with the way that each loop runs. Nothing runs.
template <std::invocable Body>
std::string explain(Body&& body, const explain_options& options = {}) {
  const detail::region_scope scope;
  body();
  return scope.explain(options.graphs);
}

}  // namespace sinew
