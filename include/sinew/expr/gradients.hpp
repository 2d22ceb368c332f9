// Gradients. A function is traced once, like the body of a region, and its trace is differentiated.
#pragma once

#include <tuple>

#include "sinew/exec/gradients.hpp"
#include "sinew/expr/indexing.hpp"
#include "sinew/expr/matrices.hpp"
#include "sinew/expr/regions.hpp"

namespace sinew {
namespace detail {

template <class E>
concept floating_operand = operand<E> && std::is_floating_point_v<widened_t<part_t<value_t<E>>>>;

/// The result of a region that was traced earlier, and has not run.
template <class T, int Rank>
class recorded_node : public array_interface<recorded_node<T, Rank>, T, extents::unknown(Rank)> {
 public:
  static constexpr int weight = 1;

  recorded_node(std::shared_ptr<const recording> earlier, const extents& shape)
      : recorded_node::array_interface(shape), earlier_(std::move(earlier)) {}

  int record(recorder& tape, bool temporary) const {
    return record_again(*earlier_, tape, temporary && earlier_.use_count() == 1);
  }

 private:
  std::shared_ptr<const recording> earlier_;
};

/// What the statements of `make` give, as an expression. None of them runs.
template <class Make>
auto lazily(const Make& make) {
  const bool is_nested = in_region();
  region_scope scope;
  const auto made = make();
  using T = value_t<decltype(made)>;
  constexpr int rank = rank_v<decltype(made)>;
  if (is_nested) {
    scope.commit();
    return expr<T, rank>(made);
  }
  return expr<T, rank>(
      recorded_node<T, rank>(recording_of(made.to_node().source().node), shape_of(made)));
}

/// The containers that `make` gives. Outside a region they are computed now, in one plan.
template <class Make>
auto together(const Make& make) {
  region_scope scope;
  auto made = make();
  scope.commit();
  return made;
}

/// The node `node` of the open region, in a container like `like`.
template <class Container>
Container held_like(const Container& like, int node) {
  const statement now;
  return typename Container::node_type({{}, node, now.tape().region}, shape_of(like));
}

/// Adds a node with the type and the shape of `like`.
template <class Op, class Container>
Container node_like(const Container& like, const Op& op, std::span<const int> operands) {
  const statement now;
  return held_like(like, now.tape().add(op, type_of<value_t<Container>>, like.shape(), operands));
}

template <class Container>
int node_of(const Container& x) {
  return x.to_node().source().node;
}

/// `x` as an argument to differentiate by.
template <class X>
container_for<X> independent(const X& x) {
  static_assert(floating_operand<X>,
                "a gradient is taken in floating arguments, and this one is an integer or a bool: "
                "use cast<float>(x), or let the function capture it");
  const container_for<X> held = x;  // NOLINT(performance-unnecessary-copy-*): X may be a formula
  const int node = node_of(held);
  return node_like(held, op::independent{{}, statement().tape().here().nodes}, {&node, 1});
}

/// `e` in the type and the shape of `like`.
template <class Container, class E>
Container fitted_like(const char* operation, const Container& like, const E& e) {
  Container fitted = like;
  fitted.update(operation, e);
  return fitted;
}

/// Traces `f(x...)`.
template <class F, class... X>
auto traced_value_of(F& f, const X&... x) {
  const function_scope inside;
  using Y = decltype(f(x...));
  static_assert(floating_operand<Y>,
                "a differentiated function returns a floating expression: use cast<float>(e)");
  return container_for<Y>(f(x...));
}

/// The value `y` again, and then the gradient for each of `x`.
template <class Y, class... X>
std::tuple<Y, X...> pulled_back_to(const Y& y, const Y& cotangent, const X&... x) {
  const std::array operands{node_of(y), node_of(cotangent), node_of(x)...};
  const int call = statement().tape().add(op::pullback{}, element_type::i64, {}, operands);
  int at = op::pullback::first_argument_at;
  return {node_like(y, op::result{op::pullback::value_at}, {&call, 1}),
          node_like(x, op::result{at++}, {&call, 1})...};
}

template <class Y, class X>
Y pushed_forward(const Y& y, const X& x, const X& tangent) {
  return node_like(y, op::pushforward{}, std::array{node_of(y), node_of(x), node_of(tangent)});
}

template <class F, class... X>
auto value_and_gradients(F& f, const X&... x) {
  const auto y = traced_value_of(f, x...);
  static_assert(rank_v<decltype(y)> == 0,
                "grad takes a function that gives a scalar: reduce its result with sum or mean, or "
                "use vjp or jacobian");
  static_assert(!complex_operand<decltype(y)>,
                "grad takes a function that gives a real number: use real(e) or abs(e), or vjp");
  return pulled_back_to(y, fitted_like("grad", y, 1), x...);
}

/// The array like `x` that is 1 at the row-major `position`, and 0 elsewhere.
template <class X, class Position>
X unit_like(const X& x, const Position& position) {
  return reshaped<X::static_shape>(one_hot<value_t<X>>(position, x.size()), shape_of(x));
}

}  // namespace detail

/// The gradient of the scalar `f(x)`.
template <class F, operand X>
auto grad(F&& f, const X& x) {
  return detail::lazily(
      [&] { return std::get<1>(detail::value_and_gradients(f, detail::independent(x))); });
}

/// The tuple of `f(x...)` and its gradient in each of `x`. They share one forward pass.
template <class F, operand... X>
requires(sizeof...(X) > 0) auto value_and_grad(F&& f, const X&... x) {
  return detail::together(
      [&] { return detail::value_and_gradients(f, detail::independent(x)...); });
}

/// The tuple of the gradients of the scalar `f(x...)`.
template <class F, operand... X>
requires(sizeof...(X) > 1) auto grad(F&& f, const X&... x) {
  return detail::together([&] {
    return std::apply(
        [](const auto& /*value*/, const auto&... each) { return std::tuple(each...); },
        detail::value_and_gradients(f, detail::independent(x)...));
  });
}

/// `cotangent` times the Jacobian of `f` at `x`, by reverse mode. It has the shape of `x`.
template <class F, operand X, operand Cotangent>
auto vjp(F&& f, const X& x, const Cotangent& cotangent) {
  return detail::lazily([&] {
    const auto at = detail::independent(x);
    const auto y = detail::traced_value_of(f, at);
    return std::get<1>(detail::pulled_back_to(y, detail::fitted_like("vjp", y, cotangent), at));
  });
}

/// The Jacobian of `f` at `x` times `tangent`, by forward mode. It has the shape of `f(x)`.
template <class F, operand X, operand Tangent>
auto jvp(F&& f, const X& x, const Tangent& tangent) {
  return detail::lazily([&] {
    const auto at = detail::independent(x);
    const auto direction = detail::fitted_like("jvp", at, tangent);
    return detail::pushed_forward(detail::traced_value_of(f, at), at, direction);
  });
}

/// The slope of each element of `f(x)` in each element of `x`, with the axes of both. It takes one
/// pass for each element of whichever is smaller.
template <class F, operand X>
auto jacobian(F&& f, const X& x) {
  return detail::lazily([&] {
    const auto at = detail::independent(x);
    const int customs = detail::statement().tape().custom_gradients;
    const auto y = detail::traced_value_of(f, at);
    constexpr int rank = detail::rank_v<decltype(y)>;
    static_assert(rank + detail::rank_v<X> <= detail::max_rank, "an expression has at most 8 axes");
    static_assert(!detail::complex_operand<X> && !detail::complex_operand<decltype(y)>,
                  "a Jacobian is of real numbers: use vjp or jvp, or pass the parts");
    using T = std::common_type_t<detail::value_t<X>, detail::value_t<decltype(y)>>;
    // A user's backward rule need not have a transpose.
    const bool by_columns =
        at.size() <= y.size() && detail::statement().tape().custom_gradients == customs;
    matrix<T> lines(by_columns ? at.size() : y.size(), by_columns ? y.size() : at.size());
    loop(lines.rows(), [&](auto i) {
      if (by_columns) {
        lines[i] = reshape(detail::pushed_forward(y, at, detail::unit_like(at, i)), -1);
      } else {
        lines[i] = reshape(std::get<1>(detail::pulled_back_to(y, detail::unit_like(y, i), at)), -1);
      }
    });
    if (by_columns) lines = transpose(lines);
    constexpr detail::extents known = detail::extents::unknown(rank + detail::rank_v<X>);
    return ndarray<T, known.rank>(detail::reshaped<known>(
        lines.to_node(), detail::shape_of(y).spliced(rank, 0, detail::shape_of(at))));
  });
}

/// The second derivatives of the scalar `f(x)`, with the axes of `x` twice.
template <class F, operand X>
auto hessian(F&& f, const X& x) {
  return jacobian([&](const auto& at) { return grad(f, at); }, x);
}

namespace detail {

/// `f(x...)`, with the gradients that `backward(x..., f(x...), cotangent)` gives.
template <class F, class Backward, class... X>
auto with_custom_gradient(const F& f, const Backward& backward, const X&... x) {
  using Y = container_for<decltype(f(x...))>;
  using result = expr<value_t<Y>, Y::rank>;
  if (!is_differentiating()) return result(f(x...));
  const Y y = f(static_cast<const X&>(X(stop_gradient(x)))...);
  const Y cotangent = independent(fitted_like("custom_vjp", y, 0)),
          same = independent(fitted_like("custom_vjp", y, 0));
  const auto gradients = [&] {
    if constexpr (operand<decltype(backward(x..., same, cotangent))>) {
      return std::tuple(backward(x..., same, cotangent));
    } else {
      return backward(x..., same, cotangent);
    }
  }();
  static_assert(std::tuple_size_v<decltype(gradients)> == sizeof...(X),
                "custom_vjp's backward gives a gradient for each argument: use std::tuple(a, b)");
  list<int> operands{node_of(y), node_of(cotangent), node_of(same)};
  std::apply(
      [&](const auto&... each) {
        (operands.append({node_of(x), node_of(fitted_like("custom_vjp", x, each))}), ...);
      },
      gradients);
  ++statement().tape().custom_gradients;
  return result(node_like(y, op::custom_gradient{}, operands));
}

}  // namespace detail

/// A function like `f`, whose gradients are `backward(x..., cotangent)`: one expression, or a tuple
/// with one for each argument.
template <class F, class Backward>
auto custom_vjp(F f, Backward backward) {
  return [ f = std::move(f), backward = std::move(backward) ]<operand... X>(const X&... x) {
    const auto rule = [&](const detail::container_for<X>&... at, const auto& /*result*/,
                          const auto& cotangent) { return backward(at..., cotangent); };
    return detail::with_custom_gradient(f, rule, detail::container_for<X>(x)...);
  };
}

}  // namespace sinew
