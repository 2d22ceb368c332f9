// Who may come in.
#pragma once

#include <string>
#include <string_view>

#include "ubisom-server/settings.hpp"

namespace app {

/// Throws `input_error` unless the host is an IP address, and is loopback or has a token.
void check_exposure(const network_settings& network);

/// Whether `shown` is the token, or none is needed. The time taken tells nothing of the token.
bool admits(const network_settings& network, std::string_view shown);

/// Whether a request's Host header is one that another site cannot have pointed at this server.
bool is_own_host(const network_settings& network, const std::string& header);

}  // namespace app
