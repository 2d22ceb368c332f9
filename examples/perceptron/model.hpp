// A trained perceptron with what it takes to feed it a user's data, and its file.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "common/scaling.hpp"
#include "sinew/sinew.hpp"

namespace app {

struct perceptron_model {
  sinew::matrix<float> weights;  ///< A class a row, with its bias last.
  scaling scale;
  std::vector<std::string> feature_names;  ///< Empty strings for a table that had no header.
  std::vector<std::string> classes;
  bool converged = false;

  /// Throws `input_error`.
  static perceptron_model load(const std::filesystem::path& path);
  void save(const std::filesystem::path& path) const;

  /// The class of each row. Takes rows in the data's units.
  std::vector<std::string> predict(const row_batch& rows, const table_schema& schema) const;
};

}  // namespace app
