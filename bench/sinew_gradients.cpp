// Gradients of a pair formula and of a simulation, and whole training runs. peers/gradients.py has
// the same work.
#include <cmath>

#include "sinew_bench.hpp"

using namespace sinew;

namespace bench {
namespace {

/// Times `compute`, which gives a tuple of containers. The digest is that of their squares.
template <class Compute>
void time_row(const std::string& name, const Compute& compute) {
  profiler::reset_peak();
  const std::int64_t launches = profiler::number_launches();
  auto results = compute();
  fmt::print(stderr, "{}: {} launches, at most {:.1f} MB on the device\n", name,
             profiler::number_launches() - launches,
             static_cast<double>(profiler::peak_bytes()) / 1e6);
  const double taken = device_seconds([&] { results = compute(); });
  on_device()(
      name, taken,
      std::apply([](const auto&... each) { return (digest(to_vector(square(each))) + ...); },
                 results));
}

void time_pairs(std::int64_t n) {
  const matrix<float> x = device_matrix(n, 3, 1), y = device_matrix(n, 3, 2);
  const vector<float> b = device_data(n, 3);
  const auto energy = [&](const auto& u, const auto& v) {
    return sum(square(sum<1>(exp(-sqdist(u, v)) * b)));
  };
  time_row("gradient of pairs", [&] { return grad(energy, x, y); });
}

void time_pendulums(std::int64_t n) {
  const vector<float> start = device_data(n, 1), seen = device_data(n, 2),
                      stiffness = device_data(n, 3) + 1;
  const auto miss = [&](const auto& k) {
    vector<float> angle = start, speed = zeros_like(start);
    loop(1000, [&] {
      speed -= 0.01 * k * sin(angle);
      angle += 0.01 * speed;
    });
    return sum(square(angle - seen));
  };
  time_row("gradient of pendulums",
           [&] { return std::tuple(vector<float>(grad(miss, stiffness))); });
}

struct network {
  std::int64_t batches, batch, inputs, hidden, outputs;
};

void time_training(const char* name, const network& net) {
  const auto centred = [](std::int64_t rows, std::int64_t cols, std::uint32_t salt) {
    return 2 * device_matrix(rows, cols, salt) - 1;
  };
  const auto batches = [&](std::int64_t width, std::uint32_t salt) -> ndarray<float, 3> {
    return reshape(centred(net.batches * net.batch, width, salt), net.batches, net.batch, width);
  };
  const auto xs = batches(net.inputs, 1), ys = batches(net.outputs, 2);
  const matrix<float> first_v = centred(net.inputs, net.hidden, 3) / std::sqrt(net.inputs),
                      first_w = centred(net.hidden, net.outputs, 4) / std::sqrt(net.hidden);
  time_row(name, [&] {
    matrix<float> v = first_v, w = first_w;
    loop(net.batches, [&](auto t) {
      const auto loss = [&](const auto& inner, const auto& outer) {
        return mean(square(matmul(tanh(matmul(xs[t], inner)), outer) - ys[t]));
      };
      const auto [by_v, by_w] = grad(loss, v, w);
      v -= 0.05 * by_v;
      w -= 0.05 * by_w;
    });
    return std::tuple(v, w);
  });
}

}  // namespace

void sinew_gradients(const request& asked) {
  const auto is_asked = [&](const char* word) {
    return asked.detail.empty() || asked.detail == word;
  };
  const std::int64_t size = asked.size;
  if (is_asked("pairs")) time_pairs(std::llround(2 * std::sqrt(size)));
  if (is_asked("pendulums")) time_pendulums(size >> 12);
  if (is_asked("small")) time_training("descent, small", {1000, 32, 16, 32, 4});
  if (is_asked("large"))
    time_training("descent, large",
                  {std::max<std::int64_t>(100 * size >> 28, 1), 1024, 784, 512, 10});
}

}  // namespace bench
