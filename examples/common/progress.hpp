// A progress bar.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace app {

/// Draws on standard error if that is a terminal, and wipes its line when it goes.
class progress_bar {
 public:
  /// Without a `total` it shows a count and a rate.
  progress_bar(std::string activity, std::optional<std::int64_t> total);
  ~progress_bar();
  progress_bar(const progress_bar&) = delete;
  progress_bar& operator=(const progress_bar&) = delete;

  void advance(std::int64_t steps);

 private:
  using clock = std::chrono::steady_clock;

  void draw();

  std::string activity_;
  std::optional<std::int64_t> total_;
  std::int64_t done_ = 0;
  bool visible_;
  clock::time_point started_ = clock::now();
  clock::time_point drawn_;
};

/// "Training [#####...............]  25%  5,000 of 20,000, 3 s left"
std::string progress_line(std::string_view activity, std::int64_t done,
                          std::optional<std::int64_t> total, double seconds);

}  // namespace app
