// The text formats. Each is known by its content, so that it may come through a pipe.
// `lines` must outlive the source that is opened on it.
#pragma once

#include "common/table/line_reader.hpp"
#include "common/table/record.hpp"
#include "common/table/table.hpp"

namespace app {

/// Weka's attribute-relation format, dense or sparse.
bool is_arff(line_reader& lines);
record_source open_arff(line_reader& lines);

/// The format of the Databionic ESOM tools.
bool is_lrn(line_reader& lines);
record_source open_lrn(line_reader& lines);

/// CSV and its kin.
record_source open_delimited(line_reader& lines, const table_options& options);

}  // namespace app
