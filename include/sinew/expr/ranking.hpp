// The k smallest or largest elements along an axis.
#pragma once

#include "sinew/expr/reductions.hpp"

namespace sinew {

/// Elements in order, and where they were found.
template <class Values, class Indices>
struct ranking {
  Values values;
  Indices indices;
};

namespace detail {

template <int Axis, class E>
auto ranked(const char* name, reducer_kind kind, E&& e, std::int64_t k) {
  constexpr int rank = rank_v<E>;
  constexpr int axis = axis_index<Axis, rank>();
  const std::int64_t length = shape_of(e)[axis];
  if (k < 0 || k > length) refuse_numbers(name, "cannot take {} of {} elements.", k, length);

  const auto all =
      reduction_node<axis>(kind, std::max<std::int64_t>(k, 1), as_node(std::forward<E>(e)));
  // The reduction puts its k results last. They go back to the axis that they came from.
  const auto part = [&]<class Result, int... A>(Result, bool positions,
                                                std::integer_sequence<int, A...>) {
    return permute<(A < axis    ? A
                    : A == axis ? rank - 1
                                : A - 1)...>(
        make_node<node_kind::component, Result, all.static_shape.inserted(rank - 1, dynamic)>(
            shape_of(all).inserted(rank - 1, k), parameters(positions), all));
  };
  auto values = part(value_t<E>(), false, std::make_integer_sequence<int, rank>());
  auto indices = part(std::int64_t(), true, std::make_integer_sequence<int, rank>());
  return ranking<decltype(values), decltype(indices)>{std::move(values), std::move(indices)};
}

}  // namespace detail

/// The `k` least elements along `Axis`, the least first. Equals keep their order; NaN comes last.
template <int Axis = -1, expression E>
auto smallest(E&& e, std::int64_t k) {
  return detail::ranked<Axis>("smallest", detail::reducer_kind::smallest, std::forward<E>(e), k);
}

/// The `k` greatest elements along `Axis`, the greatest first. NaN comes last here too.
template <int Axis = -1, expression E>
auto largest(E&& e, std::int64_t k) {
  return detail::ranked<Axis>("largest", detail::reducer_kind::largest, std::forward<E>(e), k);
}

}  // namespace sinew
