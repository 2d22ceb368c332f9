// The objects that `mrdca` clusters, from a table or from matrices.
#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "common/clusters/pictures.hpp"
#include "common/summary.hpp"
#include "common/table/table.hpp"
#include "sinew/algorithms/dissimilarities.hpp"

namespace app {

struct objects {
  std::string title;
  row_batch rows;  ///< On rank 0, the lines and labels of all, without values.
  sinew::dissimilarities views;
  std::vector<std::string> view_names;

  /// For the picture, with their number and a sentence on what they are.
  row_coordinates coordinates;
  std::size_t width = 0;
  std::string coordinates_text;
};

/// `views` is the text of --views, or empty for a view of each feature.
objects objects_of_table(const table_share& data, const std::string& views, summary& results);

objects objects_of_matrices(std::span<const std::filesystem::path> paths,
                            const table_options& options, const sinew::communicator& ranks,
                            summary& results);

}  // namespace app
