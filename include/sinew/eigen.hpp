// Copies to and from Eigen's matrices and arrays. Only this header needs Eigen.
#pragma once

#include <fmt/core.h>

#include <Eigen/Core>
#include <Eigen/SparseCore>
#include <span>
#include <type_traits>
#include <vector>

#include "sinew/sinew.hpp"
#include "sinew/sparse.hpp"

namespace sinew {
namespace detail {

template <class T>
using eigen_rows = Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

template <class T>
std::span<T> elements_of(eigen_rows<T>& rows) {
  return {rows.data(), static_cast<std::size_t>(rows.size())};
}

/// A vector becomes one column.
template <class T, class E>
eigen_rows<T> downloaded_rows(const E& e) {
  static_assert(rank_v<E> == 1 || rank_v<E> == 2, "Eigen holds one or two axes: use reshape");
  eigen_rows<T> rows(e.shape()[0], rank_v<E> == 1 ? 1 : e.shape().back());
  copy_to(e, elements_of(rows));
  return rows;
}

}  // namespace detail

/// Any dense matrix, array, block or expression: a `vector` if its type has one row or one column,
/// and otherwise a `matrix`.
template <class Derived>
auto from_eigen(const Eigen::DenseBase<Derived>& source) {
  using T = typename Derived::Scalar;
  detail::eigen_rows<T> rows = source.derived().matrix();
  if constexpr (Derived::IsVectorAtCompileTime) {
    return vector<T>(detail::elements_of(rows));
  } else {
    return matrix<T>(rows.rows(), rows.cols(), detail::elements_of(rows));
  }
}

/// `e` as an `Eigen::MatrixX`, or with one axis as an `Eigen::VectorX`.
template <expression E>
auto to_eigen(const E& e) {
  using T = detail::value_t<E>;
  constexpr int cols = detail::rank_v<E> == 1 ? 1 : Eigen::Dynamic;
  return Eigen::Matrix<T, Eigen::Dynamic, cols>(detail::downloaded_rows<T>(e));
}

/// Copies `e` into a matrix, array, map or block of its shape, converting the elements. One axis
/// fits a row as well as a column. Throws `shape_error` where Eigen would only assert.
template <expression E, class Target>
void to_eigen(const E& e, Target&& target) {
  auto rows = detail::downloaded_rows<typename std::remove_cvref_t<Target>::Scalar>(e);
  if (detail::rank_v<E> == 1 && target.rows() == 1) rows.resize(1, rows.size());
  if (rows.rows() != target.rows() || rows.cols() != target.cols()) {
    throw shape_error(fmt::format("to_eigen: {} x {} elements do not fit a target of {} x {}.",
                                  rows.rows(), rows.cols(), target.rows(), target.cols()));
  }
  target.matrix() = rows;
}

/// Any sparse matrix or expression.
template <class Derived>
auto from_eigen(const Eigen::SparseMatrixBase<Derived>& source) {
  using T = typename Derived::Scalar;
  const Eigen::SparseMatrix<T, Eigen::RowMajor> all = source;
  std::vector<std::int64_t> rows, cols;
  std::vector<T> values;
  for (Eigen::Index row = 0; row < all.rows(); ++row) {
    for (typename decltype(all)::InnerIterator entry(all, row); entry; ++entry) {
      rows.push_back(row);
      cols.push_back(entry.col());
      values.push_back(entry.value());
    }
  }
  return sparse_matrix<T>(all.rows(), all.cols(), rows, cols, values);
}

template <class T>
Eigen::SparseMatrix<T, Eigen::RowMajor> to_eigen(const sparse_matrix<T>& a) {
  const std::vector<int> starts = to_vector(a.row_starts()), columns = to_vector(a.col_index());
  const std::vector<T> values = to_vector(a.with_values(a.values()).values());
  return Eigen::Map<const Eigen::SparseMatrix<T, Eigen::RowMajor>>(
      a.rows(), a.cols(), a.nonzeros(), starts.data(), columns.data(), values.data());
}

}  // namespace sinew
