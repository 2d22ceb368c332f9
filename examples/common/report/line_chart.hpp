// Values over time, for streams of any length.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "common/report/html.hpp"

namespace app::report {

/// One value a step, in constant memory. A long run is kept as the least and the greatest value of
/// each stretch of steps, so that no spike is lost.
class curve {
 public:
  struct stretch {
    float least = 0;
    float most = 0;
  };

  explicit curve(std::int64_t first_step = 0) : first_step_(first_step) {}

  void add(std::span<const float> values);

  std::int64_t first_step() const { return first_step_; }
  std::int64_t steps() const { return steps_; }
  std::int64_t steps_per_stretch() const { return steps_per_stretch_; }
  const std::vector<stretch>& stretches() const { return stretches_; }

 private:
  void halve();

  std::int64_t first_step_;
  std::int64_t steps_ = 0;
  std::int64_t steps_per_stretch_ = 1;
  std::vector<stretch> stretches_;
};

/// A chart of a curve that is not empty, with a dashed line at each step of `marks`.
html line_chart(const curve& values, std::span<const std::int64_t> marks,
                std::string_view description);

}  // namespace app::report
