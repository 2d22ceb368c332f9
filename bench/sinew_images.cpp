// The Neocognitron `faces`. peers/images.py has the same network.
#include <sinew/algorithms/neocognitron.hpp>

#include "sinew_bench.hpp"

using namespace sinew;

namespace {

/// As many planes as ten people's 50 faces grow. Time does not depend on the weights, so they are
/// the usual data, with an inhibition at which most cells respond.
neocognitron ten_people() {
  constexpr std::array<std::int64_t, 4> planes{2, 33, 54, 50};
  const neocognitron_options options;
  neocognitron_weights weights;
  for (std::size_t l = 0; l < weights.s.size(); ++l) {
    const std::int64_t area = options.s[l].window.area, inputs = planes[l], made = planes[l + 1];
    const auto a =
        bench::device_data(area * area * inputs * made, static_cast<std::uint32_t>(l + 2));
    weights.s[l] = {reshape(a, area, area, inputs, made),
                    full<float>(0.2 * static_cast<double>(area * area) * std::sqrt(inputs), made)};
  }
  weights.labels = vector<std::int32_t>(planes.back()).fill([](int k) { return k / 5; });
  return {weights, options};
}

}  // namespace

void bench::sinew_images(const request& asked) {
  const reporter report = on_device();
  const neocognitron net = ten_people();
  const std::int64_t side = net.options().side, batch = asked.size >> 16;

  if (asked.detail != "one") {
    const ndarray<float, 3> images =
        reshape(device_data(batch * side * side, 1), batch, side, side);
    recognition found;
    const double taken = device_seconds([&] { found = net.recognise(images); });
    report(fmt::format("faces, each of {}", batch), taken / static_cast<double>(batch),
           digest(to_vector(slice(found.scores, 0, 8))));
  }
  if (asked.detail != "batch") {
    const std::vector<float> pixels = host_data(side * side, 1);
    float score = 0;
    const double taken = seconds([&] {
      score = to_vector(net.recognise(ndarray<float, 3>(1, side, side, pixels)).scores)[0];
    });
    report("one face, upload to answer", taken, score);
  }
}
