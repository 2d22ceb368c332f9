#include "common/clusters/partition.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/arguments.hpp"
#include "common/input_error.hpp"
#include "common/row_results.hpp"
#include "common/text.hpp"

namespace app {
namespace {

constexpr std::int64_t max_clusters = 1 << 20;
constexpr std::int64_t max_restarts = 1'000'000;
constexpr std::size_t most_sizes_said = 24;

// The same partition, with its clusters in another order, sums to this share of the same criterion.
constexpr double criterion_rounding = 1e-6;

double pairs_among(std::int64_t rows) {
  return static_cast<double>(rows) * static_cast<double>(rows - 1) / 2;
}

}  // namespace

std::int64_t cluster_arguments::required_clusters() const {
  if (!clusters) throw input_error("-k is required: give the number of clusters.");
  return *clusters;
}

void add_cluster_options(command& to, cluster_arguments& given, std::int64_t usual_restarts) {
  to.group("Clustering");
  to.option({"-k", "K", "The number of clusters (required)"}, [&](const std::string& text) {
    given.clusters = parse_integer(text, 1, max_clusters);
  });
  to.option(
      {"--restarts", "N", fmt::format("Keep the best of N starts (default {})", usual_restarts)},
      [&](const std::string& text) { given.restarts = parse_integer(text, 1, max_restarts); });
}

void require_rows(std::int64_t rows, std::int64_t needed, std::string_view asked) {
  if (rows >= needed) return;
  throw input_error(fmt::format("{} needs at least {}, and the data have {}.", asked,
                                counted(needed, "row"), with_commas(rows)));
}

void start_log::add(double criterion) {
  reached_.push_back(criterion);
  progress_->advance(1);
}

void start_log::summarize(const sinew::convergence& best, summary& results) {
  progress_.reset();
  const double bound = std::ranges::min(reached_) * (1 + criterion_rounding);
  const auto as_good = std::ranges::count_if(reached_, [&](double x) { return x <= bound; });
  results.set("restarts", std::int64_t{std::ssize(reached_)});
  results.say("Starts", fmt::format("{}, of which {} reached the best",
                                    with_commas(std::ssize(reached_)), with_commas(as_good)));
  results.add("iterations", "Iterations", best.iterations);
  results.set("converged", best.converged);
  if (!best.converged) {
    results.warn(fmt::format("rows were still moving at the limit of {}.",
                             counted(best.iterations, "iteration")));
  }
}

partition::partition(const row_batch& rows, std::vector<std::int64_t> clusters, std::int64_t count)
    : rows_(rows), clusters_(std::move(clusters)), sizes_(static_cast<std::size_t>(count)) {
  for (const std::int64_t cluster : clusters_) ++sizes_.at(static_cast<std::size_t>(cluster));
  for (std::size_t i = 0; i < rows.labels.size(); ++i) ++by_label_[rows.labels[i]][clusters_[i]];
}

void partition::write(const std::filesystem::path& path, bool with_lines) const {
  write_row_results(path, rows_, with_lines, {"cluster"},
                    [&](csv_writer& file, std::size_t i) { file.add(clusters_[i]); });
}

void partition::summarize(summary& results) const {
  results.set("clusters", std::int64_t{std::ssize(sizes_)});
  results.set("sizes", sizes_);
  results.say("Clusters",
              sizes_.size() <= most_sizes_said
                  ? fmt::format("{}, of sizes {}", sizes_.size(), fmt::join(sizes_, ", "))
                  : fmt::format("{}, of sizes {} to {}", sizes_.size(), std::ranges::min(sizes_),
                                std::ranges::max(sizes_)));
  if (const auto empty = std::ranges::count(sizes_, 0); empty > 0) {
    results.warn(fmt::format("{} ended with no rows. A lower -k may suit the data.",
                             counted(empty, "cluster")));
  }
  if (!by_label_.empty()) results.add("adjusted_rand", "Adjusted Rand index", adjusted_rand());
}

// Hubert and Arabie's (1985): the pairs that both partitions keep together, beyond chance.
double partition::adjusted_rand() const {
  double in_both = 0, in_label = 0, in_cluster = 0;
  for (const auto& [label, by_cluster] : by_label_) {
    std::int64_t rows = 0;
    for (const auto& [cluster, count] : by_cluster) {
      in_both += pairs_among(count);
      rows += count;
    }
    in_label += pairs_among(rows);
  }
  for (const std::int64_t size : sizes_) in_cluster += pairs_among(size);
  const double most = (in_label + in_cluster) / 2;
  if (in_both == most) return 1;
  const double by_chance = in_label * in_cluster / pairs_among(rows_.rows());
  return (in_both - by_chance) / (most - by_chance);
}

}  // namespace app
