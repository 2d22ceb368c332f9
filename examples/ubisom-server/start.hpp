// The map that the server starts with.
#pragma once

#include "common/maps/ubisom_model.hpp"
#include "common/summary.hpp"
#include "ubisom-server/recent_past.hpp"
#include "ubisom-server/settings.hpp"

namespace app {

/// All that a checkpoint holds.
struct served_state {
  ubisom_model model;
  recent_past past;

  [[nodiscard]] model_file as_file() const;
};

/// What `checkpoint` holds, or if there is no such file a new map. Throws `input_error` if it is
/// damaged, or `given` contradicts it.
served_state starting_state(const map_settings& given, const std::filesystem::path& checkpoint,
                            summary& results);

}  // namespace app
