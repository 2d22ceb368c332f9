// Files that are written whole or not at all.
#pragma once

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <string_view>
#include <system_error>

namespace sinew::detail {

/// Writes beside `path` under another name, and takes its place on `commit`. Until then, and after
/// a crash or a power cut, whatever was at `path` is untouched. Failures are `std::system_error`s.
class output_file {
 public:
  explicit output_file(std::filesystem::path path)
      : path_(std::move(path)),
        draft_(draft_of(path_)),
        file_(std::fopen(draft_.c_str(), "wbe"), std::fclose) {
    check(file_ != nullptr);
  }
  ~output_file() { ::unlink(draft_.c_str()); }
  output_file(const output_file&) = delete;
  output_file& operator=(const output_file&) = delete;

  void write(std::string_view bytes) {
    check(std::fwrite(bytes.data(), 1, bytes.size(), file_.get()) == bytes.size());
  }

  /// Call once, last.
  void commit() {
    check(std::fflush(file_.get()) == 0 && ::fsync(fileno(file_.get())) == 0);
    check(std::fclose(file_.release()) == 0);
    check(std::rename(draft_.c_str(), path_.c_str()) == 0);
    sync_folder(path_.parent_path());
  }

 private:
  /// Distinct for each writer, so that two of them never mix their bytes.
  static std::filesystem::path draft_of(const std::filesystem::path& path) {
    static std::atomic<unsigned> drafts{0};
    return path.parent_path() /
           fmt::format(".{}.{}-{}.draft", path.filename().string(), ::getpid(), drafts++);
  }

  /// Makes a rename durable. Some file systems cannot, and the file is whole either way.
  static void sync_folder(const std::filesystem::path& folder) {
    const int descriptor = ::open(folder.empty() ? "." : folder.c_str(), O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) return;
    ::fsync(descriptor);
    ::close(descriptor);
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
