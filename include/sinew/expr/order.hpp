// Order: running sums, sorting, searching, and what follows from them.
#pragma once

#include <bit>

#include "sinew/expr/host.hpp"
#include "sinew/expr/indexing.hpp"
#include "sinew/expr/neighbours.hpp"
#include "sinew/expr/reductions.hpp"

namespace sinew {
namespace detail {

/// A running sum goes in blocks of this many, and then over their totals in the same way. The
/// planner unrolls a sum this short, and no chain of additions is longer.
inline constexpr std::int64_t scan_block = 16;

/// Along the middle axis.
template <class T>
expr<T, 3> running_sums(const expr<T, 3>& x) {
  const auto [outer, length, inner] = x.shape();
  if (length <= scan_block) {
    const auto reached = iota<int>(length) <= iota<int>(length).as_column();
    return sum<2>(where(expand_dims<2>(reached), expand_dims<1>(x), literal(T())));
  }
  const std::int64_t blocks = divide_up(length, scan_block);
  const expr<T, 3> whole =
      length % scan_block == 0 ? x : expr<T, 3>(pad<1>(x, 0, blocks * scan_block - length));
  const expr<T, 3> rows = reshape(whole, outer * blocks, scan_block, inner);
  const expr<T, 3> totals = running_sums<T>(kept(reshape(sum<1>(rows), outer, blocks, inner)));
  const auto before = reshape(shift<1>(kept(totals), 1), outer * blocks, 1, inner);
  return slice<1>(reshape(kept(before + running_sums(rows)), outer, blocks * scan_block, inner), 0,
                  length);
}

/// `e` with `Axis` and the last axis exchanged.
template <int Axis, class E, int... A>
auto swapped_with_last(E&& e, std::integer_sequence<int, A...> /*axes*/) {
  constexpr int last = rank_v<E> - 1;
  return permute<(A == Axis ? last : A == last ? Axis : A)...>(as_node(std::forward<E>(e)));
}

template <int Axis, class Result, class E>
auto in_order(E&& e, bool positions) {
  constexpr int axis = axis_index<Axis, rank_v<E>>();
  constexpr std::make_integer_sequence<int, rank_v<E>> axes;
  auto rows = swapped_with_last<axis>(std::forward<E>(e), axes);
  const extents shape = shape_of(rows);
  return swapped_with_last<axis>(make_node<node_kind::sorted, Result, decltype(rows)::static_shape>(
                                     shape, parameters(positions), std::move(rows)),
                                 axes);
}

}  // namespace detail

/// The running sums along `Axis`. Integers and `bool` sum as `int64_t`.
template <int Axis = -1, expression E>
expr<detail::total_t<E>, detail::rank_v<E>> cumsum(E&& e) {
  constexpr int axis = detail::axis_index<Axis, detail::rank_v<E>>();
  const detail::extents shape = detail::shape_of(e);
  const std::int64_t outer = detail::product(shape.view().first(axis));
  const std::int64_t inner = detail::product(shape.view().subspan(axis + 1));
  return detail::reshaped<detail::static_shape_v<E>>(
      detail::running_sums<detail::total_t<E>>(
          reshape(detail::kept(std::forward<E>(e)), outer, shape[axis], inner)),
      shape);
}

/// The elements in ascending order along `Axis`, with NaN last.
template <int Axis = -1, expression E>
auto sort(E&& e) {
  return detail::in_order<Axis, detail::value_t<E>>(std::forward<E>(e), false);
}

/// The positions along `Axis` that `sort` takes its elements from. Equals keep their order.
template <int Axis = -1, expression E>
auto argsort(E&& e) {
  return detail::in_order<Axis, std::int64_t>(std::forward<E>(e), true);
}

/// Where `searchsorted` puts a value among its equals.
enum class side : std::uint8_t { left, right };

/// For each of `values`, the place in `sorted` at which inserting it would keep the order.
template <vector_like Sorted, operand Values>
expr<std::int64_t, detail::rank_v<Values>> searchsorted(Sorted&& sorted, Values&& values,
                                                        side among_equals = side::left) {
  using T = std::common_type_t<detail::value_t<Sorted>, detail::strong_t<Values>>;
  constexpr int rank = detail::rank_v<Values>;
  const expr<T, 1> keys = detail::kept(std::forward<Sorted>(sorted));
  const expr<T, rank> wanted = std::forward<Values>(values);
  const expr<std::int64_t, 0> length = keys.size();
  const auto before = [](const expr<T, rank>& a, const expr<T, rank>& b) -> expr<bool, rank> {
    return a < b || (b != b && a == a);  // NOLINT(*-redundant-expression)
  };
  expr<std::int64_t, rank> place =
      detail::make_node<detail::node_kind::copy, std::int64_t, detail::extents::unknown(rank)>(
          detail::shape_of(wanted), {}, detail::literal<std::int64_t>(0));
  for (auto step =
           static_cast<std::int64_t>(std::bit_floor(static_cast<std::uint64_t>(keys.size())));
       step > 0; step /= 2) {
    const expr<std::int64_t, rank> probe = place + detail::literal(step);
    const expr<T, rank> key = keys[minimum(probe, length) - detail::literal<std::int64_t>(1)];
    const expr<bool, rank> passes =
        among_equals == side::left ? before(key, wanted) : expr<bool, rank>(!before(wanted, key));
    place = where(probe <= length && passes, probe, place);
  }
  return place;
}

/// The row-major positions of the elements that are not 0. It waits, to learn how many there are.
template <expression E>
vector<std::int64_t> nonzero(const E& mask) {
  detail::require_host("nonzero");
  if (mask.empty()) return {};
  const auto counts = vector<std::int64_t>(cumsum(reshape(mask != 0, -1)));
  // Through a scalar of its own, since an element would fetch the page that it lies in.
  const scalar<std::int64_t> found = counts[counts.size() - 1] + 0;
  return searchsorted(counts,
                      detail::positions<std::int64_t, detail::extents{dynamic}>({found.value()}),
                      side::right);
}

/// 0 to `n` - 1 in a random order.
template <class Seed>
auto permutation(Seed&& seed, std::int64_t n) {
  return argsort(detail::random_words("permutation", std::forward<Seed>(seed), n));
}

}  // namespace sinew
