#include <sinew/algorithms/ubisom.hpp>

#include "sinew_bench.hpp"

using namespace sinew;

void bench::sinew_loops() {
  const reporter report = on_device();
  for (const ubisom_case& sizes : ubisom_cases) {
    const matrix<float> stream = device_matrix(sizes.steps, sizes.features, 5);
    ubisom som(sizes.features, {.rows = sizes.rows, .cols = sizes.cols});
    som.set_map(device_matrix(sizes.rows * sizes.cols, sizes.features, 4));
    const ubisom_state start = som.state();
    ubisom_trace trace;
    const double taken = device_seconds([&] {
      som.restore(start);
      trace = som.train(stream);
    });
    report(sizes.name(), taken / static_cast<double>(sizes.steps), trace.error[sizes.steps - 1].value());
  }
}
