// Files that are written whole or not at all.
#pragma once

#include <fmt/core.h>

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <random>
#include <string_view>
#include <system_error>

#if __has_include(<unistd.h>) && !defined(_WIN32)
#include <fcntl.h>
#include <unistd.h>
#define SINEW_HAS_FSYNC
#endif

namespace sinew::detail {

/// Waits until a file or a folder is on the disk, where the system offers that.
inline bool reaches_disk([[maybe_unused]] const std::filesystem::path& path) {
#ifdef SINEW_HAS_FSYNC
  const int descriptor = ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return false;
  const bool synced = ::fsync(descriptor) == 0;
  ::close(descriptor);
  return synced;
#else
  return true;
#endif
}

/// Writes beside `path` under another name, and takes its place on `commit`. Until then, and after
/// a crash or a power cut, whatever was at `path` is untouched. Failures are `std::system_error`s.
class output_file {
 public:
  explicit output_file(std::filesystem::path path)
      : path_(std::move(path)),
        draft_(draft_of(path_)),
        file_(std::fopen(draft_.string().c_str(), "wb"), std::fclose) {
    check(file_ != nullptr);
  }
  ~output_file() {
    file_.reset();
    std::error_code ignored;
    std::filesystem::remove(draft_, ignored);
  }
  output_file(const output_file&) = delete;
  output_file& operator=(const output_file&) = delete;

  void write(std::string_view bytes) {
    check(std::fwrite(bytes.data(), 1, bytes.size(), file_.get()) == bytes.size());
  }

  /// Call once, last.
  void commit() {
    check(std::fclose(file_.release()) == 0 && reaches_disk(draft_));
    std::error_code failure;
    std::filesystem::rename(draft_, path_, failure);
    if (failure) throw std::system_error(failure, "cannot write " + path_.string());
    // Some file systems cannot make a rename durable, and the file is whole either way.
    reaches_disk(path_.parent_path() / ".");
  }

 private:
  /// Distinct for each writer, so that two of them never mix their bytes.
  static std::filesystem::path draft_of(const std::filesystem::path& path) {
    return path.parent_path() /
           fmt::format(".{}.{:08x}.draft", path.filename().string(), std::random_device()());
  }

  void check(bool succeeded) const {
    if (succeeded) return;
    const int cause = errno;
    throw std::system_error(cause, std::generic_category(), "cannot write " + path_.string());
  }

  std::filesystem::path path_;
  std::filesystem::path draft_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
};

}  // namespace sinew::detail
