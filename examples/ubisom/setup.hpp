// The model that `ubisom train` starts from.
#pragma once

#include <optional>

#include "common/maps/ubisom_model.hpp"
#include "ubisom/commands.hpp"

namespace app {

/// Throws `input_error` for arguments that cannot work together, before anything is read.
void check_arguments(const train_arguments& given);

/// A new model for data with this schema. `statistics` are the data's, unless they are a stream.
ubisom_model new_model(const train_arguments& given, std::uint64_t seed, const table_schema& schema,
                       const std::optional<column_statistics>& statistics, summary& results);

/// A resumed model keeps its settings. Throws `input_error` if `given` contradicts them.
void check_resumable(const ubisom_model& model, const train_arguments& given,
                     const table_schema& schema, summary& results);

}  // namespace app
