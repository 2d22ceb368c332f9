#include "grnn/features.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <numeric>

#include "common/text.hpp"

namespace app {
namespace {

// Scrambling a useless feature moves the error by a percent or two. The second share decides where
// the error is nearly 0.
constexpr double least_share_of_error = 0.05, least_share_of_greatest = 0.01;

constexpr std::size_t most_features_said = 40, longest_name_said = 24;

std::vector<std::size_t> most_important_first(const feature_fit& fit) {
  std::vector<std::size_t> order(fit.names.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(),
                           [&](std::size_t j) { return fit.importances[j]; });
  return order;
}

// A feature matters if its importance is above this.
double threshold_of(const feature_fit& fit) {
  return std::max(least_share_of_error * fit.error_after,
                  least_share_of_greatest * std::ranges::max(fit.importances));
}

}  // namespace

void feature_fit::summarize(summary& results) const {
  const std::vector<std::size_t> order = most_important_first(*this);
  const double threshold = threshold_of(*this);
  std::vector<std::string> important;
  for (const std::size_t j : order) {
    if (importances[j] > threshold) important.push_back(names[j]);
  }
  results.set("sigmas", sigmas);
  results.set("importances", importances);
  results.set("important_features", important);
  results.set("starting_leave_one_out_rmse", error_before);
  results.set("leave_one_out_rmse", error_after);

  results.say("Leave-one-out RMSE",
              error_after < error_before
                  ? fmt::format("{:.4g} with a sigma for each feature, from {:.4g}", error_after,
                                error_before)
                  : fmt::format("{:.4g}; a sigma for each feature did no better", error_before));
  results.say("Features that matter", fmt::format("{} of {}", important.size(), names.size()));
  const std::size_t said = std::min(order.size(), most_features_said);
  for (const std::size_t j : std::span(order).first(said)) {
    results.say("  " + printable(names[j], longest_name_said),
                fmt::format("sigma {:<9.3g} importance {:.3g}{}", sigmas[j], importances[j],
                            importances[j] > threshold ? " (matters)" : ""));
  }
  if (said < order.size())
    results.say("  ...", fmt::format("{} more in the report's table", order.size() - said));
}

void feature_fit::draw(report::page& page) const {
  const std::vector<std::string> header{"Feature", "Sigma, in scaled units", "Importance",
                                        "Matters"};
  const double threshold = threshold_of(*this);
  std::vector<std::vector<std::string>> rows;
  for (const std::size_t j : most_important_first(*this)) {
    rows.push_back({printable(names[j]), fmt::format("{:.3g}", sigmas[j]),
                    fmt::format("{:.3g}", importances[j]),
                    importances[j] > threshold ? "yes" : "no"});
  }
  page.add_section(
      "Which features matter",
      fmt::format(
          "A feature's importance is how much the leave-one-out RMSE rises when its values are "
          "scrambled. It matters if that is over {:.3g}. Of features that repeat each other, the "
          "fit may keep only one.",
          threshold),
      report::table(header, rows));
}

}  // namespace app
