// What `kmeans` and `mrdca` share: their options, labels.csv, and the scores of a partition.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "common/command.hpp"
#include "common/progress.hpp"
#include "common/summary.hpp"
#include "common/table/table.hpp"
#include "sinew/algorithms/clustering.hpp"

namespace app {

struct cluster_arguments {
  std::filesystem::path data;
  table_options table;
  std::optional<std::int64_t> clusters, restarts;

  /// Throws `input_error` without -k.
  std::int64_t required_clusters() const;
};

/// -k and --restarts.
void add_cluster_options(command& to, cluster_arguments& given, std::int64_t usual_restarts);

/// Throws `input_error` if there are fewer rows than the `asked` options need.
void require_rows(std::int64_t rows, std::int64_t needed, std::string_view asked);

/// Shows the starts as they end, and keeps what they reached.
class start_log {
 public:
  explicit start_log(std::int64_t starts) : progress_(std::in_place, "Clustering", starts) {}

  void add(double criterion);

  /// Ends the progress bar, and says how the best start went and how many did as well.
  void summarize(const sinew::convergence& best, summary& results);

 private:
  std::optional<progress_bar> progress_;
  std::vector<double> reached_;
};

/// The cluster of each row, beside its label if there are labels.
class partition {
 public:
  /// `rows` must outlive this.
  partition(const row_batch& rows, std::vector<std::int64_t> clusters, std::int64_t count);

  void write(const std::filesystem::path& path, bool with_lines) const;

  /// Adds "clusters", "sizes" and, with labels, "adjusted_rand".
  void summarize(summary& results) const;

  const std::vector<std::int64_t>& clusters() const { return clusters_; }
  const std::vector<std::int64_t>& sizes() const { return sizes_; }

  /// For each label, its rows by cluster.
  const std::map<std::string, std::map<std::int64_t, std::int64_t>>& by_label() const {
    return by_label_;
  }

 private:
  double adjusted_rand() const;

  const row_batch& rows_;
  std::vector<std::int64_t> clusters_;
  std::vector<std::int64_t> sizes_;
  std::map<std::string, std::map<std::int64_t, std::int64_t>> by_label_;
};

}  // namespace app
