// Bytes from a file, a pipe or standard input.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>

namespace app {

/// Whether `path` is "-", the name of standard input.
bool is_standard_input(const std::filesystem::path& path);

/// What a title calls `path`: its last part, or "standard input".
std::string short_name(const std::filesystem::path& path);

/// An open input. Failures are `input_error`s that name it.
class input_file {
 public:
  explicit input_file(const std::filesystem::path& path);
  ~input_file();
  input_file(const input_file&) = delete;
  input_file& operator=(const input_file&) = delete;

  /// What messages call this input.
  const std::string& name() const { return name_; }

  /// Waits for some bytes and returns their count: 0 at the end, or once `cut_short()`.
  std::size_t read(std::span<char> buffer);

  /// Whether `read` would return at once, now or after waiting this long.
  bool is_ready(std::chrono::milliseconds patience) const;

  /// Whether this input could have kept the program waiting, and Ctrl-C has ended it.
  bool cut_short() const;

  /// The next `limit` bytes, or fewer if the input ends first.
  std::string read_up_to(std::size_t limit);

  /// Whether these are the next bytes, which are left to be read.
  bool starts_with(std::string_view bytes);

  /// Goes to `offset` bytes from where reading began. False if a pipe is not there already.
  bool seek(std::int64_t offset);

  bool is_regular() const { return !can_wait_; }

 private:
  [[noreturn]] void fail() const;

  std::string name_;
  int descriptor_;
  bool can_wait_ = false;
  std::string peeked_;
  std::int64_t position_ = 0;  // Of the descriptor, which is past `peeked_`.
};

}  // namespace app
