// A CSV file with a row of results for each row of a table.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "common/csv_writer.hpp"
#include "common/table/table.hpp"

namespace app {

/// The results of a row, which `add_results` writes under `header`, come after its label, if there
/// are labels. `with_lines` puts its line first, which matches the files once rows have been
/// skipped.
inline void write_row_results(const std::filesystem::path& path, const row_batch& rows,
                              bool with_lines, std::vector<std::string> header,
                              const std::function<void(csv_writer&, std::size_t)>& add_results) {
  if (!rows.labels.empty()) header.insert(header.begin(), "label");
  if (with_lines) header.insert(header.begin(), "line");
  csv_writer file(path, header);
  for (std::size_t i = 0; i < rows.lines.size(); ++i) {
    if (with_lines) file.add(rows.lines[i]);
    if (!rows.labels.empty()) file.add(rows.labels[i]);
    add_results(file, i);
    file.end_row();
  }
  file.commit();
}

}  // namespace app
