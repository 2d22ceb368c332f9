#include "common/clusters/principal_axes.hpp"

#include <cmath>
#include <numeric>

namespace app {
namespace {

// Of the power method. Where it is still turning after these, the choice of axis hardly matters.
constexpr int power_rounds = 60;

// A smaller share of the variance is what rounding has left of the first axis.
constexpr double least_share = 1e-12;

double dot(std::span<const double> a, std::span<const double> b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

void add_multiple(std::vector<double>& to, double factor, std::span<const double> of) {
  for (std::size_t j = 0; j < to.size(); ++j) to[j] += factor * of[j];
}

}  // namespace

principal_axes::principal_axes(std::span<const std::vector<double>> rows)
    : mean_(rows.front().size()), axes_{mean_, mean_} {
  for (const auto& row : rows) add_multiple(mean_, 1 / static_cast<double>(rows.size()), row);
  std::vector<std::vector<double>> rest(rows.begin(), rows.end());
  double variance = 0;
  for (auto& row : rest) {
    add_multiple(row, -1, mean_);
    variance += dot(row, row);
  }

  for (std::size_t a = 0; a < axes_.size(); ++a) {
    std::vector<double>& axis = axes_[a];
    // No pattern in the data is likely to be at right angles to this start.
    for (std::size_t j = 0; j < axis.size(); ++j)
      axis[j] = 2 + std::sin(static_cast<double>(j * j + a));
    for (int round = 0; round < power_rounds; ++round) {
      std::vector<double> next(axis.size());
      for (const auto& row : rest) add_multiple(next, dot(row, axis), row);
      const double length = std::sqrt(dot(next, next));
      shares_[a] = length > least_share * variance ? length / variance : 0;
      for (std::size_t j = 0; j < axis.size(); ++j) axis[j] = shares_[a] > 0 ? next[j] / length : 0;
    }
    for (auto& row : rest) add_multiple(row, -dot(row, axis), axis);
  }
}

double principal_axes::along(std::size_t axis, std::span<const double> row) const {
  return dot(row, axes_.at(axis)) - dot(mean_, axes_.at(axis));
}

}  // namespace app
