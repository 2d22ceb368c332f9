// Lines into cells, by libcsv.
#pragma once

#include <csv.h>

#include <string>
#include <vector>

#include "common/table/line_reader.hpp"
#include "common/table/record.hpp"

namespace app {

/// Splits at one separator, outside double quotes. A space stands for any run of spaces and tabs.
class splitter {
 public:
  explicit splitter(char separator);
  ~splitter();
  splitter(const splitter&) = delete;
  splitter& operator=(const splitter&) = delete;

  /// The cells of one line on its own, even if it leaves a quote open.
  std::vector<std::string> split(std::string text);

  /// The next row that is not empty, which spans lines where a quoted cell does. False at the end.
  bool next(line_reader& lines, record& result);

 private:
  bool feed(std::string& text);
  static void on_cell(void* text, std::size_t size, void* self);
  static void on_row_end(int terminator, void* self);

  csv_parser parser_{};
  char separator_;
  line line_;
  std::vector<std::string> cells_;
  bool row_ended_ = false;
};

/// The rows of `lines`, which must outlive the result.
record_stream split_rows(line_reader& lines, char separator);

}  // namespace app
