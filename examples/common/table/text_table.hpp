// The table reader for all the text formats: it turns their cells into numbers.
#pragma once

#include "common/table/table.hpp"

namespace app {

std::unique_ptr<table_reader> open_text_table(const std::filesystem::path& path,
                                              const table_options& options);

}  // namespace app
