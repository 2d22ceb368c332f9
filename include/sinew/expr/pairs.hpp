// Formulas over all pairs of rows. They take no more memory than the scratch budget.
#pragma once

#include "sinew/expr/indexing.hpp"
#include "sinew/expr/neighbours.hpp"
#include "sinew/expr/products.hpp"

namespace sinew {

/// The M x N squared distances between the rows of `a` and the rows of `b`.
template <matrix_like A, matrix_like B>
auto sqdist(A&& a, B&& b) {
  static_assert(!detail::complex_operand<A> && !detail::complex_operand<B>,
                "sqdist takes real rows: add sqdist of the real and of the imaginary parts");
  if (a.cols() != b.cols())
    detail::refuse_shapes("sqdist", "the rows of {} and {} differ in length.", a.shape(),
                          b.shape());
  using total = std::common_type_t<detail::total_t<A>, detail::total_t<B>>;
  return sum<2>(
      square(expand_dims<1>(detail::promoted_to<total>(std::forward<A>(a))) - std::forward<B>(b)));
}

/// What `softmax_mean` gives: the means, as an expression. `Rows` is the rank of the rows of
/// scores.
template <element T, int Rank, int Rows = 1>
class weighted_mean : public expr<T, Rank> {
 public:
  weighted_mean(expr<T, Rank> means, expr<T, Rows> top, expr<T, Rows> excess)
      : expr<T, Rank>(std::move(means)), top_(std::move(top)), excess_(std::move(excess)) {}

  /// `logsumexp<-1>(scores)`, from the same pass.
  [[nodiscard]] expr<T, Rows> log_weight() const { return top_ + excess_; }

  /// Its two terms, by which means over parts of the samples merge. A large score would round the
  /// second away.
  [[nodiscard]] const expr<T, Rows>& top() const { return top_; }
  [[nodiscard]] const expr<T, Rows>& excess() const { return excess_; }

 private:
  expr<T, Rows> top_, excess_;
};

/// For each row of `scores`, the mean of the rows of `values` weighted by its softmax. Batch axes
/// broadcast as in `matmul`. Cannot underflow. A score of -inf weighs 0, and a row of nothing else
/// gives NaN.
template <expression Scores, expression Values>
auto softmax_mean(Scores&& scores, Values&& values) {
  constexpr int left = detail::rank_v<Scores>, right = detail::rank_v<Values>;
  static_assert(left >= 2, "softmax_mean takes rows of scores: for one row, use as_row()");
  static_assert(right >= 1,
                "softmax_mean takes one value, or one row of values, for each column of scores");
  using T = std::common_type_t<detail::real_t<Scores>, detail::real_t<Values>>;
  const auto found = detail::matmul_subscripts<left, right>.applied_to(
      {detail::shape_of(scores), detail::shape_of(values)});
  if (!found.fits || scores.shape().back() != values.shape()[std::max(right - 2, 0)]) {
    detail::refuse_shapes(
        "softmax_mean",
        "scores of shape {} need a value for each column, and the values have the shape {}.",
        scores.shape(), values.shape());
  }
  constexpr int rows = std::max(left, right) - 1, rank = right == 1 ? rows : rows + 1;
  const expr<T, left> erased_scores = std::forward<Scores>(scores);
  const expr<T, right> erased_values = std::forward<Values>(values);
  const auto part = [&]<int Rank>(detail::softmax_part which, std::integral_constant<int, Rank>) {
    return detail::make_node<T, detail::extents::unknown(Rank)>(
        detail::op::softmax_mean{which, detail::current_math.products},
        found.shape.view().first(Rank), erased_scores, erased_values);
  };
  using detail::softmax_part;
  return weighted_mean<T, rank, rows>(
      part(softmax_part::means, std::integral_constant<int, rank>()),
      part(softmax_part::top, std::integral_constant<int, rows>()),
      part(softmax_part::excess, std::integral_constant<int, rows>()));
}

}  // namespace sinew
