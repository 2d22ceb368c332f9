// The table reader for all the text formats: it turns their cells into numbers.
#pragma once

#include "common/input_file.hpp"
#include "common/table/table.hpp"

namespace app {

std::unique_ptr<table_reader> open_text_table(std::unique_ptr<input_file> file,
                                              const table_options& options);

}  // namespace app
