// CSV that reads back exactly, and that a spreadsheet will not run.
#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>

#include "common/output_file.hpp"

namespace app {

/// One header row, commas and LF. The file appears on `commit`.
class csv_writer {
 public:
  csv_writer(const std::filesystem::path& path, std::span<const std::string> header);

  /// Numbers get the fewest digits that read back as the same value of their type.
  void add(std::int64_t number);
  void add(float number);
  void add(double number);

  /// Text that a spreadsheet would take for a formula gets an apostrophe in front.
  void add(std::string_view text);

  void end_row();

  template <class... Cells>
  void add_row(const Cells&... cells) {
    (add(cells), ...);
    end_row();
  }

  void commit() { file_.commit(); }

 private:
  void append(std::string_view cell);

  output_file file_;
  std::string row_;  // Each cell so far, followed by a comma.
};

/// Writes `values`, row by row, under `header`.
template <class Values>
void write_csv(const std::filesystem::path& path, std::span<const std::string> header,
               const Values& values) {
  csv_writer writer(path, header);
  for (std::size_t i = 0; i < values.size(); ++i) {
    writer.add(values[i]);
    if ((i + 1) % header.size() == 0) writer.end_row();
  }
  writer.commit();
}

}  // namespace app
