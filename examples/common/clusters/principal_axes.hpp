// The two directions in which some rows vary the most, for a picture of them.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "common/report/plot.hpp"

namespace app {

class principal_axes {
 public:
  /// There must be a row, and all must have one length. A picture has few enough for the host.
  explicit principal_axes(std::span<const std::vector<double>> rows);

  report::point place(std::span<const double> row) const { return {along(0, row), along(1, row)}; }

  /// The share of the variance that lies along axis 0 or 1.
  double share(std::size_t axis) const { return shares_.at(axis); }

 private:
  double along(std::size_t axis, std::span<const double> row) const;

  std::vector<double> mean_;
  std::array<std::vector<double>, 2> axes_;
  std::array<double, 2> shares_{};
};

}  // namespace app
