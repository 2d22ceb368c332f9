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

#include "sinew/algorithms/value_checks.hpp"
#include "sinew/row_shares.hpp"
#include "sinew/sinew.hpp"

namespace sinew {

/// Column numbers, a list for each view.
using column_groups = std::vector<std::vector<std::int64_t>>;

/// Among several ranks, each holds d_j(i, h) for its own block of the objects i.
class dissimilarities {
 public:
  /// Each group of columns is a view, by Euclidean distance over its dispersion. With no `groups`,
  /// each column is one. A view in which all the rows are alike is left out.
  static dissimilarities of_table(const matrix<float>& table, column_groups groups = {},
                                  const communicator& ranks = {}) {
    const row_shares shares(table.rows(), ranks);
    if (shares.total() == 0 || table.cols() == 0)
      throw shape_error("dissimilarities: the table is empty.");
    if (groups.empty()) {
      for (std::int64_t column = 0; column < table.cols(); ++column) groups.push_back({column});
    }
    dissimilarities views(table, groups, shares);
    const std::vector<float> dispersions = to_vector(ranks.all_reduce<0>(
        views.summed_over_objects([](const expr<float, 3>& d) { return sum<1>(d); }), across::min));

    column_groups varied;
    std::vector<float> scales;
    for (std::size_t j = 0; j < groups.size(); ++j) {
      // Gaps are squared once any view has several columns.
      const double mean_gap = dispersions[j] / static_cast<double>(shares.total());
      if (views.data_.shape()[2] > 1 && detail::underflows(mean_gap * mean_gap)) {
        detail::check_spread(fmt::format("dissimilarities, view {}", j).c_str(),
                             {take<1>(table, vector<std::int64_t>(groups[j])), ranks});
      }
      if (dispersions[j] == 0) continue;
      if (!std::isfinite(dispersions[j]) || !std::isfinite(1 / dispersions[j])) {
        throw error(fmt::format(
            "dissimilarities: view {} is not finite, or its distances are past float's range.", j));
      }
      varied.push_back(groups[j]);
      scales.push_back(1 / dispersions[j]);
    }
    if (varied.empty()) throw error("dissimilarities: all the rows of the table are alike.");
    if (varied.size() < groups.size()) views = dissimilarities(table, varied, shares);
    views.scales_ = vector<float>(scales);
    return views;
  }

  /// Measures `table` as an earlier one was measured, given that one's `groups()` and `scales()`.
  static dissimilarities of_new_rows(const matrix<float>& table, const column_groups& groups,
                                     const vector<float>& scales) {
    if (table.rows() == 0 || groups.empty() || scales.size() != std::ssize(groups)) {
      throw shape_error(fmt::format(
          "dissimilarities: expected rows, and views with a scale each, and got {}, {} and {}.",
          table.rows(), groups.size(), scales.size()));
    }
    dissimilarities views(table, groups, row_shares(table.rows(), {}));
    views.scales_ = scales;
    return views;
  }

  /// `matrices[j][i][h]` is d_j(i, h), and is used as it is. It need not be symmetric.
  static dissimilarities of_matrices(const ndarray<float, 3>& matrices,
                                     const communicator& ranks = {}) {
    const auto [views, rows, cols] = matrices.shape();
    const row_shares shares(rows, ranks);
    if (views == 0 || cols == 0 || shares.total() != cols) {
      throw shape_error(
          fmt::format("dissimilarities: expected square matrices, and got {} of {} x {}.", views,
                      shares.total(), cols));
    }
    if (!all(isfinite(matrices) && matrices >= 0).value())
      throw error("dissimilarities: a matrix has an entry that is negative or not finite.");
    return {matrices, shares};
  }

  [[nodiscard]] std::int64_t objects() const { return shares_.total(); }
  [[nodiscard]] std::int64_t own_objects() const { return shares_.own().size(); }
  [[nodiscard]] const row_shares& shares() const { return shares_; }
  [[nodiscard]] const communicator& ranks() const { return shares_.ranks(); }
  [[nodiscard]] std::int64_t views() const { return data_.shape()[given() ? 0 : 1]; }

  /// The columns of each view. Empty for matrices.
  [[nodiscard]] const column_groups& groups() const { return groups_; }

  /// The factor that the next two leave out of each view, so that it can join a weight.
  [[nodiscard]] const vector<float>& scales() const { return scales_; }

  /// Lazy: `[h][i][j]` is d_j(i, `chosen[h]`) over `scales()[j]`, for this rank's objects i.
  [[nodiscard]] expr<float, 3> to(const expr<std::int64_t, 1>& chosen) const {
    if (given()) return transpose(data_)[chosen];
    return compared(shares_.take(data_, chosen));
  }

  /// `sum_of` takes what `to` gives, and sums it over i into a row for each h. This gives those
  /// sums over the objects of all ranks, for this rank's objects h.
  template <class Sum>
  [[nodiscard]] matrix<float> summed_over_objects(Sum sum_of) const {
    matrix<float> own;
    for (int rank = 0; rank < ranks().size(); ++rank) {
      const matrix<float> sums = ranks().all_reduce(sum_of(to_block_of(rank)));
      if (rank == ranks().rank()) own = sums;
    }
    return own;
  }

 private:
  dissimilarities(const ndarray<float, 3>& matrices, row_shares shares)
      : shares_(std::move(shares)),
        data_(matrices),
        scales_(std::vector(static_cast<std::size_t>(matrices.shape()[0]), 1.0F)) {}

  /// Narrower groups are filled with zeros to the width of the widest.
  dissimilarities(const matrix<float>& table, const column_groups& groups, row_shares shares)
      : shares_(std::move(shares)), groups_(groups) {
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

  [[nodiscard]] expr<float, 3> to_block_of(int rank) const {
    if (!given()) return compared(ranks().broadcast(data_, rank));
    return slice(transpose(data_), shares_.of(rank).begin, shares_.of(rank).end);
  }

  /// This rank's rows of the table, with `some` others.
  [[nodiscard]] expr<float, 3> compared(const expr<float, 3>& some) const {
    const auto gap = expand_dims<1>(some) - data_;
    if (data_.shape()[2] == 1) return abs(take<3>(gap, 0));
    return sqrt(sum<3>(square(gap)));
  }

  row_shares shares_;
  column_groups groups_;
  /// Objects x views x columns of a table, or the matrices.
  ndarray<float, 3> data_;
  vector<float> scales_;
};

}  // namespace sinew
