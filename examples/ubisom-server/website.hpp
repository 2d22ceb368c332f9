// The viewer, /health and /metrics.
#pragma once

#include <httplib.h>

#include <future>
#include <string>

#include "ubisom-server/dispatcher.hpp"
#include "ubisom-server/settings.hpp"

namespace app {

/// No route changes anything.
class website {
 public:
  /// Takes the port, where browsers then wait for `start`. Throws `input_error`.
  explicit website(const network_settings& network);
  ~website() { stop(); }
  website(const website&) = delete;
  website& operator=(const website&) = delete;

  int port() const { return port_; }

  /// `about` is the JSON of /about.
  void start(dispatcher& map, const server_metrics& metrics, const std::string& about);
  void stop();

 private:
  /// Whether the request has been refused.
  bool turn_away(const httplib::Request& request, httplib::Response& response) const;

  const network_settings& network_;
  httplib::Server server_;
  int socket_ = -1;
  int port_ = -1;
  std::future<bool> listening_;
};

}  // namespace app
