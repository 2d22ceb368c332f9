// The pictures of `grnn predict`.
#pragma once

#include <span>
#include <vector>

#include "common/report/page.hpp"
#include "common/report/plot.hpp"
#include "common/scaling.hpp"
#include "common/table/table.hpp"

namespace app {

/// `predicted` has the layout of `truth.values`.
void draw_predictions(report::page& page, const table& truth, std::span<const double> predicted);

/// Each of `trials` is a sigma and its error. `is_start` says that a fit went on from `sigma`.
void draw_errors(report::page& page, std::vector<report::point> trials, double sigma,
                 bool is_start);

/// A square of queries over the range of two features.
struct surface {
  /// It has no pixels unless there are just two, and both vary.
  surface(const column_statistics& inputs, std::int64_t samples);

  report::point least, most;
  std::int64_t side = 0;
  row_batch pixels;
};

/// The first target's `estimates` at the pixels.
void draw_surface(report::page& page, const surface& square, const table_schema& inputs,
                  const table_schema& targets, std::span<const double> estimates);

}  // namespace app
