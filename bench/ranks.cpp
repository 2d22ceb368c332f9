// Under mpirun: the bytes that a rank exchanges in one iteration of each algorithm, and the time of
// a GRNN prediction. ranks.py runs it.
#include <fmt/core.h>

#include <chrono>
#include <ctime>
#include <sinew/algorithms/grnn.hpp>
#include <sinew/algorithms/grnn_workloads.hpp>
#include <sinew/algorithms/kmeans.hpp>
#include <sinew/algorithms/mrdca.hpp>
#include <sinew/algorithms/som.hpp>
#include <sinew/mpi.hpp>

namespace {

using namespace sinew;

constexpr std::int64_t queries = 8192;

matrix<float> own_random(std::int64_t rows, std::int64_t cols, const communicator& ranks) {
  const row_range own = ranks.share_of(rows);
  return slice(uniform<float>(0, rows, cols), own.begin, own.end);
}

void print_bytes(const communicator& ranks) {
  const auto measure = [&](const char* name, auto iteration) {
    const std::int64_t before = ranks.bytes_exchanged();
    iteration();
    if (ranks.rank() == 0) fmt::print("{}\t{}\n", name, ranks.bytes_exchanged() - before);
  };
  // Only MRDCA's bytes depend on the number of rows.
  const grnn network({own_random(1024, 4, ranks), ranks}, {own_random(1024, 4, ranks), ranks},
                     {.sigma = 0.1});
  measure("GRNN, 8,192 queries, 4 outputs",
          [&] { return network.predict(uniform<float>(1, queries, 4)); });

  const row_blocks points(own_random(1024, 16, ranks), ranks);
  matrix<float> centers = uniform<float>(1, 256, 16);
  measure("k-means, K = 256, 16 features",
          [&] { return ranks.broadcast(kmeans_iteration(points, centers)); });

  som map(16);
  measure("SOM, 800 units, 16 features",
          [&] { return map.train_epoch(own_random(1024, 16, ranks), 0, 1, ranks); });

  const auto views = dissimilarities::of_table(own_random(20'867, 10, ranks), {}, ranks);
  mrdca_state state = mrdca_start(views, iota(12).as_column());
  measure("MRDCA, n = 20,867, 10 views, K = 12", [&] { return mrdca_iteration(views, state); });
}

/// The heat workload. Prints the least of three runs, each as long as its slowest rank.
void print_seconds(std::int64_t samples, const communicator& ranks) {
  const workloads::cases all = workloads::heat(samples, 0), test = workloads::heat(queries, 1);
  const row_range own = ranks.share_of(samples);
  const grnn network({slice(all.inputs, own.begin, own.end), ranks},
                     {slice(all.targets, own.begin, own.end), ranks},
                     {.scale = workloads::heat_scale});
  const double error = rmse(network.predict(test.inputs), test.targets);

  const auto slowest = [&](double seconds) {
    return std::ranges::max(ranks.all_gather(std::llround(seconds * 1e6)));
  };
  std::int64_t wall = INT64_MAX, cpu = INT64_MAX;
  for (int run = 0; run < 3; ++run) {
    const auto start = std::chrono::steady_clock::now();
    const std::clock_t start_cpu = std::clock();
    to_vector(network.predict(test.inputs));
    const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
    cpu = std::min(cpu, slowest(static_cast<double>(std::clock() - start_cpu) / CLOCKS_PER_SEC));
    wall = std::min(wall, slowest(taken.count()));
  }
  if (ranks.rank() == 0) fmt::print("{}e-6\t{}e-6\t{}\n", wall, cpu, error);
}

}  // namespace

/// With a number of samples it times the GRNN, and without one it counts bytes.
int main(int argc, char** argv) try {
  const mpi::session job;
  argc > 1 ? print_seconds(std::stoll(argv[1]), job.world()) : print_bytes(job.world());
} catch (const std::exception& cause) {
  fmt::print(stderr, "{}\n", cause.what());
  return 1;
}
