// neocognitron train
#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "common/images/distorted_glyphs.hpp"
#include "common/input_error.hpp"
#include "common/output_file.hpp"
#include "common/text.hpp"
#include "neocognitron/commands.hpp"
#include "neocognitron/examination.hpp"

namespace app {
namespace {

// The network keeps a plane for each image, and a number for each image and each of its class.
// All of MNIST fits.
constexpr std::int64_t most_learnt = 1 << 16;
constexpr std::int64_t most_likenesses = 1 << 29;

// With no images left over, at most this many of those learnt are tested.
constexpr std::size_t most_retested = 1000;

constexpr std::int64_t largest_digit_side = 32;
// Of each digit, the images that are drawn, and those learnt unless the user says otherwise.
constexpr std::int64_t glyphs_drawn = 30, glyphs_learnt = 20;

// The images of a set, parted into those to learn and those to test on.
struct lesson {
  std::vector<std::string> classes;  // In natural order.
  std::vector<std::size_t> learnt;
  std::vector<std::int32_t> labels;  // Of those learnt.
  std::vector<std::size_t> left_over;

  lesson(const image_set& set, std::optional<std::int64_t> per_class) {
    std::map<std::string, std::int64_t, natural_order> sizes;
    std::int64_t largest = 0;
    for (std::size_t i = 0; i < set.entries.size(); ++i) {
      std::int64_t& size = sizes[set.entries[i].label];
      if (size == per_class) {
        left_over.push_back(i);
      } else {
        learnt.push_back(i);
        largest = std::max(largest, ++size);
      }
    }
    if (sizes.size() < 2) {
      throw input_error(fmt::format(
          "{} has only the class {}. Name a folder that has a subfolder for each of two or more.",
          set.source, in_quotes(sizes.begin()->first)));
    }
    if (std::ssize(learnt) > most_learnt || std::ssize(learnt) * largest > most_likenesses) {
      throw input_error(fmt::format(
          "{} with {} in one class are past the limit of {} images, and of {} for their number "
          "times the largest class. --train-per-class takes fewer.",
          counted(std::ssize(learnt), "image"), with_commas(largest), with_commas(most_learnt),
          with_commas(most_likenesses)));
    }
    for (const auto& [name, size] : sizes) classes.push_back(name);
    for (const std::size_t i : learnt) {
      const auto found = std::ranges::lower_bound(classes, set.entries[i].label, natural_order());
      labels.push_back(static_cast<std::int32_t>(found - classes.begin()));
    }
  }

  std::vector<std::size_t> tested() const {
    if (!left_over.empty()) return left_over;
    std::vector<std::size_t> spread(std::min(learnt.size(), most_retested));
    for (std::size_t i = 0; i < spread.size(); ++i)
      spread[i] = learnt[i * learnt.size() / spread.size()];
    return spread;
  }
};

std::string preset_for(const grey_image& image) {
  return std::max(image.rows, image.cols) <= largest_digit_side ? "digits" : "faces";
}

sinew::ndarray<float, 3> upload(const image_feed& feed, std::span<const std::size_t> places) {
  progress_bar progress("Reading", std::ssize(places));
  return sinew::ndarray<float, 3>(places.size(), feed.side, feed.side,
                                  feed.pixels(places, progress));
}

sinew::neocognitron learn(const sinew::ndarray<float, 3>& images, const lesson& parts,
                          const sinew::neocognitron_options& settings) {
  progress_bar progress("Training", std::ssize(parts.learnt));
  try {
    return sinew::neocognitron::train(images, sinew::vector<std::int32_t>(parts.labels), settings,
                                      [&](std::int64_t count) { progress.advance(count); });
  } catch (const sinew::blank_images&) {
    throw input_error("the images are blank, so there is nothing to learn.");
  }
}

void summarize(summary& results, const lesson& parts, const sinew::neocognitron& net) {
  const std::int64_t learnt = std::ssize(parts.learnt), tested = std::ssize(parts.tested());
  results.set("learnt", learnt);
  results.set("held_out", !parts.left_over.empty());
  results.say("Learnt", counted(learnt, "image"));
  results.say("Tested on", parts.left_over.empty() ? with_commas(tested) +
                                                         " of the same; a --train-per-class below "
                                                         "a class's size keeps some back"
                                                   : counted(tested, "other image"));
  const auto& [first, second, last] = net.weights().s;
  if (std::max(first.planes(), second.planes()) == net.options().most_planes) {
    results.warn(
        fmt::format("a stage stopped growing at its limit of {} planes. The images may "
                    "be noisy, or suit another --preset.",
                    with_commas(net.options().most_planes)));
  }
  if (last.planes() < learnt) {
    results.warn(fmt::format("{} gave no plane, being blank to the network.",
                             counted(learnt - last.planes(), "image")));
  }
}

}  // namespace

void train_neocognitron(const neocognitron_arguments& given, const common_options& options) {
  summary results;
  options.open_device(results);
  const bool on_glyphs = given.images.empty();
  if (on_glyphs && !given.labels.empty())
    throw input_error("--labels needs an IDX file of IMAGES.");
  image_set set = on_glyphs ? distorted_glyphs(glyphs_drawn, options.seed.value_or(0))
                            : open_images(given.images, {.labels = given.labels, .labelled = true});
  const lesson parts(
      set, on_glyphs ? given.train_per_class.value_or(glyphs_learnt) : given.train_per_class);
  const std::string preset = given.preset ? *given.preset : preset_for(set.read(0));
  const sinew::neocognitron_options settings = preset_named(preset);
  const image_feed feed{std::move(set), settings.side, given.invert};
  feed.summarize(results);

  const sinew::ndarray<float, 3> images = upload(feed, parts.learnt);
  prepare_folder(options.out);
  const neocognitron_model model{preset, parts.classes, learn(images, parts, settings)};
  model.save(options.out / "model");
  model.summarize(results);
  summarize(results, parts, model.net);

  const examination answers(model, feed, parts.tested(), options.out);
  answers.summarize(results);
  report::page page("A Neocognitron trained on " + feed.title(), results);
  answers.draw(page);
  options.finish(results, page);
}

}  // namespace app
