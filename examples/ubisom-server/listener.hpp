// The protocol's port, and the thread that serves its connections.
#pragma once

#include <asio/io_context.hpp>
#include <map>
#include <optional>
#include <thread>

#include "ubisom-server/connection.hpp"

namespace app {

class listener {
 public:
  /// Takes the port, where clients then wait for `start`. Throws `input_error`.
  explicit listener(const server_address& address);
  ~listener() { stop(); }
  listener(const listener&) = delete;
  listener& operator=(const listener&) = delete;

  std::uint16_t port() const { return port_; }

  void start(const service& shared);

  /// Sends the replies that are ready, says goodbye and ends the thread. Stop the dispatcher first.
  void stop();

 private:
  void accept();
  void welcome(asio::ip::tcp::socket socket);

  asio::io_context network_{1};
  asio::ip::tcp::acceptor acceptor_{network_};
  asio::steady_timer pause_{network_};
  std::uint16_t port_ = 0;
  std::optional<service> shared_;
  std::map<connection*, std::shared_ptr<connection>> served_;
  std::size_t turned_away_ = 0;
  std::thread thread_;
};

}  // namespace app
