#include <sinew/algorithms/perceptron.hpp>
#include <sinew/algorithms/sieve.hpp>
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
    report(sizes.name(), taken / static_cast<double>(sizes.steps),
           trace.error[sizes.steps - 1].value());
  }

  // The time of a step includes its share of drawing the round, and of testing after it.
  const perceptron_case task;
  const matrix<float> patterns(task.classes, task.inputs, task.patterns);
  const vector<std::int32_t> labels = iota<std::int32_t>(task.classes);
  perceptron_trace rounds;
  double taken = device_seconds(
      [&] { rounds = perceptron(task.inputs, task.classes).train(patterns, labels, task.rounds); });
  report("perceptron 34x36", taken / static_cast<double>(task.steps()),
         static_cast<double>(rounds.mistakes.size()));

  std::int64_t primes = 0;
  taken = device_seconds([&] { primes = count_primes(sieve_limit); });
  report("sieve", taken, static_cast<double>(primes));
}
