#include "ubisom/wire/address.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <cstdlib>

#include "common/arguments.hpp"
#include "common/input_error.hpp"
#include "common/input_file.hpp"

namespace app {
namespace {

constexpr std::size_t shortest_token = 16, longest_token = 256;

// Those of base64 and of its form for URLs, which a header and an address both carry as they are.
bool fits_token(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0 ||
         std::string_view("-._~+/=").find(c) != std::string_view::npos;
}

std::string checked_token(std::string token, const std::string& source) {
  if (token.starts_with("\uFEFF")) token.erase(0, 3);
  token.erase(token.find_last_not_of(" \t\r\n") + 1);
  if (token.size() < shortest_token || token.size() > longest_token ||
      !std::ranges::all_of(token, fits_token)) {
    throw input_error(fmt::format(
        "{} must hold a token of {} to {} letters, digits and -._~+/=. `openssl rand -hex 16` "
        "makes one.",
        source, shortest_token, longest_token));
  }
  return token;
}

}  // namespace

std::string server_address::token() const {
  if (!token_file.empty()) {
    return checked_token(input_file(token_file).read_up_to(2 * longest_token), token_file);
  }
  const char* variable = std::getenv("UBISOM_TOKEN");
  return variable == nullptr || *variable == '\0' ? "" : checked_token(variable, "UBISOM_TOKEN");
}

void add_address_options(command& to, server_address& address, const std::string& host_help) {
  to.option({"--host", "ADDRESS", fmt::format("{} (default {})", host_help, address.host)},
            [&](const std::string& text) { address.host = text; });
  to.option({"--port", "P", fmt::format("The port of the protocol (default {})", address.port)},
            [&](const std::string& text) { address.port = parse_port(text); });
  to.path({"--token-file", "FILE", "Holds the secret that clients need (default $UBISOM_TOKEN)"},
          address.token_file);
}

std::uint16_t parse_port(const std::string& text) {
  return static_cast<std::uint16_t>(parse_integer(text, 0, 0xFFFF));
}

std::string host_and_port(const std::string& host, int port) {
  const bool bracketed = host.find(':') != std::string::npos;
  return fmt::format("{}:{}", bracketed ? "[" + host + "]" : host, port);
}

}  // namespace app
