// What `grnn predict --per-feature` says about the features.
#pragma once

#include <string>
#include <vector>

#include "common/report/page.hpp"
#include "common/summary.hpp"

namespace app {

struct feature_fit {
  std::vector<std::string> names;
  std::vector<double> sigmas;
  /// How much the leave-one-out RMSE rises when the feature is scrambled.
  std::vector<double> importances;
  /// The leave-one-out RMSE with the starting sigma, and with `sigmas`.
  double error_before = 0, error_after = 0;

  void summarize(summary& results) const;
  void draw(report::page& page) const;
};

}  // namespace app
