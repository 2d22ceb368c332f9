// A classifier's answers, beside the labels where there are any.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>

#include "common/report/page.hpp"
#include "common/summary.hpp"

namespace app::report {

/// Gathers answers batch by batch, in memory that does not grow with their number.
class confusion {
 public:
  /// `noun` is what the report calls each thing that was classified.
  explicit confusion(std::string noun = "row") : noun_(std::move(noun)) {}

  /// `labels` has one entry for each answer, or none.
  void add(std::span<const std::string> answers, std::span<const std::string> labels);

  /// Adds "accuracy", if there were labels.
  void summarize(summary& results) const;

  /// Adds how each label fared, or without labels how often each answer was given.
  void draw(page& to) const;

  /// Adds the count of each answer for each label, or if those would not fit a page, as `draw`.
  void draw_matrix(page& to) const;

 private:
  using tally = std::map<std::string, std::int64_t>;  // Rows by answer.

  std::string noun_;
  tally answers_;
  std::map<std::string, tally> by_label_;
  std::int64_t labelled_ = 0;
  std::int64_t right_ = 0;
};

}  // namespace app::report
