#include "common/output_file.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "common/input_error.hpp"

namespace app {

void write_file(const std::filesystem::path& path, std::string_view bytes) {
  output_file file(path);
  file.write(bytes);
  file.commit();
}

void prepare_folder(const std::filesystem::path& folder, std::string_view flag) {
  std::error_code cause;
  std::filesystem::create_directories(folder, cause);
  if (!cause && ::access(folder.c_str(), W_OK) != 0) cause.assign(errno, std::generic_category());
  if (cause) {
    throw input_error(
        fmt::format("{}: cannot use the folder {}: {}.", flag, folder.string(), cause.message()));
  }
}

}  // namespace app
