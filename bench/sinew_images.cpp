// Recognising faces, in a batch and one at a time.
#include "faces.hpp"

using namespace sinew;

void bench::sinew_images(const request& asked) {
  const reporter report = on_device();
  const neocognitron net = ten_people();
  const std::int64_t side = net.options().side, batch = asked.size >> 16;

  if (asked.detail != "one") {
    const ndarray<float, 3> images = random_images(net, batch);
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
