#include "ubisom-server/listener.hpp"

#include <fmt/core.h>

#include <asio/post.hpp>

#include "common/input_error.hpp"
#include "ubisom-server/limits.hpp"

namespace app {

listener::listener(const server_address& address) {
  try {
    acceptor_ = {network_, {asio::ip::make_address(address.host), address.port}};
    port_ = acceptor_.local_endpoint().port();
  } catch (const asio::system_error& cause) {
    throw input_error(fmt::format("--port: cannot listen on {}: {}.",
                                  host_and_port(address.host, address.port),
                                  cause.code().message()));
  }
}

void listener::start(const service& shared) {
  shared_.emplace(shared);
  accept();
  thread_ = std::thread([this] { network_.run(); });
}

void listener::stop() {
  if (!thread_.joinable()) return;
  asio::post(network_, [this] {
    acceptor_.close();
    for (const auto remaining = served_; const auto& [key, each] : remaining)
      each->hang_up(refusal(wire::STOPPING, "the server is stopping."));
  });
  thread_.join();
}

void listener::accept() {
  acceptor_.async_accept([this](asio::error_code failure, asio::ip::tcp::socket socket) {
    if (!acceptor_.is_open()) return;
    if (!failure) {
      welcome(std::move(socket));
      return accept();
    }
    // Out of descriptors, most likely, which trying again at once would not cure.
    pause_.expires_after(std::chrono::milliseconds(100));
    pause_.async_wait([this](asio::error_code) { accept(); });
  });
}

void listener::welcome(asio::ip::tcp::socket socket) {
  const std::size_t most = shared_->network.most_connections;
  ++shared_->metrics.connections_opened;
  if (served_.size() < most) {
    const auto added = std::make_shared<connection>(std::move(socket), *shared_, [this](auto* key) {
      served_.erase(key);
      --shared_->metrics.connections;
    });
    served_.emplace(added.get(), added);
    ++shared_->metrics.connections;
    added->start();
  } else if (turned_away_ < most_turned_away) {
    ++turned_away_;
    std::make_shared<connection>(std::move(socket), *shared_, [this](auto*) { --turned_away_; })
        ->hang_up(refusal(wire::TOO_MANY_CONNECTIONS,
                          fmt::format("the server is at its limit of {} connections.", most)));
  }
}

}  // namespace app
