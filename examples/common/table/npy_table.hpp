// The table reader for NumPy's .npy files, on the library's parser.
#pragma once

#include "common/input_file.hpp"
#include "common/table/table.hpp"

namespace app {

bool is_npy(input_file& file);

std::unique_ptr<table_reader> open_npy_table(std::unique_ptr<input_file> file,
                                             const table_options& options);

}  // namespace app
