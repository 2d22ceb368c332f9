// Products of matrices, and sums of products in Einstein's notation.
#pragma once

#include "sinew/expr/reductions.hpp"
#include "sinew/expr/subscripts.hpp"

namespace sinew {
namespace detail {

template <const subscripts& Given, class... E>
auto einsum_node(const extents& shape, E&&... e) {
  constexpr subscripts::outcome known = Given.applied_to({static_shape_v<E>...});
  static_assert(known.fits,
                "the static extents do not match: axes with one subscript must broadcast");
  using T =
      cpp_type<op::einsum::result_type(std::array{type_of<value_t<E>>...}, Given.summed != 0)>;
  return make_node<T, known.shape>(Given.op(current_math.products), shape,
                                   as_node(std::forward<E>(e))...);
}

template <class E>
auto flattened(E&& e) {
  if constexpr (rank_v<E> == 1) {
    return as_node(std::forward<E>(e));
  } else {
    return reshape(std::forward<E>(e), -1);
  }
}

template <int LeftRank, int RightRank>
inline constexpr subscripts matmul_subscripts = [] {
  subscripts made;
  made.summed = matmul_labels(LeftRank, RightRank, made);
  return made;
}();

template <fixed_string Text, int... Ranks>
inline constexpr subscripts parsed_subscripts = subscript_parser(Text.view(), {Ranks...}).result();

}  // namespace detail

/// The matrix product over the last two axes. The axes before those broadcast. A vector is a row on
/// the left, and a column on the right.
template <expression A, expression B>
auto matmul(A&& a, B&& b) {
  constexpr int left = detail::rank_v<A>, right = detail::rank_v<B>;
  static_assert(left >= 1 && right >= 1, "matmul takes arrays: to scale by a number, use *");
  constexpr int inner = std::max(right - 2, 0);
  constexpr detail::extents x = detail::static_shape_v<A>, y = detail::static_shape_v<B>;
  static_assert(x[left - 1] == y[inner] || x[left - 1] == dynamic || y[inner] == dynamic,
                "the static extents do not match: matmul needs as many columns on the left as rows "
                "on the right");
  const detail::extents first = detail::open_shape_of(a), second = detail::open_shape_of(b);
  if (first[left - 1] != second[inner] && first[left - 1] != detail::moving &&
      second[inner] != detail::moving)
    detail::refuse_shapes("matmul",
                          "cannot multiply {} by {}: the inner extents differ. To multiply rows by "
                          "rows, transpose the right side.",
                          first.view(), second.view());
  const auto found = detail::matmul_subscripts<left, right>.applied_to({first, second});
  if (!found.fits)
    detail::refuse_shapes("matmul", "cannot multiply {} by {}: the batch axes do not broadcast.",
                          first.view(), second.view());
  detail::check_open_shape("matmul", found.shape);
  return detail::einsum_node<detail::matmul_subscripts<left, right>>(
      found.shape, std::forward<A>(a), std::forward<B>(b));
}

/// The sum of products that `Text` spells, as in `einsum<"bij,bjk->bik">(a, b)`. The operands are
/// contracted in the order that takes the fewest multiplications.
template <detail::fixed_string Text, expression... E>
auto einsum(E&&... e) {
  static_assert(sizeof...(E) >= 1 && sizeof...(E) <= detail::max_einsum_operands,
                "einsum takes 1 to 12 operands");
  using fault = detail::subscripts::fault;
  constexpr const auto& given = detail::parsed_subscripts<Text, detail::rank_v<E>...>;
  static_assert(given.found != fault::character,
                "einsum's subscripts are letters, with one ... at most in each term");
  static_assert(given.found != fault::operands,
                "einsum takes one term for each operand, with commas between");
  static_assert(given.found != fault::rank,
                "einsum takes one letter for each axis of an operand, or ... for the other axes");
  static_assert(given.found != fault::output,
                "each letter after einsum's -> comes once there, and must come before it too");
  static_assert(given.found != fault::output_rank, "an expression has at most 8 axes");
  if constexpr (given.found == fault::none) {
    const auto found = given.applied_to({detail::open_shape_of(e)...});
    if (!found.fits) {
      const std::string axes =
          found.letter == 0 ? "an axis under ..." : std::string("the subscript ") + found.letter;
      detail::refuse_numbers("einsum", (axes + " stands for both {} and {} elements.").c_str(),
                             found.first, found.second);
    }
    detail::check_open_shape("einsum", found.shape);
    return detail::einsum_node<given>(found.shape, std::forward<E>(e)...);
  }
}

/// The matrix of each element of `a` times each element of `b`. Both are flattened first.
template <expression A, expression B>
auto outer(A&& a, B&& b) {
  return detail::flattened(std::forward<A>(a)).as_column() * detail::flattened(std::forward<B>(b));
}

}  // namespace sinew
