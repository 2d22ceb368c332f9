// The pattern of a sparse matrix in compressed rows, and its product with a dense array.
#pragma once

#include "sinew/expr/filters.hpp"
#include "sinew/expr/host.hpp"
#include "sinew/expr/matrices.hpp"
#include "sinew/expr/order.hpp"
#include "sinew/expr/segments.hpp"

namespace sinew::detail {

class sparse_rows {
 public:
  vector<int> starts;   ///< where each row's entries begin, and then their number
  vector<int> columns;  ///< for each entry
  vector<int> rows;     ///< for each entry

  /// `row_index` ascends. Rows are cut into pieces of one width, so that a long row is many
  /// threads' work. It waits for the device.
  sparse_rows(std::int64_t count, const vector<int>& row_index, const vector<int>& col_index)
      : starts(searchsorted(row_index, iota<int>(count + 1))), columns(col_index), rows(row_index) {
    if (rows.empty()) return;
    const vector<int> lengths = diff(starts);
    const std::int64_t longest = max(lengths).value(), usual = divide_up(rows.size(), count);
    is_even_ = longest * count == rows.size();
    width_ = longest;
    if (longest <= max_padding * std::max(usual, min_width)) return;
    width_ = std::clamp(usual, min_width, max_width);
    firsts_ = nonzero((iota<int>(rows.size()) - starts[rows]) % static_cast<int>(width_) == 0);
    owners_ = rows[firsts_];
  }

  [[nodiscard]] std::int64_t count() const { return starts.size() - 1; }

  /// The matrix with these `values`, times the vector or the matrix `x`.
  template <class T, int Rank>
  [[nodiscard]] expr<T, Rank> times(const expr<T, 1>& values, const expr<T, Rank>& x) const {
    if (owners_.empty())
      return sums_of_pieces(slice(starts, 0, count()), slice(starts, 1, count() + 1), values, x);
    return segment_sum(sums_of_pieces(firsts_, starts[owners_ + 1], values, x), owners_, count());
  }

 private:
  /// Rows stay whole while the longest is at most this many times the usual length.
  static constexpr std::int64_t max_padding = 2;
  static constexpr std::int64_t min_width = 8, max_width = 256;

  template <class T, int Rank>
  [[nodiscard]] expr<T, Rank> sums_of_pieces(const expr<int, 1>& firsts, const expr<int, 1>& ends,
                                             const expr<T, 1>& values,
                                             const expr<T, Rank>& x) const {
    const auto at = firsts.as_column() + iota<int>(width_);
    const auto entries = [&]<class E>(const E& all) {
      using result = expr<value_t<E>, 2>;
      return is_even_ ? result(reshape(all, count(), width_))
                      : result(all[minimum(at, static_cast<int>(rows.size() - 1))]);
    };
    const auto for_each_column = [](const auto& e) {
      if constexpr (Rank == 1) {
        return e;
      } else {
        return e.as_column();
      }
    };
    const auto terms = for_each_column(entries(values)) * x[entries(columns)];
    if (is_even_) return sum<1>(terms);
    return sum<1>(where(for_each_column(at < ends.as_column()), terms, T(0)));
  }

  bool is_even_ = false;  ///< all rows have one length
  std::int64_t width_ = 0;
  vector<int> firsts_,
      owners_;  ///< for each piece, its first entry and its row; none if rows are whole
};

}  // namespace sinew::detail
