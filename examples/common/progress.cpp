#include "common/progress.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdio>

#include "common/text.hpp"

namespace app {
namespace {

// Looks continuous, and costs nothing.
constexpr std::chrono::milliseconds redraw_interval{100};

// Leaves room for the numbers in 80 columns.
constexpr int bar_cells = 20;

constexpr const char* wipe_line = "\r\x1B[K";

}  // namespace

progress_bar::progress_bar(std::string activity, std::optional<std::int64_t> total)
    : activity_(std::move(activity)), total_(total), visible_(::isatty(STDERR_FILENO) != 0) {
  draw();
}

progress_bar::~progress_bar() {
  if (visible_) std::fputs(wipe_line, stderr);
}

void progress_bar::advance(std::int64_t steps) {
  done_ += steps;
  if (clock::now() - drawn_ >= redraw_interval) draw();
}

void progress_bar::draw() {
  if (!visible_) return;
  drawn_ = clock::now();
  const std::chrono::duration<double> elapsed = drawn_ - started_;
  std::fputs((wipe_line + progress_line(activity_, done_, total_, elapsed.count())).c_str(),
             stderr);
}

std::string progress_line(std::string_view activity, std::int64_t done,
                          std::optional<std::int64_t> total, double seconds) {
  if (done == 0) return fmt::format("{}...", activity);
  if (!total) {
    const double rate = seconds > 0 ? static_cast<double>(done) / seconds : 0;
    return fmt::format("{}  {}, {} a second", activity, with_commas(done),
                       with_commas(std::llround(rate)));
  }
  const double share = std::min(1.0, static_cast<double>(done) / static_cast<double>(*total));
  const std::string bar(static_cast<std::size_t>(share * bar_cells), '#');
  return fmt::format("{} [{:.<{}}] {:3.0f}%  {} of {}, {:.0f} s left", activity, bar, bar_cells,
                     std::floor(100 * share), with_commas(done), with_commas(*total),
                     seconds * (1 - share) / share);
}

}  // namespace app
