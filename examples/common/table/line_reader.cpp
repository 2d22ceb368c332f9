#include "common/table/line_reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <utility>

#include "common/input_error.hpp"
#include "common/table/limits.hpp"
#include "common/text.hpp"

namespace app {
namespace {

constexpr std::size_t block_bytes = 1 << 16;
constexpr std::size_t max_character_bytes = 4;
constexpr std::string_view byte_order_mark = "\uFEFF";

}  // namespace

line_reader::line_reader(std::unique_ptr<input_file> file, std::string encoding, bool live)
    : file_(std::move(file)),
      encoding_(std::move(encoding)),
      converter_(iconv_open("UTF-8", encoding_.c_str())),
      live_(live) {
  if (reinterpret_cast<std::intptr_t>(converter_) == -1) {
    throw input_error(fmt::format("--encoding: {} is not an encoding. `iconv -l` lists them.",
                                  in_quotes(encoding_)));
  }
}

line_reader::~line_reader() { iconv_close(converter_); }

bool line_reader::next(line& result) {
  if (peeked_.empty()) return read_line(result);
  result = std::move(peeked_.front());
  peeked_.pop_front();
  return true;
}

const std::deque<line>& line_reader::peek() {
  if (!peeked_.empty()) return peeked_;
  std::size_t bytes = 0;
  for (line ahead; peeked_.size() < sample_rows && bytes < sample_bytes && read_line(ahead);) {
    bytes += ahead.text.size();
    peeked_.push_back(ahead);
    if (peeked_.size() >= least_live_sample_rows && input_stalls()) break;
  }
  return peeked_;
}

void line_reader::fail(std::int64_t line_number, std::string_view message) const {
  throw input_error(fmt::format("{}, line {}: {}", name(), line_number, message));
}

bool line_reader::read_line(line& result) {
  result.text.clear();
  bool whole = false;
  while (!whole && (position_ < text_.size() || decode_more())) {
    if (std::exchange(after_carriage_return_, false) && text_[position_] == '\n') ++position_;
    const std::string_view rest = std::string_view(text_).substr(position_);
    const auto* end =
        std::find_if(rest.begin(), rest.end(), [](char c) { return c == '\n' || c == '\r'; });
    result.text.append(rest.begin(), end);
    whole = end != rest.end();
    after_carriage_return_ = whole && *end == '\r';
    position_ += static_cast<std::size_t>(end - rest.begin()) + (whole ? 1 : 0);

    if (result.text.find('\0') != std::string::npos) fail_to_decode("a NUL byte");
    if (result.text.size() > max_row_bytes) {
      fail(lines_read_ + 1, fmt::format("longer than the limit of {} MiB.", max_row_bytes >> 20));
    }
  }
  // Ctrl-C also stops the writer of a pipe, perhaps in the middle of a number.
  if (!whole && (result.text.empty() || cut_short())) return false;
  if (result.text.starts_with(byte_order_mark)) result.text.erase(0, byte_order_mark.size());
  result.number = ++lines_read_;
  return true;
}

bool line_reader::input_stalls() const {
  using namespace std::chrono;
  const std::size_t start = position_ + (after_carriage_return_ ? 1 : 0);
  if (!live_ || text_.find_first_of("\n\r", start) != std::string::npos) return false;
  const auto left = ceil<milliseconds>(opened_ + live_sample_time - steady_clock::now());
  return !file_->is_ready(std::max(left, 0ms));
}

// Replaces text_ with the next piece of the file. A bad byte is reported only when the text before
// it is used up, so that the message has the right line.
bool line_reader::decode_more() {
  text_.clear();
  position_ = 0;
  while (text_.empty()) {
    if (undecodable_) fail_to_decode("an invalid byte");
    if (ended_) return false;

    const std::size_t kept = undecoded_.size();
    undecoded_.resize(kept + block_bytes);
    undecoded_.resize(kept + file_->read(std::span(undecoded_).subspan(kept)));
    ended_ = undecoded_.size() == kept;

    text_.resize(undecoded_.size() * max_character_bytes);
    char* from = undecoded_.data();
    char* to = text_.data();
    std::size_t from_left = undecoded_.size();
    std::size_t to_left = text_.size();
    iconv(converter_, &from, &from_left, &to, &to_left);
    undecodable_ = from_left != 0 && (errno == EILSEQ || (ended_ && !cut_short()));
    text_.resize(text_.size() - to_left);
    undecoded_.erase(0, undecoded_.size() - from_left);
  }
  return true;
}

void line_reader::fail_to_decode(std::string_view found) const {
  fail(lines_read_ + 1,
       fmt::format(
           "{}, so this is not {} text. Name its encoding with --encoding, such as windows-1252 "
           "or utf-16. Save a workbook as CSV first, and unpack an archive.",
           found, encoding_));
}

}  // namespace app
