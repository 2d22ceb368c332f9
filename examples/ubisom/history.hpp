// What happened at each step of a training run: trace.csv, and the report's curves.
#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

#include "common/csv_writer.hpp"
#include "common/report/line_chart.hpp"
#include "common/report/page.hpp"
#include "common/summary.hpp"
#include "sinew/algorithms/ubisom.hpp"

namespace app {

class history {
 public:
  /// Starts at the step that `som` has reached.
  history(const sinew::ubisom& som, const std::filesystem::path& trace_path);

  /// Records the trace that `som` has just returned.
  void add(const sinew::ubisom_trace& trace, const sinew::ubisom& som);

  /// Puts trace.csv in place.
  void commit() { trace_.commit(); }

  /// The steps taken in this run.
  std::int64_t steps() const { return step_ - first_step_; }

  void summarize(summary& results) const;
  void draw(report::page& page) const;

 private:
  void note_phase(bool ordering);

  csv_writer trace_;
  std::int64_t first_step_;
  std::int64_t step_;
  bool ordering_;
  std::vector<std::int64_t> reorders_;
  report::curve rate_, radius_, error_, utility_, drift_;
};

}  // namespace app
