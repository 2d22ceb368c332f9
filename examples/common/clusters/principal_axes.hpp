// The two directions in which some rows vary the most, for a picture of them.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "common/report/plot.hpp"

namespace app {

class principal_axes {
 public:
  /// There must be a row, and all must have one length.
  explicit principal_axes(std::span<const std::vector<double>> rows);

  report::point place(std::span<const double> row) const { return {along(0, row), along(1, row)}; }

  /// The share of the variance that lies along axis 0 or 1.
  double share(std::size_t axis) const { return shares_.at(axis); }

 private:
  double along(std::size_t axis, std::span<const double> row) const;

  std::vector<float> mean_;
  std::vector<float> axes_;  ///< Both axes' weights for each coordinate.
  std::array<float, 2> shares_{};
};

}  // namespace app
