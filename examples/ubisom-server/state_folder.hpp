// The folder after --state.
#pragma once

#include <filesystem>

#include "common/model_file.hpp"

namespace app {

/// One server at a time holds a folder.
class state_folder {
 public:
  /// Creates it if need be, and clears away what a crash left half written. Throws `input_error`.
  explicit state_folder(std::filesystem::path path);
  ~state_folder();
  state_folder(const state_folder&) = delete;
  state_folder& operator=(const state_folder&) = delete;

  std::filesystem::path checkpoint() const { return path_ / "model"; }

  bool has_backup() const { return exists(backup(1)); }

  /// Saves `file` as the first backup, and moves the others down.
  void back_up(const model_file& file) const;

 private:
  std::filesystem::path backup(int age) const;

  std::filesystem::path path_;
  int lock_ = -1;
};

}  // namespace app
