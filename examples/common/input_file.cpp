#include "common/input_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>

#include "common/input_error.hpp"
#include "common/interrupt.hpp"

namespace app {
namespace {

// A signal may reach another thread and leave this one waiting, so it wakes to look.
constexpr std::chrono::milliseconds interrupt_check{100};

constexpr std::size_t growth_bytes = 1 << 20;

}  // namespace

bool is_standard_input(const std::filesystem::path& path) { return path == "-"; }

std::string short_name(const std::filesystem::path& path) {
  return is_standard_input(path) ? "standard input" : path.filename().string();
}

input_file::input_file(const std::filesystem::path& path)
    : name_(is_standard_input(path) ? short_name(path) : path.string()),
      descriptor_(is_standard_input(path) ? ::fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                          : ::open(path.c_str(), O_RDONLY | O_CLOEXEC)) {
  struct stat status {};
  if (descriptor_ < 0 || ::fstat(descriptor_, &status) != 0) fail();
  can_wait_ = !S_ISREG(status.st_mode);
}

input_file::~input_file() { ::close(descriptor_); }

std::size_t input_file::read(std::span<char> buffer) {
  if (!peeked_.empty()) {
    const std::size_t count = peeked_.copy(buffer.data(), buffer.size());
    peeked_.erase(0, count);
    return count;
  }
  while (!cut_short()) {
    if (!is_ready(interrupt_check)) continue;
    const ssize_t count = ::read(descriptor_, buffer.data(), buffer.size());
    position_ += std::max<ssize_t>(count, 0);
    if (count >= 0) return static_cast<std::size_t>(count);
    if (errno != EINTR && errno != EAGAIN) fail();
  }
  return 0;
}

bool input_file::is_ready(std::chrono::milliseconds patience) const {
  pollfd request{.fd = descriptor_, .events = POLLIN, .revents = 0};
  return !peeked_.empty() || ::poll(&request, 1, static_cast<int>(patience.count())) > 0;
}

bool input_file::cut_short() const { return can_wait_ && interrupted(); }

std::string input_file::read_up_to(std::size_t limit) {
  std::string bytes;
  for (std::size_t count = 1; count != 0 && bytes.size() < limit;) {
    const std::size_t filled = bytes.size();
    bytes.resize(filled + std::min(growth_bytes, limit - filled));
    count = read(std::span(bytes).subspan(filled));
    bytes.resize(filled + count);
  }
  return bytes;
}

bool input_file::starts_with(std::string_view bytes) {
  const std::string next = read_up_to(bytes.size());
  peeked_.insert(0, next);
  return next == bytes;
}

bool input_file::seek(std::int64_t offset) {
  if (offset == position_ - std::ssize(peeked_)) return true;
  if (::lseek(descriptor_, offset - position_, SEEK_CUR) < 0) return false;
  position_ = offset;
  peeked_.clear();
  return true;
}

void input_file::fail() const {
  throw input_error(
      fmt::format("cannot read {}: {}.", name_, std::generic_category().message(errno)));
}

}  // namespace app
