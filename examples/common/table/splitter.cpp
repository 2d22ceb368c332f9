#include "common/table/splitter.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <memory>
#include <utility>

#include "common/table/limits.hpp"
#include "common/text.hpp"

namespace app {
namespace {

// A null cell tells the gap between two spaces from a quoted empty cell.
constexpr unsigned char lenient = CSV_EMPTY_IS_NULL | CSV_REPALL_NL;
constexpr unsigned char strict = lenient | CSV_STRICT;

// libcsv grows its buffer by a fixed step, and its default makes a long cell slow.
constexpr std::size_t buffer_step = 1 << 16;

}  // namespace

splitter::splitter(char separator) : separator_(separator) {
  csv_init(&parser_, lenient);
  csv_set_delim(&parser_, static_cast<unsigned char>(separator));
  csv_set_blk_size(&parser_, buffer_step);
}

splitter::~splitter() { csv_free(&parser_); }

std::vector<std::string> splitter::split(std::string text) {
  feed(text);
  csv_fini(&parser_, on_cell, nullptr, this);
  return std::exchange(cells_, {});
}

bool splitter::next(line_reader& lines, record& result) {
  while (lines.next(line_)) {
    result.line = line_.number;
    cells_.clear();

    // Within a line a stray quote is text, as in 5" disk. A cell that spans lines must be quoted
    // properly, or one forgotten quote would swallow rows unnoticed.
    csv_set_opts(&parser_, lenient);
    feed(line_.text);
    csv_set_opts(&parser_, strict);
    for (std::size_t bytes = 0; !row_ended_; bytes += line_.text.size()) {
      if (bytes > max_row_bytes || !lines.next(line_) || !feed(line_.text)) {
        lines.fail(result.line, "a quote opens here and is not closed at the end of its cell.");
      }
    }

    if (cells_.size() > max_columns) {
      lines.fail(result.line, fmt::format("more than the limit of {} columns.", max_columns));
    }
    result.cells.swap(cells_);
    if (result.width() != 0) return true;
  }
  return false;
}

bool splitter::feed(std::string& text) {
  if (separator_ == ' ') std::replace(text.begin(), text.end(), '\t', ' ');
  text += '\n';
  row_ended_ = false;
  return csv_parse(&parser_, text.data(), text.size(), on_cell, on_row_end, this) == text.size();
}

void splitter::on_cell(void* text, std::size_t size, void* self) {
  auto& owner = *static_cast<splitter*>(self);
  if (owner.cells_.size() > max_columns) return;
  if (text != nullptr) {
    owner.cells_.emplace_back(trim({static_cast<const char*>(text), size}));
  } else if (owner.separator_ != ' ') {
    owner.cells_.emplace_back();
  }
}

void splitter::on_row_end(int /*terminator*/, void* self) {
  static_cast<splitter*>(self)->row_ended_ = true;
}

record_stream split_rows(line_reader& lines, char separator) {
  return [&lines, cells = std::make_shared<splitter>(separator)](record& row) {
    return cells->next(lines, row);
  };
}

}  // namespace app
