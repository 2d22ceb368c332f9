// Where a server listens, and what lets a client in.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

#include "common/command.hpp"

namespace app {

struct server_address {
  std::string host = "127.0.0.1";
  std::uint16_t port = 5757;
  std::filesystem::path token_file;

  /// From `token_file`, else from UBISOM_TOKEN, else empty. Throws `input_error` for a bad one.
  std::string token() const;
};

/// --host, --port and --token-file.
void add_address_options(command& to, server_address& address, const std::string& host_help);

std::uint16_t parse_port(const std::string& text);

/// "127.0.0.1:80" or "[::1]:80".
std::string host_and_port(const std::string& host, int port);

}  // namespace app
