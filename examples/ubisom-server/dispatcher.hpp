// The thread that owns the map, and its two queues.
#pragma once

#include <chrono>
#include <condition_variable>
#include <deque>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

#include "ubisom-server/live_map.hpp"

namespace app {

/// Takes turns: one short device loop over the observations that are acknowledged, then every
/// command that waits, so neither starves the other. It is the callers who bound the queues.
class dispatcher {
 public:
  using job = std::function<void(live_map&)>;
  using recipient = std::function<void(wire::Reply)>;

  /// `on_failure` is called, on the thread, if the map can go no further.
  dispatcher(live_map& map, server_metrics& metrics, std::chrono::seconds checkpoint_interval,
             std::function<void()> on_failure);
  ~dispatcher() { stop(); }
  dispatcher(const dispatcher&) = delete;
  dispatcher& operator=(const dispatcher&) = delete;

  /// Queues scaled rows, which get consecutive steps. They are acknowledged once they have a place
  /// in the next loop, so even a producer that waits for each reply keeps the device busy.
  void train(std::vector<float> rows, recipient acknowledge);

  void run(job work);

  /// Learns what is acknowledged, and ends the thread. All else that waits, or comes later, is
  /// dropped unanswered. Gives the failure that ended the thread, if one did.
  std::exception_ptr stop();

 private:
  using clock = std::chrono::steady_clock;

  struct waiting_rows {
    std::vector<float> values;
    recipient acknowledge;
    std::size_t taken = 0;
  };

  void admit();
  bool take_turn();
  void run_loop(std::vector<float> rows);
  void save_on_time();
  void close_queues();

  live_map& map_;
  server_metrics& metrics_;
  std::chrono::seconds checkpoint_interval_;
  clock::time_point next_checkpoint_;
  std::size_t least_rows_, most_rows_;
  std::exception_ptr failure_;

  std::mutex mutex_;
  std::condition_variable arrival_;
  std::vector<job> jobs_;
  std::deque<waiting_rows> data_;
  std::vector<float> next_loop_;
  std::size_t loop_rows_;
  std::int64_t promised_steps_;  ///< The map's steps once `next_loop_` has run.
  bool admitting_ = true;
  bool closed_ = false;

  std::thread thread_;
};

}  // namespace app
