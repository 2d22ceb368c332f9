// The table reader for NumPy's .npy files, on the library's parser.
#pragma once

#include "common/input_file.hpp"
#include "common/table/table.hpp"

namespace app {

bool is_npy(input_file& file);

/// Reads only part `part` of the rows, among `parts` of about one size. That part may be empty.
std::unique_ptr<table_reader> open_npy_table(std::unique_ptr<input_file> file,
                                             const table_options& options, int part = 0,
                                             int parts = 1);

}  // namespace app
