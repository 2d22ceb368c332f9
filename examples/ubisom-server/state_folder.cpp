#include "ubisom-server/state_folder.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "common/input_error.hpp"
#include "common/output_file.hpp"
#include "ubisom-server/limits.hpp"

namespace app {

state_folder::state_folder(std::filesystem::path path) : path_(std::move(path)) {
  prepare_folder(path_, "--state");
  lock_ = ::open(path_.c_str(), O_RDONLY | O_CLOEXEC);
  if (::flock(lock_, LOCK_EX | LOCK_NB) != 0) {
    const int cause = errno;
    ::close(lock_);
    throw input_error(fmt::format("--state: cannot lock {}: {}.", path_.string(),
                                  cause == EWOULDBLOCK ? "another server is using it"
                                                       : std::generic_category().message(cause)));
  }
  for (const auto& entry : std::filesystem::directory_iterator(path_)) {
    const std::string name = entry.path().filename();
    if (name.starts_with(".model.") && name.ends_with(".draft")) remove(entry.path());
  }
}

state_folder::~state_folder() { ::close(lock_); }

void state_folder::back_up(const model_file& file) const {
  // Only as far as the first gap, so that attempts on a full disk cannot push them all out.
  int gap = 1;
  while (gap < kept_backups && exists(backup(gap))) ++gap;
  for (; gap > 1; --gap) rename(backup(gap - 1), backup(gap));
  file.save(backup(1));
}

std::filesystem::path state_folder::backup(int age) const {
  return path_ / fmt::format("model.backup-{}", age);
}

}  // namespace app
