// What the server remembers of the steps taken, in memory that stops growing.
#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <optional>
#include <vector>

#include "common/model_file.hpp"
#include "sinew/algorithms/ubisom.hpp"

namespace app {

/// A step's entries in the trace, in the order of `reading_names`.
using readings = std::array<float, 5>;
inline constexpr std::array reading_names{"error", "utility", "drift", "rate", "radius"};

/// The readings of the steps `first`, `first + stride` and so on.
struct sampled_curves {
  std::int64_t first = 0;
  std::int64_t stride = 1;
  std::vector<readings> samples;
};

class recent_past {
 public:
  /// Remembers nothing before the step that `som` has reached.
  explicit recent_past(const sinew::ubisom& som) : steps_(som.steps()), ordering_(som.ordering()) {}

  /// With what `store` put in the file of `som`, if anything. Throws `input_error`.
  recent_past(const sinew::ubisom& som, const model_file& file);
  void store(model_file& file) const;

  /// Records the first `count` steps of the trace that `som` has just returned.
  void add(const sinew::ubisom_trace& trace, std::size_t count, const sinew::ubisom& som);

  std::int64_t steps() const { return steps_; }
  bool ordering() const { return ordering_; }
  const std::optional<readings>& latest() const { return latest_; }

  /// The last `kept_winners`, the oldest first.
  const std::deque<std::int32_t>& winners() const { return winners_; }

  /// The latest steps at which ordering began again, and how often it ever has.
  const std::deque<std::int64_t>& reorders() const { return reorders_; }
  std::int64_t reorder_count() const { return reorder_count_; }

  /// The last `span` steps, as finely as they are remembered.
  sampled_curves curves(std::int64_t span) const;

 private:
  /// Each level samples the steps four times as sparsely as the one before, from every fourth. The
  /// last spans 4 x 10^12 steps.
  static constexpr std::size_t levels = 16, level_samples = 1024, kept_reorders = 1000;
  static std::int64_t stride_of(std::size_t level) { return std::int64_t{4} << 2 * level; }

  void note_phase(bool ordering, std::int64_t step);

  std::int64_t steps_;
  bool ordering_;
  std::optional<readings> latest_;
  std::deque<std::int32_t> winners_;
  std::deque<std::int64_t> reorders_;
  std::int64_t reorder_count_ = 0;
  std::array<std::deque<readings>, levels> levels_;
};

}  // namespace app
