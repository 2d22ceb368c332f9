#include "common/table/npy_table.hpp"

#include <fmt/core.h>

#include <cmath>

#include "common/input_error.hpp"
#include "common/table/column_names.hpp"
#include "common/table/columns.hpp"
#include "common/table/limits.hpp"
#include "common/table/row_reader.hpp"
#include "common/text.hpp"
#include "sinew/communicator.hpp"
#include "sinew/npy.hpp"

namespace app {
namespace {

// A header's word is never taken for more memory than this: 8 MB.
constexpr std::int64_t block_values = 1 << 20;

// The library's refusals of a file are the user's to put right.
template <class Action>
auto blaming_input(Action action) {
  try {
    return action();
  } catch (const sinew::error& cause) {
    throw input_error(cause.what());
  }
}

sinew::npy_reader open_array(input_file& file) {
  const auto fetch = [&file](std::int64_t offset, std::span<char> buffer) {
    return file.seek(offset) &&
           file.read_up_to(buffer.size()).copy(buffer.data(), buffer.size()) == buffer.size();
  };
  return blaming_input([&] { return sinew::npy_reader(file.name(), fetch); });
}

class npy_table final : public row_reader {
 public:
  npy_table(std::unique_ptr<input_file> file, const table_options& options, int part, int parts)
      : row_reader(options, parts > 1), file_(std::move(file)), array_(open_array(*file_)) {
    const std::string& name = file_->name();
    const std::vector<std::int64_t>& shape = array_.shape();
    if (shape.empty() || shape.size() > 2) {
      throw input_error(fmt::format("{} has {} axes, and a table has 1 or 2.", name, shape.size()));
    }
    width_ = shape.size() == 1 ? 1 : shape[1];
    if (array_.rows() == 0) throw input_error(name + " has no rows of data.");
    if (std::cmp_greater(width_, max_columns)) {
      throw input_error(fmt::format("{} has {}, past the limit of {}.", name,
                                    counted(width_, "column"), with_commas(max_columns)));
    }
    if (array_.fortran_order() && !file_->is_regular()) {
      throw input_error(name + " is in Fortran's order, whose rows cannot be read from a pipe.");
    }
    const std::vector<column_profile> columns(static_cast<std::size_t>(width_),
                                              {.name = "", .kind = column_kind::numbers});
    schema_ = choose_columns(name, columns, options).schema;
    schema_.format = "NumPy .npy";
    const sinew::row_range wanted = sinew::even_part(array_.rows(), part, parts);
    rows_read_ = wanted.begin;
    end_ = wanted.end;
  }

  const table_schema& schema() const override { return schema_; }

 private:
  bool append_next(row_batch& batch) override {
    if (rows_read_ == end_ || (unread_.empty() && !read_block())) return false;
    const std::span<const double> row = unread_.first(static_cast<std::size_t>(width_));
    unread_ = unread_.subspan(row.size());
    ++rows_read_;

    for (const column& feature : schema_.features) {
      if (skipped_for(feature, row)) return true;
    }
    if (schema_.label && skipped_for(*schema_.label, row)) return true;
    for (const column& feature : schema_.features) batch.values.push_back(row[feature.number]);
    if (schema_.label) batch.labels.push_back(fmt::format("{}", row[schema_.label->number] + 0.0));
    batch.lines.push_back(rows_read_);
    return true;
  }

  // False if Ctrl-C has ended a pipe.
  bool read_block() {
    const std::int64_t count = std::min(block_values / width_, end_ - rows_read_);
    block_.resize(static_cast<std::size_t>(count * width_));
    try {
      blaming_input([&] { array_.copy_rows(rows_read_, rows_read_ + count, std::span(block_)); });
    } catch (const input_error&) {
      if (file_->cut_short()) return false;
      throw;
    }
    unread_ = block_;
    return true;
  }

  bool skipped_for(const column& where, std::span<const double> row) {
    const double value = row[where.number];
    if (std::abs(value) <= max_magnitude) return false;
    skip(fmt::format("{}, row {}, {}: {} is {}.", schema_.source, rows_read_, shown(where), value,
                     std::isnan(value)   ? "a missing value"
                     : std::isinf(value) ? "infinite"
                                         : fmt::format("past the limit of {}", max_magnitude)));
    return true;
  }

  std::unique_ptr<input_file> file_;
  sinew::npy_reader array_;
  std::int64_t width_ = 0;
  table_schema schema_;
  std::vector<double> block_;
  std::span<const double> unread_;
  std::int64_t rows_read_ = 0, end_ = 0;
};

}  // namespace

bool is_npy(input_file& file) { return file.starts_with(sinew::detail::npy_magic); }

std::unique_ptr<table_reader> open_npy_table(std::unique_ptr<input_file> file,
                                             const table_options& options, int part, int parts) {
  return std::make_unique<npy_table>(std::move(file), options, part, parts);
}

}  // namespace app
