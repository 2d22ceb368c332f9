// Sparse matrices in compressed rows. See docs/sparse.md.
#pragma once

#include <fmt/core.h>

#include <climits>
#include <memory>

#include "sinew/sinew.hpp"
#include "sinew/sparse/rows.hpp"

namespace sinew {
namespace detail {

/// Where the entries of a matrix lie, and those of its transpose.
struct sparse_pattern {
  struct side {
    sparse_rows rows;
    vector<int> across;  ///< for each entry of the other side, its place on this one
  };
  std::array<side, 2> sides;
};

/// Throws unless each of `index` lies in [0, `extent`).
inline void require_inside(const char* what, const vector<std::int64_t>& index, std::int64_t extent,
                           const extents& shape) {
  const auto is_outside = index < 0 || index >= extent;
  if (!any(is_outside).value()) return;
  const std::int64_t entry = argmax(is_outside).value();
  throw shape_error(fmt::format("sparse_matrix: entry {} has the {} {}, outside the shape {}.",
                                entry, what, index[entry].value(), shape_text(shape.view())));
}

}  // namespace detail

/// A matrix that holds only some of its elements. Copies share their pattern, and never affect each
/// other.
template <element T>
class sparse_matrix {
 public:
  using value_type = T;

  /// Entries in any order, as expressions or host ranges. Those at one place are summed. It waits
  /// for the device.
  template <class Rows = vector<std::int64_t>, class Columns = vector<std::int64_t>,
            class Values = vector<T>>
  sparse_matrix(std::int64_t rows, std::int64_t cols, const Rows& row_index,
                const Columns& col_index, const Values& values) {
    detail::require_host("building a sparse_matrix");
    build({rows, cols}, indices(row_index), indices(col_index), vector<T>(values));
  }

  [[nodiscard]] std::int64_t rows() const { return side(0).rows.count(); }
  [[nodiscard]] std::int64_t cols() const { return side(1).rows.count(); }
  [[nodiscard]] std::array<std::int64_t, 2> shape() const { return {rows(), cols()}; }
  [[nodiscard]] std::int64_t nonzeros() const { return side(0).rows.rows.size(); }

  /// The entries, row by row and in the order of their columns. They may be assigned to.
  [[nodiscard]] const vector<T>& values() const { return values_; }
  [[nodiscard]] vector<T>& values() { return values_; }
  [[nodiscard]] const vector<int>& row_index() const { return side(0).rows.rows; }
  [[nodiscard]] const vector<int>& col_index() const { return side(0).rows.columns; }
  /// Where each row's entries begin, and then their number.
  [[nodiscard]] const vector<int>& row_starts() const { return side(0).rows.starts; }

  /// The same pattern with other values.
  template <vector_like Values>
  [[nodiscard]] sparse_matrix with_values(const Values& values) const {
    sparse_matrix made(pattern_, is_transposed_, values);
    made.require_values();
    return made;
  }

  [[nodiscard]] sparse_matrix transposed() const {
    require_values();
    return {pattern_, !is_transposed_, values_[side(0).across]};
  }

  /// The product with a dense vector or matrix.
  template <expression Dense>
  [[nodiscard]] auto times(const Dense& x) const {
    static_assert(Dense::rank == 1 || Dense::rank == 2,
                  "a sparse matrix multiplies a vector or a matrix");
    require_values();
    if (x.rows() != cols()) {
      detail::refuse_shapes("matmul",
                            "cannot multiply the sparse {} by {}: the inner extents differ.",
                            shape(), x.shape());
    }
    using U = detail::total_t<decltype(values_ * sum(x))>;
    using dense = ndarray<U, Dense::rank>;
    const auto product = [&](const auto& values, const auto& y) {
      return side(0).rows.template times<U, Dense::rank>(values, y);
    };
    if constexpr (detail::floating_operand<U>) {
      // The transposed pattern makes both gradients gathers.
      const auto backward = [&](const vector<U>& values, const dense& y, const dense& /*product*/,
                                const dense& g) {
        const auto pairs = g[row_index()] * conj(y[col_index()]);
        return std::tuple(
            sum<1>(reshape(pairs, nonzeros(), Dense::rank == 1 ? 1 : y.shape().back())),
            side(1).rows.template times<U, Dense::rank>(conj(values[side(0).across]), g));
      };
      if (detail::is_differentiating())
        return detail::with_custom_gradient(product, backward, vector<U>(values_), dense(x));
    }
    return product(values_, x);
  }

 private:
  sparse_matrix(std::shared_ptr<const detail::sparse_pattern> pattern, bool is_transposed,
                vector<T> values)
      : pattern_(std::move(pattern)), is_transposed_(is_transposed), values_(std::move(values)) {}

  template <class Index>
  static vector<std::int64_t> indices(const Index& index) {
    static_assert(std::is_integral_v<typename Index::value_type>,
                  "a sparse matrix's indices are integers");
    return vector<std::int64_t>(index);
  }

  void build(const detail::extents& shape, const vector<std::int64_t>& row,
             const vector<std::int64_t>& col, const vector<T>& values) {
    // The pieces of a row reach a little past its last entry.
    constexpr std::int64_t most = INT_MAX / 2;
    if (std::min(shape[0], shape[1]) < 0 || std::max({shape[0], shape[1], values.size()}) > most) {
      detail::refuse_shapes("sparse_matrix",
                            "the shape {} and the entries {} must lie from 0 to 2^30.",
                            shape.view(), values.shape());
    }
    if (row.size() != values.size() || col.size() != values.size()) {
      throw shape_error(fmt::format("sparse_matrix: there are {} rows, {} columns and {} values.",
                                    row.size(), col.size(), values.size()));
    }
    detail::require_inside("row", row, shape[0], shape);
    detail::require_inside("column", col, shape[1], shape);
    const vector<std::int64_t> given = row * shape[1] + col, order = argsort(given),
                               keys = given[order];
    const auto is_first = iota(keys.size()) == 0 || keys != shift(keys, 1);
    const vector<std::int64_t> places = select(keys, is_first);
    values_ = values[order];
    if (places.size() < keys.size())
      values_ = segment_sum(values_, cumsum(is_first) - 1, places.size());
    const vector<int> rows = places / shape[1], cols = places % shape[1], by_column = argsort(cols);
    pattern_ = std::make_shared<detail::sparse_pattern>(detail::sparse_pattern{
        {{{{shape[0], rows, cols}, by_column},
          {{shape[1], cols[by_column], rows[by_column]}, argsort(by_column)}}}});
  }

  /// 0 is this matrix, and 1 its transpose.
  [[nodiscard]] const detail::sparse_pattern::side& side(int which) const {
    return pattern_->sides.at((which == 1) != is_transposed_ ? 1 : 0);
  }

  void require_values() const {
    if (values_.size() != nonzeros())
      detail::refuse_numbers("sparse_matrix", "it has {} entries, and was given {} values.",
                             nonzeros(), values_.size());
  }

  std::shared_ptr<const detail::sparse_pattern> pattern_;
  bool is_transposed_ = false;
  vector<T> values_;
};

template <class T>
sparse_matrix<T> transpose(const sparse_matrix<T>& a) {
  return a.transposed();
}

template <class T, expression Dense>
auto matmul(const sparse_matrix<T>& a, const Dense& x) {
  return a.times(x);
}

template <class T, expression Dense>
auto matmul(const Dense& x, const sparse_matrix<T>& a) {
  return transpose(a.transposed().times(transpose(x)));
}

template <class T>
expr<T, 2> to_dense(const sparse_matrix<T>& a) {
  return detail::lazily([&] {
    matrix<T> all(a.rows(), a.cols());
    reshape(all, all.size())[cast<std::int64_t>(a.row_index()) * a.cols() + a.col_index()] =
        a.values();
    return all;
  });
}

}  // namespace sinew
