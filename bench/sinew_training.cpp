// Training the Neocognitron `faces` on the first five photographs of ten people.
#include <sinew/algorithms/neocognitron.hpp>

#include "common/images/image_set.hpp"
#include "sinew_bench.hpp"

using namespace sinew;

void bench::sinew_training(const std::filesystem::path& people) {
  constexpr std::int32_t classes = 10, each = 5;
  const std::int64_t side = neocognitron_options().side;
  const app::image_set found = app::open_images({&people, 1}, {.labels = {}, .labelled = true});
  ndarray<float, 3> images(classes * each, side, side);
  std::vector<std::int32_t> labels;
  std::int32_t person = -1, taken = 0;
  for (std::size_t i = 0; i < found.entries.size(); ++i) {
    if (i == 0 || found.entries[i].label != found.entries[i - 1].label) ++person, taken = 0;
    if (person >= classes || taken++ >= each) continue;
    const app::grey_image face = found.read(i);
    images[std::ssize(labels)] =
        area_average(ndarray<float, 3>(1, face.rows, face.cols, face.pixels), side)[0];
    labels.push_back(person);
  }

  neocognitron_weights learnt;
  const double seconds = device_seconds(
      [&] { learnt = neocognitron::train(images, vector<std::int32_t>(labels)).weights(); });
  on_device()(fmt::format("training, to {}, {} and {} planes", learnt.s[0].planes(),
                          learnt.s[1].planes(), learnt.s[2].planes()),
              seconds, 0);
}
