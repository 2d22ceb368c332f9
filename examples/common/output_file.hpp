// Files that are written whole or not at all.
#pragma once

#include <cstdio>
#include <filesystem>
#include <memory>
#include <string_view>

namespace app {

/// Writes beside `path` under another name, and takes its place on `commit`. Until then, and after
/// a crash or a power cut, whatever was at `path` is untouched. Failures are `std::system_error`s.
class output_file {
 public:
  explicit output_file(std::filesystem::path path);
  ~output_file();
  output_file(const output_file&) = delete;
  output_file& operator=(const output_file&) = delete;

  void write(std::string_view bytes);

  /// Call once, last.
  void commit();

 private:
  void check(bool succeeded) const;

  std::filesystem::path path_;
  std::filesystem::path draft_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
};

void write_file(const std::filesystem::path& path, std::string_view bytes);

/// Creates `folder` if need be. Throws `input_error` if files cannot be written there.
void prepare_folder(const std::filesystem::path& folder);

}  // namespace app
