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
#include <vector>

#include "sinew/algorithms/grnn/bandwidth.hpp"
#include "sinew/algorithms/grnn/far_queries.hpp"
#include "sinew/algorithms/grnn/per_feature.hpp"
#include "sinew/algorithms/grnn/samples.hpp"
#include "sinew/row_blocks.hpp"
#include "sinew/running.hpp"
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
  /// From that one sigma, fits a sigma for each feature.
  bool per_feature = false;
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
  /// Is told the leave-one-out error at each step of the fit for each feature.
  using step_observer = std::function<void(double error)>;

  /// The search halves sigma this often, from twice the samples' reach: down to float's precision.
  static constexpr int halvings = 22;
  /// It then halves the exponent of its step this often, which leaves sigma within 4%.
  static constexpr int refinements = 4;
  static constexpr int trials = halvings + 1 + 2 * refinements;
  /// The fit for each feature takes this many steps: enough to cross a sigma's range, and settle.
  static constexpr int fitting_steps = 50;

  /// A sample a row, in both: matrices, or rows that ranks share or that pass through the device in
  /// blocks. Every rank then makes the same calls, with the same queries.
  grnn(row_blocks samples, row_blocks targets, const grnn_options& options = {},
       const trial_observer& observe = {}, const step_observer& observe_step = {})
      : options_(checked(options)),
        samples_(std::move(samples), std::move(targets)),
        most_queries_(samples_.fitting_queries()) {
    // One sample gives the same answers for every sigma, but ln(1) is 0.
    const double ln_n = std::log(std::max(static_cast<double>(inputs().rows()), 2.0));
    sigma_ = options.sigma   ? *options.sigma
             : options.scale ? *options.scale / ln_n
                             : search(observe);
    sigmas_.assign(static_cast<std::size_t>(inputs().cols()), sigma_);
    if (options.per_feature) fit_each_feature(observe_step);
    width_ = bandwidth::of(sigmas_);
  }

  /// The one sigma for all features, which `per_feature` starts from.
  [[nodiscard]] double sigma() const { return sigma_; }

  /// The sigma that each feature has in the estimates.
  [[nodiscard]] const std::vector<double>& sigmas() const { return sigmas_; }

  /// Gives each feature this sigma, as from the `sigmas()` of an earlier fit. `sigma()` stays.
  void set_sigmas(std::vector<double> sigmas) {
    if (sigmas.size() != sigmas_.size()) {
      throw shape_error(fmt::format("grnn::set_sigmas: there are {} features, and {} sigmas.",
                                    sigmas_.size(), sigmas.size()));
    }
    for (const double each : sigmas) check_width("sigma", each);
    width_ = bandwidth::of(sigmas);
    sigmas_ = std::move(sigmas);
  }

  /// The device of every rank has room for this many queries at once.
  [[nodiscard]] std::int64_t most_queries() const { return most_queries_; }

  /// A row of estimates for each row of `queries`.
  [[nodiscard]] matrix<float> predict(const matrix<float>& queries) const {
    if (queries.cols() != inputs().cols()) {
      throw shape_error(
          fmt::format("grnn::predict: the samples have {} features, and the queries {}.",
                      inputs().cols(), queries.cols()));
    }
    return estimate(queries, std::nullopt, width_);
  }

  /// The estimate at each of the `chosen` samples, from all the others.
  [[nodiscard]] matrix<float> leave_one_out(const vector<std::int32_t>& chosen) const {
    return estimate(inputs()[chosen], chosen, width_);
  }

  [[nodiscard]] matrix<float> leave_one_out() const {
    return leave_one_out(iota<std::int32_t>(inputs().rows()));
  }

  /// The RMSE of `leave_one_out` at the probes.
  [[nodiscard]] double leave_one_out_error() const { return error_of(width_, options_.probes); }

  /// The same if every feature had this sigma.
  [[nodiscard]] double leave_one_out_error(double sigma) const {
    check_width("sigma", sigma);
    return error_of({sigma}, options_.probes);
  }

  /// The same if each probe had a random sample's value of `feature`. The more that this is above
  /// `leave_one_out_error()`, the more the feature matters.
  [[nodiscard]] double scrambled_error(std::int64_t feature) const {
    if (feature < 0 || feature >= inputs().cols()) {
      throw error(fmt::format("grnn::scrambled_error: there is no feature {} among {}.", feature,
                              inputs().cols()));
    }
    return error_of(width_, options_.probes, feature);
  }

 private:
  using bandwidth = detail::grnn_bandwidth;

  /// Fitted sigmas are checked at this many times the probes, which costs less than the fit did.
  static constexpr std::int64_t checking_factor = 32;

  /// A narrower octave must lower the error by this share. On a grid the error is flat below the
  /// spacing, where rounding would otherwise choose a sigma that blends nothing.
  static constexpr double octave_gain = 0.01;

  /// y(q) = sum_i w_i y_i / sum_i w_i, where w_i = exp(-sum_j (q_j - x_ij)^2 / (2 sigma_j^2)).
  [[nodiscard]] matrix<float> estimate(const matrix<float>& queries,
                                       const detail::omissions& omitted,
                                       const bandwidth& width) const {
    if (omitted) require_two_samples();
    const auto squared = [&](const matrix<float>& x) { return width.squared(queries, x); };
    matrix<float> y = samples_.mean_of_targets(queries.rows(), omitted, squared, width);
    detail::mend_far_queries(y, samples_, queries, omitted, width);
    return y;
  }

  /// The leave-one-out RMSE at up to `most` probes.
  [[nodiscard]] double error_of(const bandwidth& width, std::int64_t most,
                                std::optional<std::int64_t> scrambled = {}) const {
    double squares = 0;
    for_each_batch(most, [&](const vector<std::int32_t>& probes) {
      matrix<float> queries = inputs()[probes];
      if (scrambled)
        queries = where(iota(queries.cols()) == *scrambled, inputs()[partners_of(probes)], queries);
      squares += std::pow(rmse(estimate(queries, probes, width), samples_.targets()[probes]), 2) *
                 static_cast<double>(probes.size());
    });
    return samples_.ranks().broadcast(std::vector{root_mean(squares, most)})[0];
  }

  void fit_each_feature(const step_observer& observe) {
    require_two_samples();
    const communicator& ranks = samples_.ranks();
    const auto measure = [&](const bandwidth& width) {
      detail::error_and_slopes own{.slopes = vector<float>(inputs().cols())};
      for_each_batch(options_.probes, [&](const vector<std::int32_t>& probes) {
        detail::add_error_and_slopes(own, samples_, width, probes);
      });
      // Ranks on different devices may round differently, and must still step alike.
      const double squares = ranks.broadcast(std::vector{own.squared_error})[0];
      if (observe) observe(root_mean(squares, options_.probes));
      return detail::error_and_slopes{squares, ranks.broadcast(ranks.all_reduce(own.slopes))};
    };
    const std::vector<double> fitted =
        detail::descend_sigmas(sigma_, samples_.deviations(), fitting_steps, measure);
    // What is gained at the probes may be lost at the other samples.
    const auto beats_start_at = [&](std::int64_t most) {
      return error_of(bandwidth::of(fitted), most) < error_of({sigma_}, most);
    };
    const std::int64_t probes = options_.probes;
    if (beats_start_at(probes) &&
        (probes >= inputs().rows() || beats_start_at(checking_factor * probes)))
      sigmas_ = fitted;
  }

  /// Calls `body` with batches of `most` random samples' numbers, or of all if there are no more.
  void for_each_batch(std::int64_t most,
                      const std::function<void(const vector<std::int32_t>&)>& body) const {
    const std::int64_t n = inputs().rows(), count = std::min(n, most);
    const std::int64_t batches = (count - 1) / most_queries_ + 1;
    const expr<std::int64_t, 1> drawn = integers(options_.seed, 0, n, count), all = iota(n);
    for (std::int64_t b = 0; b < batches; ++b) {
      const row_range part = even_part(count, b, batches);
      body(slice(count < n ? drawn : all, part.begin, part.end));
    }
  }

  /// A random sample for each of the `probes`, which is the same in any batch.
  [[nodiscard]] vector<std::int64_t> partners_of(const vector<std::int32_t>& probes) const {
    return integers(seed_of(options_.seed, 1), 0, inputs().rows(), inputs().rows())[probes];
  }

  [[nodiscard]] double root_mean(double squares, std::int64_t most) const {
    return std::sqrt(squares / static_cast<double>(std::min(inputs().rows(), most)));
  }

  void require_two_samples() const {
    if (inputs().rows() < 2) throw error("grnn: leaving one out takes two samples.");
  }

  [[nodiscard]] const row_blocks& inputs() const { return samples_.inputs(); }

  /// The error may have several minima, so every octave is tried before the best is refined.
  [[nodiscard]] double search(const trial_observer& observe) const {
    const double widest = samples_.reach() > 0 ? 2 * samples_.reach() : 1;
    double best = widest, lowest = std::numeric_limits<double>::infinity();
    const auto attempt = [&](double sigma, double gain) {
      const double found = leave_one_out_error(sigma);
      if (observe) observe(sigma, found);
      if (found < (1 - gain) * lowest) best = sigma, lowest = found;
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

  static const grnn_options& checked(const grnn_options& options) {
    if (options.sigma && options.scale) throw error("grnn: give sigma or a scale, not both.");
    check_width("sigma", options.sigma);
    check_width("the scale", options.scale);
    if (options.probes < 1)
      throw error(fmt::format("grnn: there must be at least 1 probe, not {}.", options.probes));
    return options;
  }

  grnn_options options_;
  detail::grnn_samples samples_;
  std::int64_t most_queries_;
  double sigma_ = 0;
  std::vector<double> sigmas_;
  bandwidth width_;
};

}  // namespace sinew
