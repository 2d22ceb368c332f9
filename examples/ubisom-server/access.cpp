#include "ubisom-server/access.hpp"

#include <arpa/inet.h>
#include <fmt/core.h>
#include <strings.h>

#include <algorithm>

#include "common/input_error.hpp"
#include "common/text.hpp"

namespace app {
namespace {

enum class host_kind { name, loopback, other_address };

host_kind kind_of(const std::string& host) {
  in_addr four{};
  in6_addr six{};
  if (inet_pton(AF_INET, host.c_str(), &four) == 1)
    return ntohl(four.s_addr) >> 24U == IN_LOOPBACKNET ? host_kind::loopback
                                                       : host_kind::other_address;
  if (inet_pton(AF_INET6, host.c_str(), &six) == 1)
    return IN6_IS_ADDR_LOOPBACK(&six) ? host_kind::loopback : host_kind::other_address;
  return host_kind::name;
}

std::string without_port(const std::string& header) {
  const std::size_t last = header.find_last_not_of("0123456789");
  std::string host =
      last != std::string::npos && header[last] == ':' ? header.substr(0, last) : header;
  return host.starts_with('[') && host.ends_with(']') ? host.substr(1, host.size() - 2) : host;
}

}  // namespace

void check_exposure(const network_settings& network) {
  const std::string& host = network.address.host;
  if (kind_of(host) == host_kind::name) {
    throw input_error(fmt::format("--host: {} is not an IP address, such as 127.0.0.1 or 0.0.0.0.",
                                  in_quotes(host)));
  }
  if (kind_of(host) == host_kind::other_address && network.token.empty()) {
    throw input_error(fmt::format(
        "--host {} lets other computers in, so it needs a token: --token-file or UBISOM_TOKEN.",
        host));
  }
}

bool admits(const network_settings& network, std::string_view shown) {
  const std::string& token = network.token;
  if (token.empty()) return true;
  std::size_t difference = token.size() ^ shown.size();
  for (std::size_t i = 0; i < shown.size(); ++i)
    difference |= static_cast<unsigned char>(shown[i] ^ token[i % token.size()]);
  return difference == 0;
}

bool is_own_host(const network_settings& network, const std::string& header) {
  const std::string host = without_port(header);
  if (kind_of(host) == host_kind::loopback) return true;
  if (kind_of(host) == host_kind::other_address && !network.token.empty()) return true;
  const auto is = [&](const std::string& name) {
    return strcasecmp(name.c_str(), host.c_str()) == 0;
  };
  return is("localhost") || std::ranges::any_of(network.known_hosts, is);
}

}  // namespace app
