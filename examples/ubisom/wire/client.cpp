#include "ubisom/wire/client.hpp"

#include <fmt/core.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "common/input_error.hpp"
#include "common/text.hpp"

namespace app {
namespace {

constexpr std::size_t longest_reply = 1 << 30;

}  // namespace

client::descriptor::~descriptor() { ::close(number); }

client::client(const server_address& address, const std::string& token)
    : name_(host_and_port(printable(address.host), address.port)) {
  connect(address);
  wire::Request hello;
  hello.mutable_hello()->set_token(token);
  try {
    server_ = ask(hello).hello_ack();
  } catch (const refusal& cause) {
    if (cause.type() != wire::UNAUTHORIZED) throw;
    throw input_error(fmt::format("{} See --token-file.", cause.what()));
  }
  if (server_.features() < 1) throw std::runtime_error(name_ + " is not a ubisom-server.");
}

void client::connect(const server_address& address) {
  addrinfo wanted{}, *first = nullptr;
  wanted.ai_socktype = SOCK_STREAM;
  const std::string port = std::to_string(address.port);
  if (const int failure = ::getaddrinfo(address.host.c_str(), port.c_str(), &wanted, &first)) {
    throw input_error(fmt::format("cannot find {}: {}.", name_, gai_strerror(failure)));
  }
  const std::unique_ptr<addrinfo, void (*)(addrinfo*)> found(first, ::freeaddrinfo);
  for (const addrinfo* at = first; at != nullptr; at = at->ai_next) {
    socket_ = std::make_unique<descriptor>(::socket(at->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0));
    if (::connect(socket_->number, at->ai_addr, at->ai_addrlen) != 0) continue;
    const int on = 1;
    ::setsockopt(socket_->number, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    return;
  }
  const int cause = errno;
  throw std::system_error(cause, std::generic_category(), "no ubisom-server answers at " + name_);
}

void client::send(const wire::Request& request) {
  outgoing_.clear();
  append_frame(outgoing_, request);
  for (std::string_view rest = outgoing_; !rest.empty();) {
    const ssize_t count = ::send(socket_->number, rest.data(), rest.size(), MSG_NOSIGNAL);
    // The server may have said why it hung up, so that is left for `receive` to report.
    if (count < 0 && errno != EINTR) return;
    if (count > 0) rest.remove_prefix(static_cast<std::size_t>(count));
  }
}

wire::Reply client::receive() {
  wire::Reply reply;
  while (!replies_.next(reply, longest_reply)) {
    const std::span<char> room = replies_.room();
    const ssize_t count = ::recv(socket_->number, room.data(), room.size(), 0);
    const int cause = count == 0 ? ECONNRESET : errno;
    if (count > 0) {
      replies_.add(static_cast<std::size_t>(count));
    } else if (cause != EINTR) {
      throw std::system_error(cause, std::generic_category(), "lost the server at " + name_);
    }
  }
  if (!reply.has_error()) return reply;
  const std::string& why = reply.error().error_message();
  throw refusal(static_cast<wire::ErrorType>(reply.error().error_type()),
                fmt::format("{} says: {}", name_, printable(why, why.size())));
}

}  // namespace app
