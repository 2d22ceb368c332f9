// ubisom send
#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <deque>
#include <limits>
#include <thread>

#include "common/input_error.hpp"
#include "common/interrupt.hpp"
#include "common/progress.hpp"
#include "common/table/column_names.hpp"
#include "common/text.hpp"
#include "ubisom/commands.hpp"
#include "ubisom/wire/client.hpp"

namespace app {
namespace {

// Requests that may await their replies: enough for the server to gather long loops.
constexpr std::size_t most_in_flight = 32;

// At a chosen rate a request holds this much of the stream, so that a viewer sees it flow.
constexpr double paced_request_seconds = 0.02;

class sender {
 public:
  explicit sender(const send_arguments& given)
      : given_(given), token_(given.server.token()), server_(given.server, token_) {
    if (given.checkpoint && !server_.server().has_checkpoint_steps()) {
      throw input_error("--checkpoint: the server was started without --state.");
    }
    steps_ = server_.server().steps();
    passed_over_ = given.resume ? steps_ : 0;
  }

  void run() {
    results_.say("Server", host_and_port(printable(given_.server.host), given_.server.port));
    const interrupt_guard guard;
    table_options table = given_.table;
    table.features.assign(server_.server().feature_names().begin(),
                          server_.server().feature_names().end());
    table.live = true;
    reader_ = open_table(given_.data, table);
    results_.describe(reader_->schema());
    pass_over();
    try {
      stream();
    } catch (const input_error& fault) {
      throw input_error(fmt::format("{}\n{}", fault.what(), progress_so_far()));
    } catch (const std::runtime_error& failure) {
      throw std::runtime_error(fmt::format("{}\n{}", failure.what(), progress_so_far()));
    }
    summarize();
  }

 private:
  using clock = std::chrono::steady_clock;

  struct in_flight {
    std::int64_t rows, first_line, last_line;
  };

  void pass_over() {
    for (std::int64_t left = passed_over_; left > 0;) {
      const std::int64_t rows = reader_->read(std::min(left, given_.batch)).rows();
      if (rows == 0) {
        throw input_error(fmt::format("--resume: the map has taken {}, but {} has only {}.",
                                      counted(passed_over_, "step"), reader_->schema().source,
                                      counted(passed_over_ - left, "row")));
      }
      left -= rows;
    }
  }

  void stream() {
    progress_bar progress("Sending", std::nullopt);
    const std::int64_t most = rows_of_request();
    started_ = clock::now();
    try {
      for (row_batch rows; !interrupted() && (rows = reader_->read(most)).rows() != 0;) {
        if (!await_turn(rows.rows())) break;
        send(rows);
        // A short batch may be the last for a long while.
        settle(rows.rows() < most || given_.rate ? 0 : most_in_flight);
        progress.advance(rows.rows());
      }
    } catch (const input_error&) {
      settle(0);
      throw;
    }
    settle(0);
    if (!refused_.empty()) throw input_error(refused_);
    if (given_.checkpoint) {
      stay_connected();
      wire::Request request;
      request.mutable_checkpoint();
      server_.ask(request);
    }
    if (interrupted()) throw std::runtime_error("stopped.");
  }

  std::int64_t rows_of_request() const {
    const std::int64_t row_bytes = server_.server().features() * std::int64_t{sizeof(float)};
    double most = static_cast<double>(
        std::min(given_.batch, server_.server().max_frame_bytes() / 2 / row_bytes));
    if (given_.rate) most = std::min(most, *given_.rate * paced_request_seconds);
    return std::max<std::int64_t>(static_cast<std::int64_t>(most), 1);
  }

  /// Waits until `rows` may go. False if they should not.
  bool await_turn(std::int64_t rows) {
    using namespace std::chrono_literals;
    if (given_.rate) {
      // A hiccup is made up for, and a long pause is not followed by a flood.
      due_ = std::max(due_, std::max(started_, clock::now() - 1s));
      while (!interrupted() && clock::now() < due_)
        std::this_thread::sleep_until(std::min(due_, clock::now() + 100ms));
      due_ += duration_cast<clock::duration>(1s * (static_cast<double>(rows) / *given_.rate));
    }
    return !interrupted() && refused_.empty();
  }

  void send(const row_batch& rows) {
    wire::Request request;
    auto& values = *request.mutable_train()->mutable_observations();
    values.Reserve(static_cast<int>(rows.values.size()));
    const table_schema& schema = reader_->schema();
    for (std::size_t i = 0; const double value : rows.values) {
      if (std::abs(value) > std::numeric_limits<float>::max()) {
        throw input_error(fmt::format("{}, line {}, {}: {} does not fit a float.", schema.source,
                                      rows.lines[i / schema.features.size()],
                                      shown(schema.features[i % schema.features.size()]), value));
      }
      values.Add(static_cast<float>(value));
      ++i;
    }
    stay_connected();
    server_.send(request);
    in_flight_.push_back({rows.rows(), rows.lines.front(), rows.lines.back()});
  }

  /// Replaces a connection that the server may soon close for being idle.
  void stay_connected() {
    const auto idle = std::chrono::milliseconds(server_.server().idle_seconds() * 1000LL);
    if (clock::now() - std::exchange(last_sent_, clock::now()) < idle / 2) return;
    settle(0);
    const std::uint64_t run = server_.server().run();
    server_ = client(given_.server, token_);
    if (server_.server().run() != run && server_.server().first_step() < steps_) {
      results_.warn(fmt::format("the map has gone back from step {} to step {}.", steps_,
                                server_.server().first_step()));
    }
  }

  /// Takes replies until at most `left` requests await one.
  void settle(std::size_t left) {
    while (in_flight_.size() > left) {
      const in_flight oldest = in_flight_.front();
      in_flight_.pop_front();
      try {
        steps_ = server_.receive().train_ack().steps();
        acknowledged_ += oldest.rows;
      } catch (const refusal& cause) {
        if (cause.ends_connection()) throw;
        refused_ += fmt::format("{}{}, lines {} to {} were not learnt. {}",
                                refused_.empty() ? "" : "\n", reader_->schema().source,
                                oldest.first_line, oldest.last_line, cause.what());
      }
    }
  }

  std::string progress_so_far() const {
    return fmt::format("The server has acknowledged {}.{}", counted(acknowledged_, "row"),
                       refused_.empty() ? " If they are all that its map has learnt, --resume goes "
                                          "on from where it stands."
                                        : "");
  }

  void summarize() {
    const double seconds = std::chrono::duration<double>(clock::now() - started_).count();
    results_.count_rows(reader_->schema(), acknowledged_, reader_->skipped());
    if (given_.resume) results_.add("passed_over", "Passed over", passed_over_);
    results_.add("seconds", "Seconds", seconds);
    results_.add("steps", "The map's steps", steps_);
    fmt::print("{}", given_.json ? results_.as_json() : results_.as_text());
  }

  const send_arguments& given_;
  std::string token_;
  client server_;
  summary results_;
  std::unique_ptr<table_reader> reader_;
  std::deque<in_flight> in_flight_;
  std::string refused_;
  std::int64_t steps_ = 0;
  std::int64_t passed_over_ = 0;
  std::int64_t acknowledged_ = 0;
  clock::time_point started_, due_, last_sent_ = clock::now();
};

}  // namespace

void send_rows(const send_arguments& given) { sender(given).run(); }

}  // namespace app
