// neocognitron classify
#include <numeric>

#include "common/output_file.hpp"
#include "neocognitron/commands.hpp"
#include "neocognitron/examination.hpp"

namespace app {

void classify_images(const neocognitron_arguments& given, const common_options& options) {
  summary results;
  options.open_device(results);
  const neocognitron_model model = neocognitron_model::load(given.model);
  results.say("Model", given.model.string());
  model.summarize(results);

  const image_feed feed{open_images(given.images, {.labels = given.labels}),
                        model.net.options().side, given.invert};
  feed.summarize(results);
  std::vector<std::size_t> places(feed.set.entries.size());
  std::iota(places.begin(), places.end(), 0);
  prepare_folder(options.out);
  const examination answers(model, feed, places, options.out);
  answers.summarize(results);

  report::page page(feed.title() + ", recognised by a Neocognitron", results);
  answers.draw(page);
  options.finish(results, page);
}

}  // namespace app
