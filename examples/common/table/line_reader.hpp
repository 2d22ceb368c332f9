// A text file as numbered lines of UTF-8.
#pragma once

#include <iconv.h>

#include <chrono>
#include <cstdint>
#include <deque>
#include <memory>
#include <string>
#include <string_view>

#include "common/input_file.hpp"

namespace app {

struct line {
  std::int64_t number = 0;  ///< From 1, as an editor counts.
  std::string text;         ///< Without its line end or a byte-order mark.
};

/// Accepts LF, CRLF and CR, mixed too. Text that is not in `encoding` is an `input_error`.
class line_reader {
 public:
  line_reader(std::unique_ptr<input_file> file, std::string encoding, bool live = false);
  ~line_reader();
  line_reader(const line_reader&) = delete;
  line_reader& operator=(const line_reader&) = delete;

  const std::string& name() const { return file_->name(); }
  bool cut_short() const { return file_->cut_short(); }

  /// False at the end.
  bool next(line& result);

  /// A sample of the lines that `next` is about to give.
  const std::deque<line>& peek();

  /// Whether this is a live pipe, and `next` would have to wait for it.
  bool stalls() const { return peeked_.empty() && input_stalls(); }

  /// Throws an `input_error` that names the file and the line.
  [[noreturn]] void fail(std::int64_t line_number, std::string_view message) const;

 private:
  bool read_line(line& result);
  bool input_stalls() const;
  bool decode_more();
  [[noreturn]] void fail_to_decode(std::string_view found) const;

  std::unique_ptr<input_file> file_;
  std::string encoding_;
  iconv_t converter_;
  bool live_;
  std::chrono::steady_clock::time_point opened_ = std::chrono::steady_clock::now();
  std::string undecoded_;  // The start of a character that a read cut in two, or a bad one.
  bool undecodable_ = false;
  bool ended_ = false;
  std::string text_;
  std::size_t position_ = 0;  // In text_.
  bool after_carriage_return_ = false;
  std::int64_t lines_read_ = 0;
  std::deque<line> peeked_;
};

}  // namespace app
