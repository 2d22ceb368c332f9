// Convolutions and pooling. A batch has the axes image, channel, row and column.
#include "everyday.hpp"

void bench::everyday::add_convolutions(suite& all) {
  // The weights' axes are output channel, input channel, row and column.
  const auto layer = [](const trial& t, const ndarray<float, 4>& x, int outputs, int side,
                        int stride) {
    const auto w = centred(2, outputs, x.shape()[1], side, side);
    t.time(
        [&](const auto& x, const auto& w) -> ndarray<float, 4> {
          return conv(x, w, {.stride = stride, .padding = side / 2});
        },
        x, w);
  };
  all.add("convolution, 3 x 3",
          [=](const trial& t) { layer(t, centred(1, t.linear(64), 64, 56, 56), 64, 3, 1); });
  all.add("convolution, 1 x 1",
          [=](const trial& t) { layer(t, centred(1, t.linear(64), 256, 28, 28), 128, 1, 1); });
  all.add("convolution, 7 x 7 by 2",
          [=](const trial& t) { layer(t, centred(1, t.linear(32), 3, 224, 224), 64, 7, 2); });

  all.add("convolution, depthwise", [](const trial& t) {
    const auto x = centred(1, t.linear(64), 128, 56, 56);
    const auto w = centred(2, 128, 1, 3, 3);
    t.time(
        [&](const auto& x, const auto& w) -> ndarray<float, 4> {
          return conv(x, w, {.padding = 1, .groups = 128});
        },
        x, w);
  });
  all.add("5 x 5 filter of an image", [](const trial& t) {
    const auto image = centred(1, t.squared(4096), t.squared(4096)), w = centred(2, 5, 5);
    t.time([&](const auto& image, const auto& w) -> matrix<float> { return correlate(image, w); },
           image, w);
  });
  all.add("63 taps over signals", [](const trial& t) {
    const auto signals = centred(1, t.linear(256), 48000);
    const auto taps = centred(2, 63);
    t.time([&](const auto& signals,
               const auto& taps) -> matrix<float> { return correlate(signals, taps); },
           signals, taps);
  });
  all.add("max pool, 3 x 3 by 2", [](const trial& t) {
    const auto x = centred(1, t.linear(64), 64, 112, 112);
    t.time([&](const auto& x) -> ndarray<float, 4> { return max_pool<2, 3>(x, 3, 2); }, x);
  });
  all.add("mean pool, 2 x 2", [](const trial& t) {
    const auto x = centred(1, t.linear(64), 64, 112, 112);
    t.time([&](const auto& x) -> ndarray<float, 4> { return mean_pool<2, 3>(x, 2); }, x);
  });
}
