// A table whose rows the ranks of a job share out, and the way of their results back to rank 0.
// Every rank makes each of these calls.
#pragma once

#include <filesystem>
#include <functional>
#include <span>
#include <utility>
#include <vector>

#include "common/scaling.hpp"
#include "common/table/table.hpp"
#include "sinew/row_shares.hpp"

namespace app {

/// This rank's block of a table's rows. `skipped` counts those of all ranks.
struct table_share : table {
  sinew::row_shares shares;
};

/// Of a .npy file it reads only that block. Any other is read once to count its rows.
table_share read_share(const std::filesystem::path& path, const table_options& options,
                       const sinew::communicator& ranks);

/// Throws `input_error` for a pipe, which only one rank could read.
void require_shareable(const std::filesystem::path& path, const sinew::communicator& ranks);

/// Of the rows of all ranks.
column_statistics statistics_of(const table& own, const sinew::communicator& ranks);

/// On rank 0, what all have given, in the ranks' order. On the others, nothing.
template <class T>
std::vector<T> gathered(std::vector<T> own, const sinew::communicator& ranks) {
  for (int from = 1; from < ranks.size(); ++from) {
    const std::vector<T> part =
        ranks.broadcast(from == ranks.rank() ? std::exchange(own, {}) : std::vector<T>(), from);
    if (ranks.rank() == 0) own.insert(own.end(), part.begin(), part.end());
  }
  return own;
}

row_batch gathered(row_batch own, const sinew::communicator& ranks);

/// The lines and labels of all ranks' rows, without their values.
row_batch gathered_labels(const row_batch& own, const sinew::communicator& ranks);

/// Gives the coordinates of one of this rank's rows, by its number among them.
using row_coordinates = std::function<std::vector<double>(std::size_t)>;

/// On rank 0, the coordinates of the `chosen` among all rows.
std::vector<std::vector<double>> gathered_rows(const row_coordinates& row,
                                               std::span<const std::size_t> chosen,
                                               const sinew::row_shares& shares);

}  // namespace app
