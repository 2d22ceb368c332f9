// Fits a GRNN's sigma for each feature, by descending the leave-one-out error. docs/grnn.md has the
// equations.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <limits>
#include <vector>

#include "sinew/algorithms/grnn/bandwidth.hpp"
#include "sinew/algorithms/grnn/samples.hpp"

namespace sinew::detail {

/// A leave-one-out error, and its slope in each of the bandwidth's factors.
struct error_and_slopes {
  double squared_error = 0;
  vector<float> slopes;
};

/// Adds E = sum_q |y(q) - y_q|^2 over the `probes`, and this rank's part of its slopes:
///     dE = 2 sum_q sum_i (w_qi / W_q) (y(q) - y_q) . (y_i - y(q)) d ln(w_qi)
/// Once the estimates y(q) and their total weights W_q are known, blocks and ranks simply add.
inline void add_error_and_slopes(error_and_slopes& total, const grnn_samples& samples,
                                 const grnn_bandwidth& width, const vector<std::int32_t>& probes) {
  const matrix<float> queries = samples.inputs()[probes];
  const auto squared = [&](const matrix<float>& x) { return width.squared(queries, x); };
  const auto means = samples.mean_of_targets(queries.rows(), probes, squared, width);
  const matrix<float> estimates = means, misses = estimates - samples.targets()[probes];
  const vector<float> log_total = means.log_weight();
  total.squared_error += sum(square(misses)).value();

  const vector<float> factors = width.factors.value_or(ones(queries.cols()));
  const auto add = [&](std::int64_t first, const matrix<float>& x, const matrix<float>& y) {
    const auto log_weight = [&](const vector<float>& at) {
      return width.log_weight(grnn_bandwidth{width.sigma, at}.squared(queries, x));
    };
    const auto others = width.log_weight(grnn_samples::without(probes, first, squared(x)));
    // No share is above 1, but a huge logarithm may round differently in the two passes.
    const auto share = exp(minimum(others - log_total.as_column(), 0));
    const auto pull = dot<2>(expand_dims<1>(misses), y - expand_dims<1>(estimates));
    total.slopes += vjp(log_weight, factors, 2 * share * pull);
  };
  for_each_block(add, samples.inputs(), samples.targets());
}

/// One sigma under Rprop (Riedmiller and Braun, 1993). It follows only the sign of the slope, so
/// the units of the data do not matter, and a useless feature is soon widened away.
class descending_sigma {
 public:
  /// `deviation` is the feature's standard deviation.
  descending_sigma(double start, double deviation)
      : least_(deviation * narrowest),
        greatest_(deviation * widest),
        sigma_(std::clamp(start, least_, greatest_)) {}

  [[nodiscard]] double sigma() const { return sigma_; }

  /// A positive `slope` in the feature's factor means that a wider sigma lowers the error.
  void follow(double slope) {
    int direction = slope > 0 ? 1 : slope < 0 ? -1 : 0;
    if (direction * last_direction_ > 0) step_ = std::min(step_ * growth, max_step);
    if (direction * last_direction_ < 0) step_ *= shrinkage, direction = 0;
    sigma_ = std::clamp(sigma_ * std::exp(direction * step_), least_, greatest_);
    last_direction_ = direction;
  }

  /// In deviations: float's precision, and where a feature changes a weight by about 0.01%.
  static constexpr double narrowest = 0x1p-22, widest = 100;

 private:
  /// Steps are in ln(sigma). The two factors are those of the paper.
  static constexpr double first_step = 0.2, max_step = 1, growth = 1.2, shrinkage = 0.5;

  double least_, greatest_, sigma_, step_ = first_step;
  int last_direction_ = 0;
};

/// The sigmas of the least error that `measure` finds in `steps` steps from `start`.
inline std::vector<double> descend_sigmas(
    double start, const std::vector<double>& deviations, int steps,
    const std::function<error_and_slopes(const grnn_bandwidth&)>& measure) {
  std::vector<double> best(deviations.size(), start), sigmas = best;
  const double greatest = std::ranges::max(deviations);
  if (greatest == 0) return best;
  std::vector<descending_sigma> features;
  features.reserve(deviations.size());
  // A constant feature has no slope, so it starts as wide as any other can become.
  for (const double each : deviations)
    features.emplace_back(each > 0 ? start : INFINITY, each > 0 ? each : greatest);

  double lowest = std::numeric_limits<double>::infinity();
  for (int step = 0; step < steps; ++step) {
    std::ranges::transform(features, sigmas.begin(), &descending_sigma::sigma);
    const error_and_slopes found = measure(grnn_bandwidth::of(sigmas));
    if (found.squared_error < lowest) best = sigmas, lowest = found.squared_error;
    for (std::size_t j = 0; const float slope : to_vector(found.slopes))
      features[j++].follow(slope);
  }
  return best;
}

}  // namespace sinew::detail
