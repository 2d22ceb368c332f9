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

/// Takes turns: every command that waits, then one short device loop over the observations that
/// wait, so neither starves the other. A command overtakes observations that are not acknowledged.
/// It is the callers who bound the queues.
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

  /// Queues scaled rows. They get consecutive steps, and are acknowledged when the last of them
  /// leaves for the device, so that the producer sends more while it works.
  void train(std::vector<float> rows, recipient acknowledge);

  void run(job work);

  /// Ends the turn and the thread. What waits, or comes later, is dropped unanswered. Gives the
  /// failure that ended it, if one did.
  std::exception_ptr stop();

 private:
  using clock = std::chrono::steady_clock;

  struct waiting_rows {
    std::vector<float> values;
    recipient acknowledge;
    std::size_t taken = 0;
  };

  bool take_turn();
  void train_some();
  void pace(std::size_t rows, clock::duration taken);
  void close_queues();

  live_map& map_;
  server_metrics& metrics_;
  std::chrono::seconds checkpoint_interval_;
  clock::time_point next_checkpoint_;
  std::size_t least_rows_, most_rows_, loop_rows_;
  std::exception_ptr failure_;

  std::mutex mutex_;
  std::condition_variable arrival_;
  std::vector<job> jobs_;
  std::deque<waiting_rows> data_;
  bool closed_ = false;

  std::thread thread_;
};

}  // namespace app
