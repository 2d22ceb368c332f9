// Sinew's side of the everyday benchmark.
//
//   bench_everyday LOG2_SIZE list              names each workload, with the kind of device
//   bench_everyday LOG2_SIZE run [TEXT]        runs the workloads whose name holds TEXT
//   bench_everyday LOG2_SIZE gradients [TEXT]  times those that have one, with and without it
//   bench_everyday LOG2_SIZE serve             answers run.py's commands, as peers/everyday does
#include <iostream>

#include "everyday.hpp"

namespace bench::everyday {
namespace {

/// A run that takes longer is timed once, and not in batches.
constexpr double max_batched_seconds = 0.25;

double seconds_once(const std::function<void()>& run) {
  finish();
  const auto start = std::chrono::steady_clock::now();
  run();
  finish();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

suite all_workloads() {
  suite all;
  for (const auto add : {add_products, add_order, add_indexing, add_normalisations, add_maps,
                         add_pairs, add_convolutions, add_stencils, add_solvers, add_recurrences})
    add(all);
  return all;
}

bool succeeds(const workload& work, std::int64_t size, bool differentiates = false) {
  try {
    work.run(trial(work.name, size, differentiates));
    return true;
  } catch (const std::exception& failure) {
    fmt::print(stderr, "{}: {}\n", work.name, failure.what());
    return false;
  }
}

/// A command is a workload's name. Its report lines are followed by "done" or "failed".
void serve(const suite& all, std::int64_t size) {
  // The driver loads its compiler here, and not within the first workload's first result.
  (void)to_vector(unit(1, 1024));
  std::cout << "done" << std::endl;
  for (std::string name; std::getline(std::cin, name);) {
    const auto work = std::ranges::find(all.workloads(), name, &workload::name);
    const bool done = work != all.workloads().end() && succeeds(*work, size);
    std::cout << (done ? "done" : "failed") << std::endl;
  }
}

}  // namespace

void trial::measure(const std::function<void()>& run, const std::function<double()>& result) const {
  if (differentiates_) return;
  on_device("first result")(name_, seconds_once(run), 0);
  report("Sinew", run, result);
}

void trial::report(const char* peer, const std::function<void()>& run,
                   const std::function<double()>& result) const {
  if (differentiates_) run();
  const double once = seconds_once(run);
  const double taken = once > max_batched_seconds ? once : device_seconds(run);
  on_device(peer)(name_, taken, result());
}

}  // namespace bench::everyday

int main(int count, char** arguments) {
  using namespace bench::everyday;
  const bench::request asked(count, arguments);
  const suite all = all_workloads();
  int failures = 0;
  if (asked.group == "list") {
    for (const workload& work : all.workloads())
      bench::reporter{"Sinew", current_device_info().kind}(work.name, 0, 0);
  } else if (asked.group == "run" || asked.group == "gradients") {
    for (const workload& work : all.workloads())
      if (work.name.find(asked.detail) != std::string::npos)
        failures += !succeeds(work, asked.size, asked.group == "gradients");
  } else if (asked.group == "serve") {
    serve(all, asked.size);
  } else {
    fmt::print(stderr,
               "Usage: bench_everyday LOG2_SIZE list | run [TEXT] | gradients [TEXT] | serve\n");
    return 2;
  }
  return failures == 0 ? 0 : 1;
}
