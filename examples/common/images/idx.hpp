// IDX, the format of MNIST, plain or gzipped.
#pragma once

#include <filesystem>

#include "common/images/image_set.hpp"

namespace app {

/// Throws `input_error` if `path` is neither a folder nor a file that can be read.
bool is_idx_file(const std::filesystem::path& path);

/// Holds the whole file in memory.
image_set open_idx(const std::filesystem::path& path, const image_options& options);

}  // namespace app
