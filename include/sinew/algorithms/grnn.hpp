// The general regression neural network (Specht, 1991): a Gaussian-weighted mean of the samples'
// targets. docs/grnn.md has the equations.
#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
#include <utility>

#include "sinew/sinew.hpp"

namespace sinew {

/// With neither `sigma` nor `scale`, sigma is the one of least leave-one-out error.
struct grnn_options {
  std::optional<double> sigma{};
  /// Stands for sigma = scale / ln(the number of samples).
  std::optional<double> scale{};
  /// Of more samples than this, `leave_one_out_error` leaves out this many, drawn by `seed`.
  std::int64_t probes = 2048;
  std::uint64_t seed = 0;
};

/// The root of the mean, over the rows, of the squared error summed over the columns.
inline double rmse(const matrix<float>& predicted, const matrix<float>& truth) {
  if (predicted.shape() != truth.shape()) {
    throw shape_error(fmt::format("rmse: cannot compare {} x {} predictions with {} x {} values.",
                                  predicted.rows(), predicted.cols(), truth.rows(), truth.cols()));
  }
  return std::sqrt(sum(square(predicted - truth)).value() / static_cast<double>(truth.rows()));
}

class grnn {
 public:
  /// Is told each sigma that the search tries, and its leave-one-out error.
  using trial_observer = std::function<void(double sigma, double error)>;

  /// The search halves sigma this often, from twice the samples' reach: down to float's precision.
  static constexpr int halvings = 22;
  /// It then halves the exponent of its step this often, which leaves sigma within 4%.
  static constexpr int refinements = 4;
  static constexpr int trials = halvings + 1 + 2 * refinements;

  /// A sample a row, in both.
  grnn(matrix<float> samples, matrix<float> targets, const grnn_options& options = {},
       const trial_observer& observe = {})
      : samples_(std::move(samples)), targets_(std::move(targets)), options_(options) {
    check();
    reach_ = std::sqrt(max(squared_reach_of(samples_)).value());
    if (!std::isfinite(reach_))
      throw error("grnn: a sample is not finite, or the squared distances are past float's range.");
    // One sample gives the same answers for every sigma, but ln(1) is 0.
    const double ln_n = std::log(std::max(static_cast<double>(samples_.rows()), 2.0));
    sigma_ = options.sigma   ? *options.sigma
             : options.scale ? *options.scale / ln_n
                             : search(observe);
  }

  [[nodiscard]] double sigma() const { return sigma_; }

  /// A row of estimates for each row of `queries`.
  [[nodiscard]] matrix<float> predict(const matrix<float>& queries) const {
    if (queries.cols() != samples_.cols()) {
      throw shape_error(
          fmt::format("grnn::predict: the samples have {} features, and the queries {}.",
                      samples_.cols(), queries.cols()));
    }
    return estimate(queries, std::nullopt, sigma_);
  }

  /// The estimate at each of the `chosen` samples, from all the others.
  [[nodiscard]] matrix<float> leave_one_out(const vector<std::int32_t>& chosen) const {
    return estimate(samples_[chosen], chosen, sigma_);
  }

  [[nodiscard]] matrix<float> leave_one_out() const {
    return leave_one_out(iota<std::int32_t>(samples_.rows()));
  }

  /// The RMSE that `leave_one_out` would have with this sigma, at the probes.
  [[nodiscard]] double leave_one_out_error(double sigma) const {
    check_width("sigma", sigma);
    const std::int64_t n = samples_.rows();
    const vector<std::int32_t> probes =
        n > options_.probes ? vector<std::int32_t>(integers(options_.seed, 0, n, options_.probes))
                            : vector<std::int32_t>(iota<std::int32_t>(n));
    return rmse(estimate(samples_[probes], probes, sigma), targets_[probes]);
  }

 private:
  /// For each query, the sample that it must do without.
  using omissions = std::optional<vector<std::int32_t>>;

  /// Past this many times the samples' reach, rounding starts to hide which of them is nearest.
  static constexpr double far = 16;
  /// A narrower octave must lower the error by this share. On a grid the error is flat below the
  /// spacing, where rounding would otherwise choose a sigma that blends nothing.
  static constexpr double octave_gain = 0.01;

  [[nodiscard]] matrix<float> estimate(const matrix<float>& queries, const omissions& omitted,
                                       double sigma) const {
    if (omitted && samples_.rows() < 2) throw error("grnn: leaving one out takes two samples.");
    // 0 or infinity would give NaN, with a sample that is left out or that is the query itself.
    const double sharpness = std::clamp(1 / (2 * sigma * sigma), 1e-37, 1e37);
    matrix<float> y =
        softmax_mean(without(omitted, sqdist(queries, samples_)) * -sharpness, targets_);

    const vector<bool> doubtful =
        squared_reach_of(queries) > std::pow(far * reach_, 2) || any<1>(isnan(y));
    if (any(doubtful).value()) {
      const vector<std::int64_t> rows = nonzero(doubtful);
      y[rows] = estimate_with_care(queries[rows], omitted ? omissions((*omitted)[rows]) : omitted,
                                   sharpness);
    }
    return y;
  }

  /// Where the scores overflow or round together. It takes |q - x|^2 - |q - c|^2 about a near
  /// sample c, in a form that squares nothing large.
  [[nodiscard]] matrix<float> estimate_with_care(const matrix<float>& queries,
                                                 const omissions& omitted, double sharpness) const {
    const matrix<float> near = samples_[argmin<1>(without(omitted, sqdist(queries, samples_)))];
    const auto apart = samples_ - expand_dims<1>(near);
    const auto excess =
        without(omitted, sum<2>(apart * (apart - 2 * expand_dims<1>(queries - near))));
    const vector<float> least = min<1>(excess);
    return softmax_mean((excess - least.as_column()) * -sharpness, targets_);
  }

  [[nodiscard]] expr<float, 2> without(const omissions& omitted,
                                       const expr<float, 2>& squared) const {
    if (!omitted) return squared;
    return where(omitted->as_column() == iota<std::int32_t>(samples_.rows()),
                 std::numeric_limits<float>::infinity(), squared);
  }

  /// The squared distance of each row from the first sample.
  [[nodiscard]] expr<float, 1> squared_reach_of(const matrix<float>& rows) const {
    return sum<1>(square(rows - samples_[0]));
  }

  /// The error may have several minima, so every octave is tried before the best is refined.
  [[nodiscard]] double search(const trial_observer& observe) const {
    const double widest = reach_ > 0 ? 2 * reach_ : 1;
    double best = widest, least = std::numeric_limits<double>::infinity();
    const auto attempt = [&](double sigma, double gain) {
      const double found = leave_one_out_error(sigma);
      if (observe) observe(sigma, found);
      if (found < (1 - gain) * least) best = sigma, least = found;
    };
    for (int i = 0; i <= halvings; ++i) attempt(std::ldexp(widest, -i), octave_gain);
    for (int i = 1; i <= refinements; ++i) {
      const double middle = best, step = std::exp2(std::ldexp(1.0, -i));
      attempt(middle * step, 0);
      attempt(middle / step, 0);
    }
    return best;
  }

  static void check_width(const char* name, std::optional<double> width) {
    if (width && (*width <= 0 || !std::isfinite(*width)))
      throw error(fmt::format("grnn: {} must be a number above 0, not {}.", name, *width));
  }

  void check() const {
    if (samples_.empty() || targets_.empty() || targets_.rows() != samples_.rows() ||
        samples_.rows() > INT32_MAX) {
      throw shape_error(
          fmt::format("grnn: expected 1 to 2^31 - 1 samples with targets for each, and got {} x {} "
                      "with {} x {}.",
                      samples_.rows(), samples_.cols(), targets_.rows(), targets_.cols()));
    }
    if (options_.sigma && options_.scale) throw error("grnn: give sigma or a scale, not both.");
    check_width("sigma", options_.sigma);
    check_width("the scale", options_.scale);
    if (options_.probes < 1)
      throw error(fmt::format("grnn: there must be at least 1 probe, not {}.", options_.probes));
  }

  matrix<float> samples_;
  matrix<float> targets_;
  grnn_options options_;
  double reach_ = 0;  ///< The greatest distance of a sample from the first.
  double sigma_ = 0;
};

}  // namespace sinew
