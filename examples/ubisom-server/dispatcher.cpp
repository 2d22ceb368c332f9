#include "ubisom-server/dispatcher.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <utility>

namespace app {
namespace {

// A command waits for at most one loop, and a loop's transfers are small beside this.
constexpr std::chrono::milliseconds loop_time{10};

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

bool dispatcher::take_turn() {
  std::vector<job> jobs;
  {
    std::unique_lock lock(mutex_);
    arrival_.wait_until(lock, next_checkpoint_,
                        [&] { return closed_ || !jobs_.empty() || !data_.empty(); });
    if (closed_) return false;
    jobs.swap(jobs_);
  }
  for (const job& work : jobs) work(map_);
  train_some();
  if (clock::now() < next_checkpoint_) return true;
  try {
    map_.save_changes();
  } catch (const refusal& cause) {
    std::fputs(fmt::format("warning: {}\n", cause.what()).c_str(), stderr);
  }
  next_checkpoint_ = clock::now() + checkpoint_interval_;
  return true;
}

void dispatcher::train_some() {
  const std::size_t features = map_.form().features, room = loop_rows_ * features;
  const auto rows_in = [&](const auto& values) {
    return static_cast<std::int64_t>(values.size() / features);
  };
  std::vector<float> rows;
  std::vector<std::pair<recipient, std::int64_t>> complete;
  {
    const std::lock_guard lock(mutex_);
    while (!data_.empty() && rows.size() < room) {
      waiting_rows& oldest = data_.front();
      const float* from = oldest.values.data() + oldest.taken;
      const std::size_t count = std::min(oldest.values.size() - oldest.taken, room - rows.size());
      rows.insert(rows.end(), from, from + count);
      oldest.taken += count;
      if (oldest.taken < oldest.values.size()) break;
      complete.emplace_back(std::move(oldest.acknowledge), rows_in(rows));
      data_.pop_front();
    }
  }
  const std::int64_t count = rows_in(rows);
  metrics_.waiting_observations -= count;
  metrics_.observations += count;
  metrics_.steps += count;
  for (const auto& [acknowledge, ahead] : complete) acknowledge(map_.acknowledge(ahead));
  if (count == 0) return;

  ++metrics_.device_loops;
  const clock::time_point start = clock::now();
  map_.train(std::move(rows));
  pace(static_cast<std::size_t>(count), clock::now() - start);
}

// Batches of any size give the same map, so their size may follow the clock.
void dispatcher::pace(std::size_t rows, clock::duration taken) {
  if (rows < loop_rows_ && taken < loop_time) return;
  const double factor = std::clamp(std::chrono::duration<double>(loop_time) / taken, 0.75, 2.0);
  loop_rows_ = std::clamp(static_cast<std::size_t>(static_cast<double>(loop_rows_) * factor),
                          least_rows_, most_rows_);
}

}  // namespace app
