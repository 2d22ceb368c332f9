// UbiSOM (Silva and Marques, 2015): a self-organising map for endless streams, which steers its
// own learning rate and radius. docs/ubisom.md has the equations.
#pragma once

#include <fmt/core.h>

#include <cmath>
#include <cstdint>

#include "sinew/algorithms/map_checks.hpp"
#include "sinew/algorithms/map_scores.hpp"
#include "sinew/algorithms/value_checks.hpp"
#include "sinew/sinew.hpp"

namespace sinew {

struct ubisom_options {
  std::int64_t rows = 20;
  std::int64_t cols = 40;
  double initial_rate = 0.1;
  double final_rate = 0.08;
  /// Radii are shares of the grid's diagonal.
  double initial_radius = 0.6;
  double final_radius = 0.2;
  /// The steps that ordering takes, and that error and utility are averaged over.
  std::int64_t window = 2000;
  /// The weight of the error in the drift; the utility has the rest.
  double beta = 0.8;
  /// Distances are divided by this. 0 stands for the root of the number of features.
  double omega = 0;
  std::uint64_t seed = 0;
  bool track_topographic_error = false;
};

/// One entry for each step of a call to `train`.
struct ubisom_trace {
  vector<std::int64_t> winner;
  vector<bool> ordering;
  vector<float> rate, radius, error, utility, drift;
  vector<float> topographic_error;  ///< empty unless it is tracked
};

/// All that training carries from step to step. Only `steps` grows without bound.
struct ubisom_state {
  matrix<float> map;
  vector<std::int32_t> life;  ///< the steps for which each unit's last move still counts
  scalar<std::int64_t> steps;
  scalar<bool> ordering;
  /// While ordering, its steps so far; while learning, the run of steps with a high drift.
  scalar<std::int32_t> streak;
  scalar<float> reference;
  // The windows hold integers, so their running sums never gather rounding error.
  scalar<std::int32_t> slot, filled;
  vector<std::int64_t> errors, idle, faults;
  scalar<std::int64_t> error_sum, idle_sum, fault_sum;

  /// Calls `f(name, container)` for each member.
  template <class F>
  void visit(F&& f) {
    each_of(*this, f);
  }
  template <class F>
  void visit(F&& f) const {
    each_of(*this, f);
  }

 private:
  static void each_of(auto& s, auto& f) {
    f("map", s.map), f("life", s.life), f("steps", s.steps), f("ordering", s.ordering);
    f("streak", s.streak), f("reference", s.reference), f("slot", s.slot), f("filled", s.filled);
    f("errors", s.errors), f("idle", s.idle), f("faults", s.faults);
    f("error_sum", s.error_sum), f("idle_sum", s.idle_sum), f("fault_sum", s.fault_sum);
  }
};

/// Observations or units that are not finite throw, and leave the state as it was.
class ubisom {
 public:
  static constexpr std::int64_t longest_window = std::int64_t{1} << 24;
  static constexpr std::int64_t most_units = detail::most_map_units;

  /// A uniform random map in [0, 1], about to start ordering.
  explicit ubisom(std::int64_t features, const ubisom_options& options = {})
      : options_(checked(features, options)) {
    const std::int64_t units = options.rows * options.cols;
    grid_ = stack<1>(iota(units) / options.cols, iota(units) % options.cols);
    state_.map = uniform<float>(options.seed, units, features);
    state_.life = full<std::int32_t>(options.window + 1, units);
    state_.ordering = true;
    state_.errors = vector<std::int64_t>(options.window);
    state_.idle = vector<std::int64_t>(options.window);
    state_.faults = vector<std::int64_t>(options.window);
  }

  /// Takes one step for each row of `batch`. Batches of any size give the same map.
  ubisom_trace train(const matrix<float>& batch) { return train(batch, batch.rows()); }

  /// The same for the first `count` rows, leaving the rest of the trace 0. Each new length of batch
  /// is planned anew, and a new `count` is not, so pad batches whose lengths keep changing.
  ubisom_trace train(const matrix<float>& batch, std::int64_t count) {
    if (batch.cols() != features()) {
      throw shape_error(fmt::format("ubisom::train: the map has {} features, and the batch {}.",
                                    features(), batch.cols()));
    }
    const std::int64_t n = batch.rows();
    if (count < 0 || count > n)
      throw shape_error(fmt::format("ubisom::train: cannot take {} of {} rows.", count, n));
    detail::check_finite("ubisom::train", batch, count);
    const auto floats = [&] { return vector<float>(n); };
    ubisom_trace trace{vector<std::int64_t>(n),
                       vector<bool>(n),
                       floats(),
                       floats(),
                       floats(),
                       floats(),
                       floats(),
                       vector<float>(options_.track_topographic_error ? n : 0)};
    if (count == 0) return trace;
    with_math({.fast = true}, [&] { loop(count, [&](auto t) { step(batch[t], trace, t); }); });
    return trace;
  }

  /// A unit a row: unit `row * cols + col` of the grid.
  [[nodiscard]] const matrix<float>& map() const { return state_.map; }

  /// Changes the units, and nothing else.
  void set_map(const matrix<float>& map) {
    ubisom_state changed = state_;
    changed.map = map;
    restore(changed);
  }

  [[nodiscard]] const ubisom_state& state() const { return state_; }

  /// Goes on from the state of a map with the same sizes.
  void restore(const ubisom_state& state) {
    const std::int64_t window = this->window();
    if (state.map.shape() != map().shape() || state.life.size() != map().rows() ||
        state.errors.size() != window || state.idle.size() != window ||
        state.faults.size() != window) {
      throw shape_error(fmt::format(
          "ubisom: expected {} units of {} features and a window of {}, and got {} of {} and {}.",
          map().rows(), features(), window, state.map.rows(), state.map.cols(),
          state.errors.size()));
    }
    detail::check_finite("ubisom's map", state.map, state.map.rows());
    state_ = state;
  }

  [[nodiscard]] const ubisom_options& options() const { return options_; }
  [[nodiscard]] std::int64_t features() const { return map().cols(); }
  [[nodiscard]] std::int64_t steps() const { return state_.steps; }
  [[nodiscard]] bool ordering() const { return state_.ordering; }

 private:
  /// An error enters its window as a whole number of these.
  static constexpr double error_unit = 0x1p-32;
  /// A unit that would feel less of the winner's pull than this stays where it is.
  static constexpr double least_pull = 0.01;
  /// A narrower neighbourhood holds the winner alone, and one of width 0 would give NaN.
  static constexpr double least_width = 1e-15;

  using real = expr<float, 0>;

  void step(const expr<float, 1>& x, ubisom_trace& trace, const expr<std::int64_t, 0>& t) {
    const ubisom_options& o = options_;
    ubisom_state& s = state_;
    s.filled = minimum(s.filled + 1, window());

    const vector<float> distances = sum<1>(square(x - s.map));
    const scalar<std::int64_t> winner = argmin(distances);
    const real error = recent_error(sqrt(min(distances)));
    const real disuse = recent_disuse();
    const real drift = o.beta * error + (1 - o.beta) * disuse;
    const real rate = scheduled(o.initial_rate, o.final_rate, drift);
    const real radius = scheduled(o.initial_radius, o.final_radius, drift);

    const auto width = fmax(radius * diagonal(), least_width);
    const auto h = exp(-sum<1>(square(grid_ - grid_[winner])) / square(width));
    const vector<bool> moves = h > least_pull;
    s.map += where(moves, rate * h, 0).as_column() * (x - s.map);

    if (o.track_topographic_error) trace.topographic_error[t] = recent_faults(distances, winner);
    trace.winner[t] = winner;
    trace.ordering[t] = s.ordering;
    trace.rate[t] = rate;
    trace.radius[t] = radius;
    trace.error[t] = error;
    trace.utility[t] = fmax(1 - disuse, 0);
    trace.drift[t] = drift;
    advance(drift, moves);
  }

  /// Falls from `first` to `last` while the map orders, and then follows the drift.
  [[nodiscard]] real scheduled(double first, double last, const real& drift) const {
    const ubisom_state& s = state_;
    return where(s.ordering, first * exp(s.streak * (std::log(last / first) / (window() - 1))),
                 last * where(drift < s.reference, drift / s.reference, 1));
  }

  /// Switches between ordering and learning, ages the units and moves the windows on.
  void advance(const real& drift, const expr<bool, 1>& moved) {
    ubisom_state& s = state_;
    const std::int32_t steps = window();
    const auto streak = where(s.ordering || drift >= s.reference, s.streak + 1, 0);
    const scalar<bool> switches = streak == steps;
    s.life = maximum(where(moved, steps, s.life - 1), where(switches && !s.ordering, steps + 1, 0));
    s.reference = where(switches && s.ordering, drift, s.reference);
    s.ordering ^= switches;
    s.streak = where(switches, 0, streak);
    s.slot = where(s.slot + 1 == steps, 0, s.slot + 1);
    s.steps += 1;
  }

  /// The window's mean of the winner's `distance` over omega.
  real recent_error(const real& distance) {
    const double omega =
        options_.omega > 0 ? options_.omega : std::sqrt(static_cast<double>(features()));
    const auto units = fmin(distance * (1 / (omega * error_unit)), 0x1p62 / window());
    return slide(state_.errors, state_.error_sum, units) * (error_unit / state_.filled);
  }

  /// The window's mean share of units that have not moved lately.
  real recent_disuse() {
    const double unit_share = 1 / static_cast<double>(map().rows());
    return slide(state_.idle, state_.idle_sum, count(state_.life == 0)) *
           (unit_share / state_.filled);
  }

  /// The window's share of steps whose two nearest units were not neighbours on the grid.
  real recent_faults(const vector<float>& distances, const scalar<std::int64_t>& winner) {
    const auto nearest = smallest(distances, std::min<std::int64_t>(2, map().rows())).indices;
    const auto apart = max(abs(grid_[nearest] - grid_[winner])) > 1;
    return slide(state_.faults, state_.fault_sum, apart) / state_.filled;
  }

  /// Puts `value` into a window in place of its oldest, and gives the window's sum.
  real slide(vector<std::int64_t>& window, scalar<std::int64_t>& total, const auto& value) const {
    const scalar<std::int64_t> others = total - window[state_.slot];
    window[state_.slot] = value;
    total = others + cast<std::int64_t>(value);
    // Not `total`, so that the step need not wait for two conversions.
    return cast<float>(others) + value;
  }

  [[nodiscard]] std::int32_t window() const { return static_cast<std::int32_t>(options_.window); }
  [[nodiscard]] double diagonal() const { return std::hypot(options_.rows - 1, options_.cols - 1); }

  static const ubisom_options& checked(std::int64_t features, const ubisom_options& o) {
    const auto require = detail::map_checks("ubisom", features, o);
    require(o.window >= 2 && o.window <= longest_window, "the window must be 2 to 2^24 steps",
            o.window);
    for (const double radius : {o.initial_radius, o.final_radius})
      require(radius > 0 && radius <= 1, "a radius must lie in (0, 1]", radius);
    require(o.beta >= 0 && o.beta <= 1, "beta must lie in [0, 1]", o.beta);
    require(o.omega >= 0 && std::isfinite(o.omega), "omega must be a positive number", o.omega);
    return o;
  }

  ubisom_options options_;
  matrix<float> grid_;  ///< each unit's row and column
  ubisom_state state_;
};

}  // namespace sinew
