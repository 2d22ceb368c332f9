// What the command line says.
#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "common/maps/settings.hpp"
#include "common/table/table.hpp"
#include "ubisom/wire/address.hpp"

namespace app {

/// What is unset takes its value in the checkpoint, or else its default.
struct map_settings : scaling_arguments {
  std::optional<std::int64_t> features, rows, cols, window;
  std::optional<std::uint64_t> seed;
  table_options table;  ///< For `range_from`.

  std::filesystem::path state;  ///< Empty to keep none.
  std::chrono::seconds checkpoint_interval{60};
};

struct network_settings {
  server_address address;
  std::uint16_t http_port = 8757;
  std::string token;                     ///< Empty if none is needed.
  std::vector<std::string> known_hosts;  ///< Names by which a browser may reach the server.
  std::size_t most_connections = 256;
  std::chrono::seconds idle_time{600};
};

}  // namespace app
