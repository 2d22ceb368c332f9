#include "ubisom-server/website.hpp"

#include <fmt/core.h>

#include <viewer_files.hpp>

#include "common/arguments.hpp"
#include "common/input_error.hpp"
#include "ubisom-server/access.hpp"

namespace app {
namespace {

using http_request = const httplib::Request&;
using http_response = httplib::Response&;

// With a charset, cpp-httplib does not compress it, which would take longer than all the rest.
constexpr const char* json_type = "application/json; charset=utf-8";
constexpr const char* text_type = "text/plain; charset=utf-8";

constexpr std::size_t http_threads = 16;
constexpr std::chrono::seconds http_patience{2};

void say(http_response response, int status, const std::string& text) {
  response.status = status;
  response.set_content(text + "\n", text_type);
}

std::int64_t number_in(http_request request, const char* name, std::int64_t usual) {
  constexpr std::int64_t most = 1'000'000'000'000'000;
  return request.has_param(name) ? parse_integer(request.get_param_value(name), 0, most) : usual;
}

void send_state(dispatcher& map, http_request request, http_response response) try {
  const view_request wanted{number_in(request, "span", std::numeric_limits<std::int64_t>::max()),
                            number_in(request, "plane", 0)};
  auto task = std::make_shared<std::packaged_task<map_view(live_map&)>>(
      [wanted](live_map& live) { return live.view(wanted); });
  std::future<map_view> view = task->get_future();
  map.run([task = std::move(task)](live_map& live) { (*task)(live); });
  response.set_content(view.get().as_json(), json_type);
} catch (const input_error& cause) {
  say(response, 400, cause.what());
} catch (const std::future_error&) {
  say(response, 503, "The server is stopping.");
}

}  // namespace

website::website(const network_settings& network) : network_(network) {
  // The default would let a second server share the port unnoticed.
  server_.set_socket_options([this](int socket) {
    const int on = 1;
    ::setsockopt(socket_ = socket, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
  });
  const std::string& host = network.address.host;
  if (network.http_port == 0) {
    port_ = server_.bind_to_any_port(host);
  } else if (server_.bind_to_port(host, network.http_port)) {
    port_ = network.http_port;
  }
  if (port_ < 0) {
    const std::string cause = std::generic_category().message(errno);
    throw input_error(fmt::format("--http-port: cannot listen on {}: {}.",
                                  host_and_port(host, network.http_port), cause));
  }
  ::listen(socket_, SOMAXCONN);  // The library's own backlog is 5.

  // A connection holds a thread, so none is kept open between requests.
  server_.new_task_queue = [] { return new httplib::ThreadPool(http_threads); };
  server_.set_keep_alive_max_count(1).set_keep_alive_timeout(http_patience.count());
  server_.set_read_timeout(http_patience).set_write_timeout(http_patience).set_tcp_nodelay(true);
  server_.set_default_headers(
      {{"Cache-Control", "no-store"},
       {"X-Content-Type-Options", "nosniff"},
       {"Content-Security-Policy",
        "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
        "img-src data:; frame-ancestors 'none'"}});
  server_.set_pre_routing_handler([this](http_request request, http_response response) {
    using enum httplib::Server::HandlerResponse;
    return turn_away(request, response) ? Handled : Unhandled;
  });
}

bool website::turn_away(http_request request, http_response response) const {
  const std::string host = request.get_header_value("Host");
  const std::string origin = request.get_header_value("Origin");
  const std::string authorization = request.get_header_value("Authorization");
  constexpr std::string_view scheme = "Bearer ";
  const bool open_to_all =
      request.path == "/" || request.path == "/health" || request.path.starts_with("/viewer.");
  if (!is_own_host(network_, host)) {
    say(response, 403, "The server does not know itself by this name. See --allow-host.");
  } else if (request.has_header("Origin") && origin != "http://" + host &&
             origin != "https://" + host) {
    say(response, 403, "Pages of other origins may not use this server.");
  } else if (request.method != "GET" && request.method != "HEAD") {
    response.set_header("Allow", "GET, HEAD");
    say(response, 405, "The routes can only be read.");
  } else if (!open_to_all && !admits(network_, authorization.starts_with(scheme)
                                                   ? authorization.substr(scheme.size())
                                                   : "")) {
    response.set_header("WWW-Authenticate", "Bearer");
    say(response, 401, "This route needs the header Authorization: Bearer TOKEN.");
  } else {
    return false;
  }
  return true;
}

void website::start(dispatcher& map, const server_metrics& metrics, const std::string& about) {
  const auto fixed = [&](const char* route, std::string_view text, const char* type) {
    server_.Get(route, [text = std::string(text), type](http_request, http_response response) {
      response.set_content(text, type);
    });
  };
  fixed("/", viewer_html, "text/html; charset=utf-8");
  fixed(R"(/viewer\.css)", viewer_css, "text/css; charset=utf-8");
  fixed(R"(/viewer\.js)", viewer_js, "text/javascript; charset=utf-8");
  fixed("/about", about, json_type);
  server_.Get("/state", [&](http_request request, http_response response) {
    send_state(map, request, response);
  });
  server_.Get("/health", [&](http_request, http_response response) {
    if (!metrics.last_checkpoint_failed) return say(response, 200, "ok");
    say(response, 503, "The last checkpoint could not be written.");
  });
  server_.Get("/metrics", [&](http_request, http_response response) {
    response.set_content(metrics.as_text(), "text/plain; version=0.0.4; charset=utf-8");
  });
  listening_ = std::async(std::launch::async, [this] { return server_.listen_after_bind(); });
}

void website::stop() {
  if (!listening_.valid()) return;
  // The library's stop() does nothing until its thread has started to listen.
  const auto has_ended = [&] {
    return listening_.wait_for(std::chrono::milliseconds(1)) == std::future_status::ready;
  };
  while (!server_.is_running() && !has_ended()) {
  }
  server_.stop();
  listening_.get();
}

}  // namespace app
