#include "ubisom-server/dispatcher.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <utility>

namespace app {
namespace {

// A command waits for at most two loops, and a loop's transfers are small beside this.
constexpr std::chrono::milliseconds loop_time{8};

// However busy the computer, a loop updates this many values, or its overhead would be all.
constexpr std::size_t least_loop_updates = 1 << 20;
constexpr std::size_t most_loop_rows = 1 << 14, most_loop_values = 1 << 20;

}  // namespace

dispatcher::dispatcher(live_map& map, server_metrics& metrics,
                       std::chrono::seconds checkpoint_interval, std::function<void()> on_failure)
    : map_(map),
      metrics_(metrics),
      checkpoint_interval_(checkpoint_interval),
      next_checkpoint_(clock::now() + checkpoint_interval) {
  const intake& form = map.form();
  most_rows_ = std::clamp<std::size_t>(most_loop_values / form.features, 1, most_loop_rows);
  least_rows_ =
      std::clamp<std::size_t>(least_loop_updates / (form.units * form.features), 1, most_rows_);
  loop_rows_ = least_rows_;
  promised_steps_ = map.steps();
  thread_ = std::thread([this, on_failure = std::move(on_failure)] {
    try {
      while (take_turn()) {
      }
    } catch (...) {
      failure_ = std::current_exception();
      close_queues();
      on_failure();
    }
  });
}

void dispatcher::train(std::vector<float> rows, recipient acknowledge) {
  const std::lock_guard lock(mutex_);
  if (closed_) return;
  metrics_.waiting_observations += static_cast<std::int64_t>(rows.size() / map_.form().features);
  data_.push_back({std::move(rows), std::move(acknowledge)});
  admit();
  arrival_.notify_one();
}

void dispatcher::run(job work) {
  const std::lock_guard lock(mutex_);
  if (closed_) return;
  jobs_.push_back(std::move(work));
  arrival_.notify_one();
}

std::exception_ptr dispatcher::stop() {
  close_queues();
  if (thread_.joinable()) thread_.join();
  return failure_;
}

void dispatcher::close_queues() {
  const std::lock_guard lock(mutex_);
  closed_ = true;
  jobs_.clear();
  data_.clear();
  arrival_.notify_one();
}

// Moves waiting observations into the next loop while it has room. The mutex is held.
void dispatcher::admit() {
  const std::size_t features = map_.form().features, room = loop_rows_ * features;
  while (admitting_ && !data_.empty() && next_loop_.size() < room) {
    waiting_rows& oldest = data_.front();
    const float* from = oldest.values.data() + oldest.taken;
    const std::size_t count =
        std::min(oldest.values.size() - oldest.taken, room - next_loop_.size());
    next_loop_.insert(next_loop_.end(), from, from + count);
    oldest.taken += count;

    const auto rows = static_cast<std::int64_t>(count / features);
    metrics_.steps = promised_steps_ += rows;
    metrics_.observations += rows;
    metrics_.waiting_observations -= rows;
    if (oldest.taken < oldest.values.size()) return;
    oldest.acknowledge(map_.acknowledgement(promised_steps_));
    data_.pop_front();
  }
}

bool dispatcher::take_turn() {
  std::unique_lock lock(mutex_);
  arrival_.wait_until(lock, next_checkpoint_,
                      [&] { return closed_ || !jobs_.empty() || !next_loop_.empty(); });
  const bool last = closed_;
  std::vector<float> rows = std::exchange(next_loop_, {});
  const std::vector<job> jobs = std::exchange(jobs_, {});
  // No step can be promised ahead of a command, which may be an Init.
  admitting_ = jobs.empty();
  admit();
  lock.unlock();

  if (!rows.empty()) run_loop(std::move(rows));
  for (const job& work : jobs) work(map_);
  if (!jobs.empty()) {
    const std::lock_guard again(mutex_);
    promised_steps_ = map_.steps();
    admitting_ = true;
    admit();
  }
  if (clock::now() >= next_checkpoint_) save_on_time();
  return !last;
}

void dispatcher::save_on_time() {
  try {
    map_.save_changes();
  } catch (const refusal& cause) {
    std::fputs(fmt::format("warning: {}\n", cause.what()).c_str(), stderr);
  }
  next_checkpoint_ = clock::now() + checkpoint_interval_;
}

// Batches of any size give the same map, so their size may follow the clock.
void dispatcher::run_loop(std::vector<float> rows) {
  const std::size_t count = rows.size() / map_.form().features;
  const clock::time_point start = clock::now();
  map_.train(std::move(rows));
  const clock::duration taken = clock::now() - start;
  ++metrics_.device_loops;

  const std::lock_guard lock(mutex_);
  if (count < loop_rows_ && taken < loop_time) return;
  const double factor = std::clamp(std::chrono::duration<double>(loop_time) / taken, 0.75, 2.0);
  loop_rows_ = std::clamp(static_cast<std::size_t>(static_cast<double>(loop_rows_) * factor),
                          least_rows_, most_rows_);
}

}  // namespace app
