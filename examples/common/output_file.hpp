// Files that are written whole or not at all.
#pragma once

#include <filesystem>
#include <string_view>

#include "sinew/base/output_file.hpp"

namespace app {

using sinew::detail::output_file;

void write_file(const std::filesystem::path& path, std::string_view bytes);

/// Creates `folder` if need be. Throws an `input_error` about `flag` if files cannot be written
/// there.
void prepare_folder(const std::filesystem::path& folder, std::string_view flag = "--out");

}  // namespace app
