// Several views of the same objects, each a matrix of dissimilarities d_j(i, h) that is either
// given, or computed from a table whenever it is needed.
#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "sinew/sinew.hpp"

namespace sinew {

/// Column numbers, a list for each view.
using column_groups = std::vector<std::vector<std::int64_t>>;

class dissimilarities {
 public:
  /// Each group of columns is a view, by Euclidean distance over its dispersion. With no `groups`,
  /// each column is one. A view in which all the rows are alike is left out.
  static dissimilarities of_table(const matrix<float>& table, column_groups groups = {}) {
    if (table.empty()) throw shape_error("dissimilarities: the table is empty.");
    if (groups.empty()) {
      for (std::int64_t column = 0; column < table.cols(); ++column) groups.push_back({column});
    }
    dissimilarities views(table, groups);
    const std::vector<float> dispersions = to_vector(min<0>(sum<1>(views.to_all())));

    column_groups varied;
    std::vector<float> scales;
    for (std::size_t j = 0; j < groups.size(); ++j) {
      if (dispersions[j] == 0) continue;
      if (!std::isfinite(dispersions[j]) || !std::isfinite(1 / dispersions[j])) {
        throw error(fmt::format(
            "dissimilarities: view {} is not finite, or its distances are past float's range.", j));
      }
      varied.push_back(groups[j]);
      scales.push_back(1 / dispersions[j]);
    }
    if (varied.empty()) throw error("dissimilarities: all the rows of the table are alike.");
    if (varied.size() < groups.size()) views = dissimilarities(table, varied);
    views.scales_ = vector<float>(scales);
    return views;
  }

  /// `matrices[j][i][h]` is d_j(i, h), and is used as it is. It need not be symmetric.
  static dissimilarities of_matrices(const ndarray<float, 3>& matrices) {
    const auto [views, rows, cols] = matrices.shape();
    if (matrices.empty() || rows != cols) {
      throw shape_error(fmt::format(
          "dissimilarities: expected square matrices, and got {} of {} x {}.", views, rows, cols));
    }
    if (!all(isfinite(matrices) && matrices >= 0).value())
      throw error("dissimilarities: a matrix has an entry that is negative or not finite.");
    return dissimilarities(matrices);
  }

  [[nodiscard]] std::int64_t objects() const { return data_.shape()[given() ? 1 : 0]; }
  [[nodiscard]] std::int64_t views() const { return data_.shape()[given() ? 0 : 1]; }

  /// The columns of each view. Empty for matrices.
  [[nodiscard]] const column_groups& groups() const { return groups_; }

  /// The factor that `to_all` and `to` leave out of each view, so that it can join a weight.
  [[nodiscard]] const vector<float>& scales() const { return scales_; }

  /// Lazy: `[h][i][j]` is d_j(i, h) over `scales()[j]`.
  [[nodiscard]] expr<float, 3> to_all() const { return compared(by_object()); }

  /// Lazy: `to_all()[chosen]`.
  [[nodiscard]] expr<float, 3> to(const expr<std::int64_t, 1>& chosen) const {
    return compared(by_object()[chosen]);
  }

 private:
  explicit dissimilarities(const ndarray<float, 3>& matrices)
      : data_(matrices),
        scales_(std::vector(static_cast<std::size_t>(matrices.shape()[0]), 1.0F)) {}

  /// Narrower groups are filled with zeros to the width of the widest.
  dissimilarities(const matrix<float>& table, const column_groups& groups) : groups_(groups) {
    std::size_t width = 0;
    for (const auto& group : groups) width = std::max(width, checked(group, table.cols()).size());
    matrix<std::int64_t> columns(std::ssize(groups), width);
    columns.fill(
        [&](std::size_t j, std::size_t c) { return c < groups[j].size() ? groups[j][c] : -1; });
    data_ = where(columns >= 0, take<1>(table, maximum(columns, 0)), 0);
  }

  static std::span<const std::int64_t> checked(std::span<const std::int64_t> group,
                                               std::int64_t columns) {
    if (group.empty()) throw error("dissimilarities: a view has no columns.");
    for (const std::int64_t column : group) {
      if (column < 0 || column >= columns)
        throw error(fmt::format("dissimilarities: no column {} among {}.", column, columns));
    }
    return group;
  }

  [[nodiscard]] bool given() const { return groups_.empty(); }

  /// What is known of each object h, along axis 0.
  [[nodiscard]] expr<float, 3> by_object() const {
    if (given()) return transpose(data_);
    return data_;
  }

  [[nodiscard]] expr<float, 3> compared(const expr<float, 3>& some) const {
    if (given()) return some;
    const auto gap = expand_dims<1>(some) - data_;
    if (data_.shape()[2] == 1) return abs(take<3>(gap, 0));
    return sqrt(sum<3>(square(gap)));
  }

  column_groups groups_;
  /// Objects x views x columns of a table, or the matrices.
  ndarray<float, 3> data_;
  vector<float> scales_;
};

}  // namespace sinew
