// A small convolutional network that learns digits, with Adam and its gradients inside one loop.
#pragma once

#include "sinew/sinew.hpp"
#include "tour/digit_images.hpp"

namespace tour {

using namespace sinew;

/// Eight filters of 5 x 5 pixels, a rectifier, pooling to 6 x 6 places, and a dense layer.
struct network {
  ndarray<float, 4> filters;
  matrix<float> dense;
  vector<float> bias;

  /// A row for each image, with a score for each class.
  [[nodiscard]] matrix<float> scores(const ndarray<float, 4>& images) const {
    const auto maps = max_pool<2, 3>(maximum(0, conv(images, filters, {.stride = 2})), 2);
    return matmul(reshape(maps, -1, dense.rows()), dense) + bias;
  }
};

/// Adam (Kingma and Ba, 2015). The result takes `weights` down a `slope` at step `t`.
template <class Weights>
auto adam(Weights& weights) {
  return [&weights, m = Weights(zeros_like(weights)), v = Weights(zeros_like(weights))](
             const Weights& slope, const auto& t) mutable {
    m = 0.9 * m + 0.1 * slope;
    v = 0.999 * v + 0.001 * square(slope);
    weights -= 0.01 * (m / (1 - pow(0.9, t + 1))) / (sqrt(v / (1 - pow(0.999, t + 1))) + 1e-8);
  };
}

/// Descends the cross-entropy of 32 random images at each step.
inline network train(const labelled_images& data, std::int64_t classes, std::int64_t steps) {
  network net{0.2 * normal(1, 8, 1, 5, 5), 0.05 * normal(2, 8 * 6 * 6, classes), zeros(classes)};
  auto step_filters = adam(net.filters);
  auto step_dense = adam(net.dense);
  auto step_bias = adam(net.bias);
  loop(steps, [&](auto t) {
    const auto batch = integers(seed_of(3, t), 0, data.labels.size(), 32);
    const auto loss = [&](const auto&... weights) {
      const auto log_chances = log_softmax(network{weights...}.scores(data.pixels[batch]));
      return -mean(dot<1>(one_hot<float>(data.labels[batch], classes), log_chances));
    };
    const auto [by_filters, by_dense, by_bias] = grad(loss, net.filters, net.dense, net.bias);
    step_filters(by_filters, t);
    step_dense(by_dense, t);
    step_bias(by_bias, t);
  });
  return net;
}

inline std::string show_digits(const digit_sets& data) {
  const network net = train(data.train, data.classes, 500);
  const auto is_right = argmax<1>(net.scores(data.test.pixels)) == data.test.labels;
  return fmt::format("After 500 steps on {} images, it is right about {} of {} others.",
                     data.train.labels.size(), count(is_right), is_right.size());
}

}  // namespace tour
