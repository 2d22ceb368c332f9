// A GRNN's samples, which ranks may share and which may pass through the device in blocks.
#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
#include <utility>
#include <vector>

#include "sinew/algorithms/grnn/bandwidth.hpp"
#include "sinew/algorithms/value_checks.hpp"
#include "sinew/row_blocks.hpp"
#include "sinew/running.hpp"
#include "sinew/sinew.hpp"

namespace sinew::detail {

/// For each query, the sample that it must do without.
using omissions = std::optional<vector<std::int32_t>>;

class grnn_samples {
 public:
  /// The squared distance of each query from each sample of the block `x`, or anything that differs
  /// from that by one number a query.
  using metric = std::function<expr<float, 2>(const matrix<float>& x)>;

  grnn_samples(row_blocks inputs, row_blocks targets)
      : inputs_(std::move(inputs)), targets_(std::move(targets)) {
    check_shapes();
    first_ = inputs_[vector<std::int64_t>(1)];
    reach_ = find_reach({});
    if (underflows(reach_ * reach_)) check_spread("grnn", inputs_);
  }

  [[nodiscard]] const row_blocks& inputs() const { return inputs_; }
  [[nodiscard]] const row_blocks& targets() const { return targets_; }
  [[nodiscard]] const communicator& ranks() const { return inputs_.ranks(); }
  /// The greatest distance of a sample from the first.
  [[nodiscard]] double reach() const { return reach_; }
  [[nodiscard]] double reach(const grnn_bandwidth& width) const {
    return width.factors ? find_reach(width) : reach_;
  }

  /// The squared distance of each row from the first sample.
  [[nodiscard]] expr<float, 1> squared_reach_of(const matrix<float>& rows,
                                                const grnn_bandwidth& width) const {
    return width.over_features<2>(square(rows - first_[0]));
  }

  /// The standard deviation of each feature. It is exactly 0 for a constant one.
  [[nodiscard]] std::vector<double> deviations() const {
    const auto mean_of = [&](const auto& term) {
      vector<float> own(inputs_.cols());
      for_each_block([&](auto, const auto& x) { own += sum<0>(term(x - first_) / inputs_.rows()); },
                     inputs_);
      return ranks().all_reduce(own);
    };
    const vector<float> center = mean_of([](const auto& x) { return x; });
    const vector<float> variances = mean_of([&](const auto& x) { return square(x - center); });
    std::vector<double> found;
    for (const double each : to_vector(variances)) found.push_back(std::sqrt(each));
    return ranks().broadcast(found);
  }

  /// For each of `queries` queries, the `softmax_mean` of the targets of all the samples.
  [[nodiscard]] weighted_mean<float, 2> mean_of_targets(std::int64_t queries,
                                                        const omissions& omitted,
                                                        const metric& squared,
                                                        const grnn_bandwidth& width) const {
    running_mean mean(queries, targets_.cols());
    const auto add = [&](std::int64_t first, const matrix<float>& x, const matrix<float>& y) {
      mean.add(width.log_weight(without(omitted, first, squared(x))), y);
    };
    for_each_block(add, inputs_, targets_);
    return ranks().all_reduce(mean.result());
  }

  /// For each query, the nearest of all the samples.
  [[nodiscard]] running_argmin<1> nearest(std::int64_t queries, const omissions& omitted,
                                          const metric& squared) const {
    running_argmin<1> found(queries);
    const auto add = [&](std::int64_t first, const matrix<float>& x) {
      found.add(first, without(omitted, first, squared(x)));
    };
    for_each_block(add, inputs_);
    found.merge(ranks());
    return found;
  }

  /// The samples leave a third of the memory. A query takes a few copies of itself and of its sums.
  [[nodiscard]] std::int64_t fitting_queries() const {
    const std::int64_t floats = 4 * inputs_.cols() + 12 * (targets_.cols() + 1);
    const std::int64_t own = memory_budget() / 3 / (floats * std::int64_t{sizeof(float)});
    return std::max<std::int64_t>(std::ranges::min(ranks().all_gather(own)), 1);
  }

  /// Puts each omitted sample infinitely far away. The block starts at sample number `first`.
  [[nodiscard]] static expr<float, 2> without(const omissions& omitted, std::int64_t first,
                                              const expr<float, 2>& squared) {
    if (!omitted) return squared;
    const auto place = omitted->as_column() - static_cast<std::int32_t>(first);
    return where(place == iota<std::int32_t>(squared.cols()),
                 std::numeric_limits<float>::infinity(), squared);
  }

 private:
  [[nodiscard]] double find_reach(const grnn_bandwidth& width) const {
    vector<float> own(1);
    for_each_block(
        [&](auto, const auto& x) { own = maximum(own, max(squared_reach_of(x, width))); }, inputs_);
    const double found =
        std::sqrt(std::ranges::max(to_vector(ranks().all_gather(own)), {},
                                   [](float x) { return std::isnan(x) ? INFINITY : x; }));
    if (!std::isfinite(found))
      throw error("grnn: a sample is not finite, or the squared distances are past float's range.");
    return found;
  }

  void check_shapes() const {
    if (inputs_.rows() == 0 || inputs_.cols() == 0 || targets_.cols() == 0 ||
        targets_.rows() != inputs_.rows() || inputs_.rows() > INT32_MAX) {
      throw shape_error(
          fmt::format("grnn: expected 1 to 2^31 - 1 samples with targets for each, and got {} x {} "
                      "with {} x {}.",
                      inputs_.rows(), inputs_.cols(), targets_.rows(), targets_.cols()));
    }
  }

  row_blocks inputs_;
  row_blocks targets_;
  matrix<float> first_;
  double reach_ = 0;
};

}  // namespace sinew::detail
