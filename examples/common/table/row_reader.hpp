// What the readers of all formats share: batches, faults, and the skipping of incomplete rows.
#pragma once

#include <exception>
#include <string>

#include "common/table/table.hpp"

namespace app {

class row_reader : public table_reader {
 public:
  row_batch read(std::int64_t limit) final;
  std::int64_t skipped() const final { return skipped_; }

 protected:
  explicit row_reader(const table_options& options, bool may_be_empty = false)
      : incomplete_(options.incomplete), needs_row_(!may_be_empty) {}

  /// Appends the next row, or calls `skip` for it. False at the end.
  virtual bool append_next(row_batch& batch) = 0;

  /// Whether the table is live, and the next row would have to be waited for.
  virtual bool stalls() const { return false; }

  /// Counts a row that has this gap. Throws `input_error` unless such rows may be dropped.
  void skip(const std::string& gap);

 private:
  incomplete_rows incomplete_;
  bool needs_row_;
  std::int64_t skipped_ = 0;
  std::string first_gap_;
  std::exception_ptr fault_;
};

}  // namespace app
