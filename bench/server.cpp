// Measures the ubisom-server that lies beside this program, over loopback, against the same
// training inside one process. docs/server.md describes the figures.
#include <fmt/core.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <csignal>
#include <fstream>
#include <future>
#include <random>
#include <sinew/algorithms/ubisom.hpp>
#include <thread>

#include "common/arguments.hpp"
#include "ubisom/wire/client.hpp"

namespace app {
namespace {

using bench_clock = std::chrono::steady_clock;

constexpr std::int64_t batch_size = 1000, distinct_batches = 64, pipeline_depth = 32;
constexpr int rounds = 5;

struct workload {
  std::int64_t features = 4;
  std::int64_t round_batches = 500;
  std::int64_t observations = 100'000'000;
  std::int64_t reconnections = 10'000;
};

template <class Work>
double seconds_of(Work work) {
  const bench_clock::time_point start = bench_clock::now();
  work();
  return std::chrono::duration<double>(bench_clock::now() - start).count();
}

double quantile(std::vector<double> values, double share) {
  std::ranges::sort(values);
  return values[static_cast<std::size_t>(share * static_cast<double>(values.size() - 1))];
}

/// A server with the default map, and a checkpoint every second, that ends with this program.
class child_server {
 public:
  explicit child_server(std::int64_t features)
      : state_(std::filesystem::temp_directory_path() / fmt::format("bench-server-{}", getpid())) {
    const std::string program =
        std::filesystem::read_symlink("/proc/self/exe").replace_filename("ubisom-server");
    const std::string count = std::to_string(features);
    std::array<int, 2> ends{};
    if (pipe(ends.data()) != 0 || (id_ = fork()) < 0) throw std::runtime_error("cannot fork.");
    if (id_ == 0) {
      prctl(PR_SET_PDEATHSIG, SIGKILL);
      dup2(ends[1], STDOUT_FILENO);
      execl(program.c_str(), "ubisom-server", "--json", "--port", "0", "--http-port", "0",
            "--features", count.c_str(), "--state", state_.c_str(), "--checkpoint-interval", "1",
            nullptr);
      _exit(EXIT_FAILURE);
    }
    close(ends[1]);
    std::ifstream output(fmt::format("/dev/fd/{}", ends[0]));
    for (std::string word; output >> word && word != "\"port\":";) {
    }
    if (!(output >> address_.port)) throw std::runtime_error("cannot start " + program);
  }
  ~child_server() {
    kill(id_, SIGTERM);
    waitpid(id_, nullptr, 0);
    std::error_code ignored;
    remove_all(state_, ignored);
  }
  child_server(const child_server&) = delete;
  child_server& operator=(const child_server&) = delete;

  client connect() const { return {address_, address_.token()}; }

  double resident_mib() const {
    double all_pages = 0, resident_pages = 0;
    std::ifstream(fmt::format("/proc/{}/statm", id_)) >> all_pages >> resident_pages;
    return resident_pages * getpagesize() / (1 << 20);
  }

 private:
  std::filesystem::path state_;
  pid_t id_ = -1;
  server_address address_;
};

class benchmark {
 public:
  // The server is started first, since a process that has used a device must not fork.
  explicit benchmark(const workload& sizes)
      : sizes_(sizes), server_(sizes.features), producer_(server_.connect()), som_(sizes.features) {
    std::mt19937 random(1);
    std::uniform_real_distribution<float> uniform;
    for (wire::Request& request : batches_) {
      for (std::int64_t i = 0; i < batch_size * sizes.features; ++i)
        request.mutable_train()->add_observations(uniform(random));
    }
    request_map_.mutable_request_map();
  }

  void run() {
    fmt::print("20 x 40 units of {} features on {}, in batches of {}\n", sizes_.features,
               sinew::current_device_info().name, batch_size);
    compare_rates();
    measure_under_load();
    reconnect();
  }

 private:
  const wire::Request& batch(std::int64_t i) const {
    return batches_[static_cast<std::size_t>(i % distinct_batches)];
  }

  void train_here(std::int64_t count) {
    for (std::int64_t i = 0; i < count; ++i) {
      const auto& values = batch(i).train().observations();
      som_.train(sinew::matrix<float>(batch_size, sizes_.features,
                                      std::span(values.data(), values.data() + values.size())));
    }
    sinew::finish();
  }

  /// Keeps `depth` requests unanswered, and returns when the last has been learnt.
  void train_there(std::int64_t count, std::int64_t depth) {
    for (std::int64_t i = 0; i < count + depth; ++i) {
      if (i >= depth) producer_.receive();
      if (i < count) producer_.send(batch(i));
    }
    producer_.ask(request_map_);
  }

  void compare_rates() {
    const std::int64_t count = sizes_.round_batches;
    const auto rate = [&](auto work) {
      return static_cast<double>(count * batch_size) / seconds_of(work);
    };
    std::vector<double> here;
    std::array<std::vector<double>, 2> there, shares;
    train_here(count);
    train_there(count, pipeline_depth);
    for (int round = 0; round < rounds; ++round) {
      for (std::size_t way = 0; const std::int64_t depth : {pipeline_depth, std::int64_t{1}}) {
        here.push_back(rate([&] { train_here(count); }));
        there[way].push_back(rate([&] { train_there(count, depth); }));
        shares[way].push_back(100 * there[way].back() / here.back());
        ++way;
      }
    }
    fmt::print("In one process: {:.0f} observations a second\n", quantile(here, 0.5));
    for (std::size_t way = 0;
         const char* name : {"32 requests in flight", "one request at a time"}) {
      fmt::print("Served, {}: {:.0f} a second, {:.0f}% of that ({:.0f}% to {:.0f}%)\n", name,
                 quantile(there[way], 0.5), quantile(shares[way], 0.5), quantile(shares[way], 0),
                 quantile(shares[way], 1));
      ++way;
    }
    if (!std::ranges::equal(producer_.ask(request_map_).map().map(), to_vector(som_.map())))
      throw std::runtime_error("the two maps differ.");
    fmt::print("The two maps are equal after {} steps\n", som_.steps());
  }

  void measure_under_load() {
    constexpr int parts = 10;
    std::atomic<bool> loaded = true;
    auto watching = std::async(std::launch::async, [&] {
      client watcher = server_.connect();
      std::mt19937 random(2);
      std::vector<double> waits;
      do {
        std::this_thread::sleep_for(std::chrono::microseconds(random() % 20'000));
        waits.push_back(1000 * seconds_of([&] { watcher.ask(request_map_); }));
      } while (loaded);
      return waits;
    });
    const std::int64_t count = sizes_.observations / batch_size / parts;
    std::string memory = fmt::format("{:.1f}", server_.resident_mib());
    const double taken = seconds_of([&] {
      for (int part = 0; part < parts; ++part) {
        train_there(count, pipeline_depth);
        memory += fmt::format(" {:.1f}", server_.resident_mib());
      }
    });
    loaded = false;
    const std::vector<double> waits = watching.get();
    fmt::print("Full load: {} observations in {:.1f} s\n", count * batch_size * parts, taken);
    fmt::print(
        "RequestMap meanwhile, {} times: median {:.1f} ms, 99th percentile {:.1f}, most {:.1f}\n",
        waits.size(), quantile(waits, 0.5), quantile(waits, 0.99), quantile(waits, 1));
    fmt::print("Resident MiB, before and after each tenth: {}\n", memory);
  }

  void reconnect() {
    wire::Request one;
    one.mutable_train()->mutable_observations()->Resize(static_cast<int>(sizes_.features), 0.5F);
    std::string memory = fmt::format("{:.1f}", server_.resident_mib());
    const double taken = seconds_of([&] {
      for (std::int64_t i = 1; i <= sizes_.reconnections; ++i) {
        server_.connect().ask(one);
        if (i % (sizes_.reconnections / 10) == 0)
          memory += fmt::format(" {:.1f}", server_.resident_mib());
      }
    });
    fmt::print("{} connections of one observation in {:.1f} s\n", sizes_.reconnections, taken);
    fmt::print("Resident MiB, before and after each tenth: {}\n", memory);
  }

  workload sizes_;
  child_server server_;
  client producer_;
  sinew::ubisom som_;
  std::array<wire::Request, distinct_batches> batches_;
  wire::Request request_map_;
};

}  // namespace
}  // namespace app

int main(int argc, char** argv) {
  const app::program_info info{
      .name = "bench_server",
      .description =
          "The rate, latency and memory of ubisom-server. SINEW_DEVICE picks the device.",
      .example = "bench_server --observations 1e7",
  };
  app::workload sizes;
  return app::run_program(argc, argv, info, [&](app::command program) {
    const auto number = [&](const char* flag, const char* help, std::int64_t least,
                            std::int64_t& to) {
      program.option({flag, "N", fmt::format("{} (default {})", help, to)},
                     [least, &to](const std::string& text) {
                       to = app::parse_integer(text, least, 1LL << 40);
                     });
    };
    number("--features", "Values in an observation", 1, sizes.features);
    number("--round", "Batches in each timed round", 1, sizes.round_batches);
    number("--observations", "The length of the full load", 10'000, sizes.observations);
    number("--reconnections", "Connections to open and close", 10, sizes.reconnections);
    program.action([&] { app::benchmark(sizes).run(); });
  });
}
