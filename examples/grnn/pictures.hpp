// The pictures of `grnn predict`.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "common/report/page.hpp"
#include "common/report/plot.hpp"
#include "common/table/table.hpp"

namespace app {

/// `predicted` has the layout of `truth.values`.
void draw_predictions(report::page& page, const table& truth, std::span<const double> predicted);

/// Each of `trials` is a sigma and its error.
void draw_errors(report::page& page, std::vector<report::point> trials, double sigma);

/// The first target over the range of two features, if both vary. `predict` takes rows of inputs,
/// and gives rows of all the targets.
void draw_surface(report::page& page, const table& inputs, const table_schema& targets,
                  const std::function<std::vector<double>(const row_batch&)>& predict);

}  // namespace app
