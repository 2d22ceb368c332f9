// The Neocognitron `faces`. peers/images.py has the same network.
#pragma once

#include <sinew/algorithms/neocognitron.hpp>

#include "sinew_bench.hpp"

namespace bench {

/// As many planes as ten people's 50 faces grow. Time does not depend on the weights, so they are
/// the usual data, with an inhibition at which most cells respond.
inline sinew::neocognitron ten_people() {
  using namespace sinew;
  constexpr std::array<std::int64_t, 4> planes{2, 33, 54, 50};
  const neocognitron_options options;
  neocognitron_weights weights;
  for (std::size_t l = 0; l < weights.s.size(); ++l) {
    const std::int64_t area = options.s[l].window.area, inputs = planes[l], made = planes[l + 1];
    const auto a = device_data(area * area * inputs * made, static_cast<std::uint32_t>(l + 2));
    weights.s[l] = {reshape(a, area, area, inputs, made),
                    full<float>(0.2 * static_cast<double>(area * area) * std::sqrt(inputs), made)};
  }
  weights.labels = vector<std::int32_t>(planes.back()).fill([](int k) { return k / 5; });
  return {weights, options};
}

inline sinew::ndarray<float, 3> random_images(const sinew::neocognitron& net, std::int64_t count) {
  const std::int64_t side = net.options().side;
  return reshape(device_data(count * side * side, 1), count, side, side);
}

}  // namespace bench
