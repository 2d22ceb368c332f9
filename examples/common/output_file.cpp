#include "common/output_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <system_error>

#include "common/input_error.hpp"

namespace app {
namespace {

// Distinct for each writer, so that two of them never mix their bytes.
std::filesystem::path draft_of(const std::filesystem::path& path) {
  static std::atomic<unsigned> drafts{0};
  return path.parent_path() /
         fmt::format(".{}.{}-{}.draft", path.filename().string(), ::getpid(), drafts++);
}

// Makes a rename durable. Some file systems cannot, and the file is whole either way.
void sync_folder(const std::filesystem::path& folder) {
  const int descriptor = ::open(folder.empty() ? "." : folder.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return;
  ::fsync(descriptor);
  ::close(descriptor);
}

}  // namespace

output_file::output_file(std::filesystem::path path)
    : path_(std::move(path)),
      draft_(draft_of(path_)),
      file_(std::fopen(draft_.c_str(), "wbe"), std::fclose) {
  check(file_ != nullptr);
}

output_file::~output_file() { ::unlink(draft_.c_str()); }

void output_file::write(std::string_view bytes) {
  check(std::fwrite(bytes.data(), 1, bytes.size(), file_.get()) == bytes.size());
}

void output_file::commit() {
  check(std::fflush(file_.get()) == 0 && ::fsync(fileno(file_.get())) == 0);
  check(std::fclose(file_.release()) == 0);
  check(std::rename(draft_.c_str(), path_.c_str()) == 0);
  sync_folder(path_.parent_path());
}

void output_file::check(bool succeeded) const {
  if (succeeded) return;
  const int cause = errno;
  throw std::system_error(cause, std::generic_category(), "cannot write " + path_.string());
}

void write_file(const std::filesystem::path& path, std::string_view bytes) {
  output_file file(path);
  file.write(bytes);
  file.commit();
}

void prepare_folder(const std::filesystem::path& folder) {
  std::error_code cause;
  std::filesystem::create_directories(folder, cause);
  if (!cause && ::access(folder.c_str(), W_OK) != 0) cause.assign(errno, std::generic_category());
  if (cause) {
    throw input_error(
        fmt::format("--out: cannot use the folder {}: {}.", folder.string(), cause.message()));
  }
}

}  // namespace app
