#include "neocognitron/examination.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "common/csv_writer.hpp"
#include "common/interrupt.hpp"
#include "common/text.hpp"

namespace app {
namespace {

// Enough to fill a GPU, and about a second's work for a CPU.
constexpr std::size_t batch_images = 512;

constexpr std::size_t most_shown = 48;

}  // namespace

examination::examination(const neocognitron_model& model, const image_feed& feed,
                         std::span<const std::size_t> places, const std::filesystem::path& folder)
    : model_(model) {
  const interrupt_guard guard;
  const bool with_labels = std::ranges::any_of(
      places, [&](std::size_t place) { return !feed.set.entries[place].label.empty(); });
  std::vector<std::string> header{"image", "score", "prediction"};
  if (with_labels) header.insert(header.begin() + 1, "label");
  csv_writer file(folder / "predictions.csv", header);

  progress_bar progress("Recognising", std::ssize(places));
  const std::int64_t size = feed.side * feed.side;
  while (!places.empty() && !interrupted()) {
    const auto batch = places.first(std::min(places.size(), batch_images));
    const std::vector<float> pixels = feed.pixels(batch, progress);
    const sinew::recognition found =
        model.net.recognise(sinew::ndarray<float, 3>(batch.size(), feed.side, feed.side, pixels));
    const std::vector<std::int32_t> labels = to_vector(found.labels);
    const std::vector<float> scores = to_vector(found.scores);
    unknown_ += std::ranges::count(labels, sinew::recognition::unknown);
    for (std::size_t i = 0; i < batch.size(); ++i) {
      const auto own = pixels.begin() + static_cast<std::int64_t>(i) * size;
      answered_image answered{feed.set.entries[batch[i]],
                              model.name_of(labels[i]),
                              {feed.side, feed.side, {own, own + size}}};
      file.add(answered.entry.name);
      if (with_labels) file.add(answered.entry.label);
      file.add_row(scores[i], answered.answer);
      count(std::move(answered));
    }
    places = places.subspan(batch.size());
  }
  if (interrupted()) throw std::runtime_error("stopped. No predictions were written.");
  file.commit();
}

void examination::count(answered_image answered) {
  const std::string& label = answered.entry.label;
  ++tested_;
  answers_.add(std::span(&answered.answer, 1), std::span(&label, label.empty() ? 0 : 1));
  if (first_.size() < most_shown) first_.push_back(answered);
  if (label.empty()) return;
  ++labelled_;
  if (label == answered.answer) return;
  ++wrong_;
  if (std::ranges::count(model_.classes, label) == 0) ++strangers_;
  if (mistakes_.size() < most_shown) mistakes_.push_back(std::move(answered));
}

void examination::summarize(summary& results) const {
  results.set("tested", tested_);
  results.set("unknown", unknown_);
  answers_.summarize(results);
  if (unknown_ > 0) results.say("Unknown", counted(unknown_, "image") + " that no plane answered");
  if (tested_ == 1) results.say("Answer", printable(first_[0].answer));
  if (strangers_ > 0) {
    results.warn(fmt::format("the model never saw the labels of {}, which count as wrong.",
                             counted(strangers_, "image")));
  }
}

void examination::draw(report::page& page) const {
  const auto shown = [](const std::vector<answered_image>& some, std::int64_t all) {
    return std::ssize(some) == all
               ? std::string()
               : fmt::format("The first {} of {}. ", some.size(), with_commas(all));
  };
  answers_.draw_matrix(page);
  if (wrong_ > 0) {
    page.add_section("Mistakes", shown(mistakes_, wrong_) + "Each is shown as the network saw it.",
                     answer_gallery(mistakes_));
  } else if (labelled_ > 0) {
    page.add_section("Mistakes", "There were none.", {});
  }
  if (labelled_ == 0) {
    page.add_section("Images", shown(first_, tested_) + "Each is shown as the network saw it.",
                     answer_gallery(first_));
  }
  draw_features(page, model_);
  draw_layers(page, model_, first_[0]);
}

}  // namespace app
