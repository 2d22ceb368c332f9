#include "common/table/row_reader.hpp"

#include <fmt/core.h>

#include "common/input_error.hpp"
#include "common/text.hpp"

namespace app {

row_batch row_reader::read(std::int64_t limit) {
  if (fault_) std::rethrow_exception(fault_);
  row_batch batch;
  try {
    while (batch.rows() < limit && append_next(batch)) {
      if (batch.rows() != 0 && stalls()) break;
    }
  } catch (const input_error&) {
    if (batch.rows() == 0) throw;
    fault_ = std::current_exception();
  }
  needs_row_ = needs_row_ && batch.rows() == 0 && limit > 0;
  if (needs_row_) {
    throw input_error(fmt::format("no complete row is left after skipping {}. The first: {}",
                                  counted(skipped_, "row"), first_gap_));
  }
  return batch;
}

void row_reader::skip(const std::string& gap) {
  if (incomplete_ == incomplete_rows::refuse) throw input_error(gap);
  if (incomplete_ == incomplete_rows::suggest_skipping) {
    throw input_error(gap + " --skip-incomplete drops such rows.");
  }
  if (skipped_++ == 0) first_gap_ = gap;
}

}  // namespace app
