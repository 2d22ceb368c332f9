// A connection to ubisom-server, whose calls wait.
#pragma once

#include <memory>
#include <string>

#include "ubisom/wire/address.hpp"
#include "ubisom/wire/frames.hpp"

namespace app {

/// The server's `Error`s are thrown as `refusal`s, and a lost connection as `std::system_error`.
class client {
 public:
  /// Connects, and says Hello.
  client(const server_address& address, const std::string& token);

  /// The answer to that Hello.
  const wire::HelloAck& server() const { return server_; }

  void send(const wire::Request& request);

  /// The reply to the oldest request that has had none.
  wire::Reply receive();

  wire::Reply ask(const wire::Request& request) {
    send(request);
    return receive();
  }

 private:
  struct descriptor {
    explicit descriptor(int opened) : number(opened) {}
    ~descriptor();
    descriptor(const descriptor&) = delete;
    descriptor& operator=(const descriptor&) = delete;
    int number;
  };

  void connect(const server_address& address);

  std::string name_;
  std::unique_ptr<descriptor> socket_;
  frame_reader replies_;
  std::string outgoing_;
  wire::HelloAck server_;
};

}  // namespace app
