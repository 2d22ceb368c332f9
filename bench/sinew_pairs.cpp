#include <sinew/algorithms/grnn.hpp>
#include <sinew/algorithms/kmeans.hpp>
#include <sinew/algorithms/mrdca.hpp>

#include "pair_workloads.hpp"
#include "sinew_bench.hpp"

using namespace sinew;

namespace bench {
namespace {

double digest_of_first(const matrix<float>& rows) {
  return digest(to_vector(slice(rows, 0, checked_rows)));
}

void time_on_device(const grnn_case& task) {
  const matrix<float> queries = device_matrix(task.queries, task.features, 1);
  const grnn net(device_matrix(task.samples, task.features, 2),
                 device_matrix(task.samples, task.outputs, 3), {.sigma = task.sigma});
  matrix<float> y;
  const double taken = device_seconds([&] { y = net.predict(queries); });
  on_device()(task.name(), taken, digest_of_first(y));
}

void time_on_device(const nearest_case& task) {
  const matrix<float> queries = device_matrix(task.points, task.features, 1);
  const matrix<float> points = device_matrix(task.points, task.features, 2);
  matrix<float> distances;
  matrix<std::int64_t> indices;
  const double taken = device_seconds([&] {
    fuse([&] {
      const auto found = smallest<1>(sqdist(queries, points), task.k);
      distances = found.values;
      indices = found.indices;
    });
  });
  on_device()(task.name(), taken, digest_of_first(distances));
}

void time_on_device(const kmeans_case& task) {
  const matrix<float> points = device_matrix(task.points, task.features, 1);
  const matrix<float> start = slice(points, 0, task.clusters);
  matrix<float> centers;
  const double taken = device_seconds([&] { kmeans_iteration(points, centers = start); });
  on_device()(task.name(), taken, digest(to_vector(centers)));
}

void time_on_device(const mrdca_case& task) {
  constexpr std::int64_t most_bytes = 200'000'000;
  profiler::reset_peak();
  const auto views = dissimilarities::of_table(device_matrix(task.objects, task.views, 1));
  const mrdca_state start = mrdca_start(views, iota(task.clusters).as_column());
  mrdca_state state;
  const double taken = device_seconds([&] { mrdca_iteration(views, state = start); });
  fmt::print(stderr, "{}: at most {} MB on the device\n", task.name(),
             profiler::peak_bytes() / 1'000'000);
  if (profiler::peak_bytes() > most_bytes) throw error(task.name() + " took over 200 MB");
  on_device()(task.name(), taken, sum(state.costs).value());
}

}  // namespace

void sinew_pairs(const request& asked) {
  const auto run = [&](const auto& task) {
    if (task.name().find(asked.detail) != std::string::npos) time_on_device(task);
  };
  std::ranges::for_each(grnn_cases(asked.size), run);
  run(nearest_case(asked.size));
  std::ranges::for_each(kmeans_cases(asked.size), run);
  std::ranges::for_each(mrdca_cases(asked.size), run);
}

}  // namespace bench
