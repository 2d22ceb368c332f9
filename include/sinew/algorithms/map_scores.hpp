// How well a frozen self-organising map fits some observations. A map has a unit a row; on a grid
// `cols` wide, unit k stands in row k / cols and column k % cols.
#pragma once

#include <cmath>
#include <cstdint>
#include <string>
#include <utility>

#include "sinew/row_shares.hpp"
#include "sinew/sinew.hpp"

namespace sinew {

/// One entry an observation.
struct map_projection {
  vector<std::int64_t> winner;  ///< The nearest unit; the lowest among equals.
  vector<float> distance;       ///< Euclidean, to the winner.
};

namespace detail {

/// The number of rows of a map's grid. Throws `shape_error` unless its units fill the grid.
inline std::int64_t grid_rows(const char* operation, const matrix<float>& map, std::int64_t cols) {
  if (cols < 1 || map.size() == 0 || map.rows() % cols != 0) {
    throw shape_error(std::string(operation) + ": a map of shape (" + std::to_string(map.rows()) +
                      ", " + std::to_string(map.cols()) + ") does not fill a grid " +
                      std::to_string(cols) + " units wide.");
  }
  return map.rows() / cols;
}

}  // namespace detail

/// Where each observation falls on `map`.
inline map_projection project(const matrix<float>& map, const matrix<float>& observations) {
  const auto squared = sqdist(observations, map);
  map_projection result;
  fuse([&] {
    result.winner = argmin<1>(squared);
    result.distance = sqrt(min<1>(squared));
  });
  return result;
}

/// Each unit's mean distance to its neighbours on the grid, of which it has up to eight.
inline matrix<float> u_matrix(const matrix<float>& map, std::int64_t cols) {
  const std::int64_t rows = detail::grid_rows("u_matrix", map, cols);
  const vector<std::int64_t> down{-1, -1, -1, 0, 0, 1, 1, 1};
  const vector<std::int64_t> right{-1, 0, 1, -1, 1, -1, 0, 1};
  const auto unit = iota<std::int64_t>(map.rows()).as_column();
  const auto row = unit / cols + down;
  const auto col = unit % cols + right;
  const auto inside = row >= 0 && row < rows && col >= 0 && col < cols;
  // Past the edge a unit stands in for its own neighbour, and adds nothing.
  const auto neighbour = where(inside, row * cols + col, unit);
  const auto gap = sqrt(sum<2>(square(map[neighbour] - expand_dims<1>(map))));
  return reshape(sum<1>(gap) / maximum(count<1>(inside), 1), rows, cols);
}

/// Scores a map on observations that may come in batches. Before the first, both errors are NaN.
class map_scores {
 public:
  map_scores(matrix<float> map, std::int64_t cols)
      : map_(std::move(map)),
        cols_(cols),
        hits_(detail::grid_rows("map_scores", map_, cols) * cols) {}

  /// Counts `observations` in, and returns where they fall.
  map_projection add(const matrix<float>& observations) {
    map_projection result =
        map_.rows() == 1 ? project(map_, observations) : add_folds(observations);
    scatter_add(hits_, result.winner, 1);
    distances_ += sum(result.distance).value();
    observations_ += observations.rows();
    return result;
  }

  /// Counts in what the other ranks have added. Call it once, last.
  void merge(const communicator& ranks) {
    if (ranks.alone()) return;
    hits_ = ranks.all_reduce(hits_);
    folds_ = ranks.all_reduce(folds_);
    distances_ = ranks.all_reduce(vector<float>{static_cast<float>(distances_)})[0].value();
    observations_ = row_shares(observations_, ranks).total();
  }

  std::int64_t observations() const { return observations_; }

  /// How many observations each unit has won.
  const vector<std::int64_t>& hits() const { return hits_; }

  /// The mean distance to the winner, over the square root of the number of features.
  double quantization_error() const {
    return distances_ / static_cast<double>(observations_) /
           std::sqrt(static_cast<double>(map_.cols()));
  }

  /// The share of observations whose two nearest units are not neighbours on the grid.
  double topographic_error() const {
    return static_cast<double>(folds_.value()) / static_cast<double>(observations_);
  }

  /// The share of units that have won nothing.
  double dead_units() const {
    return static_cast<double>(count(hits_ == 0).value()) / static_cast<double>(map_.rows());
  }

 private:
  // One search finds both the winner and the runner-up.
  map_projection add_folds(const matrix<float>& observations) {
    const auto nearest = smallest<1>(sqdist(observations, map_), 2);
    matrix<std::int64_t> units(observations.rows(), 2);
    matrix<float> squared(observations.rows(), 2);
    fuse([&] {
      units = nearest.indices;
      squared = nearest.values;
    });
    const auto first = transpose(units)[0];
    const auto second = transpose(units)[1];
    folds_ +=
        count(abs(first / cols_ - second / cols_) > 1 || abs(first % cols_ - second % cols_) > 1);
    return {.winner = first, .distance = sqrt(transpose(squared)[0])};
  }

  matrix<float> map_;
  std::int64_t cols_;
  vector<std::int64_t> hits_;
  scalar<std::int64_t> folds_;
  double distances_ = 0;  // A float would stall over many batches, and devices may lack double.
  std::int64_t observations_ = 0;
};

}  // namespace sinew
