// perceptron train
#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "common/csv_writer.hpp"
#include "common/glyphs.hpp"
#include "common/input_error.hpp"
#include "common/input_file.hpp"
#include "common/output_file.hpp"
#include "common/progress.hpp"
#include "common/report/confusion.hpp"
#include "common/report/line_chart.hpp"
#include "common/text.hpp"
#include "common/to_device.hpp"
#include "perceptron/commands.hpp"
#include "perceptron/pictures.hpp"
#include "sinew/algorithms/perceptron.hpp"

namespace app {
namespace {

// With more, the label is likelier a measurement or an identifier than a class.
constexpr std::int64_t max_classes = 1000;
constexpr std::int64_t max_weights = 1 << 24;

// The rounds between two moves of the progress bar: well under a second's work on a CPU.
constexpr std::int64_t most_batch_updates = 1 << 27;
constexpr std::int64_t most_batch_rounds = 100;

// The classes, in the order of their first rows, and each row's number among them.
struct numbered_labels {
  std::vector<std::string> classes;
  std::vector<std::int32_t> numbers;

  explicit numbered_labels(const table& data) {
    if (!data.schema.label) {
      throw input_error(data.schema.source + " has no label column. Name it with --label COL.");
    }
    std::map<std::string, std::int32_t> known;
    for (const std::string& label : data.labels) {
      const auto [entry, is_new] = known.emplace(label, known.size());
      if (is_new) classes.push_back(label);
      numbers.push_back(entry->second);
    }
    const std::int64_t count = std::ssize(classes);
    if (count < 2 || count > max_classes) {
      throw input_error(fmt::format(
          "{}: the label, {}, has {}, and there must be 2 to {} classes. --label chooses another.",
          data.schema.source, in_quotes(data.schema.label->caption()),
          counted(count, "distinct value"), with_commas(max_classes)));
    }
    if (count * (std::ssize(data.schema.features) + 1) > max_weights) {
      throw input_error(fmt::format("{} classes of {} are past the limit of {} weights.", count,
                                    counted(std::ssize(data.schema.features), "feature"),
                                    with_commas(max_weights)));
    }
  }
};

// Returns the mistakes that were left after each round.
report::curve learn(perceptron_model& model, const sinew::matrix<float>& patterns,
                    const numbered_labels& labels, const perceptron_arguments& given,
                    std::uint64_t seed) {
  sinew::perceptron_options options{.seed = seed};
  options.rate = given.rate.value_or(options.rate);
  sinew::perceptron learner(patterns.cols(), std::ssize(labels.classes), options);
  const sinew::vector<std::int32_t> numbers(labels.numbers);
  const std::int64_t updates = sinew::perceptron::showings * patterns.size() * learner.classes();
  const auto batch = std::clamp<std::int64_t>(most_batch_updates / updates, 1, most_batch_rounds);

  progress_bar progress("Training", given.rounds);
  report::curve mistakes(1);
  while (!model.converged && learner.rounds() < given.rounds) {
    const sinew::perceptron_trace trace =
        learner.train(patterns, numbers, std::min(batch, given.rounds - learner.rounds()));
    model.converged = trace.converged;
    const std::vector<std::int64_t> counts = to_vector(trace.mistakes);
    mistakes.add(std::vector<float>(counts.begin(), counts.end()));
    progress.advance(std::ssize(counts));
  }
  model.weights = learner.weights();
  return mistakes;
}

void write_glyphs(const std::filesystem::path& path, const table& glyphs) {
  std::vector<std::string> header = glyphs.schema.feature_names();
  const std::size_t pixels = header.size();
  header.push_back(glyphs.schema.label->name);
  csv_writer file(path, header);
  for (std::size_t i = 0; i < glyphs.labels.size(); ++i) {
    for (std::size_t j = 0; j < pixels; ++j) file.add(glyphs.values[i * pixels + j]);
    file.add_row(glyphs.labels[i]);
  }
  file.commit();
}

void summarize(summary& results, const perceptron_model& model, std::int64_t rounds) {
  results.set("classes", model.classes);
  results.say("Classes", with_commas(std::ssize(model.classes)));
  results.add("scale", "Scaling", model.scale.name());
  results.set("rounds", rounds);
  results.set("converged", model.converged);
  results.say("Training", fmt::format("{} after {}", model.converged ? "converged" : "gave up",
                                      counted(rounds, "round")));
  if (model.converged) return;
  results.warn(fmt::format(
      "some rows are still wrong after {}. The classes may not be separable: no plane may part "
      "each from all the others. --rounds allows more.",
      counted(rounds, "round")));
}

}  // namespace

void train_perceptron(const perceptron_arguments& given, const common_options& options) {
  summary results;
  options.open_device(results);
  const bool on_glyphs = given.data.empty();
  const table data = on_glyphs ? glyph_table(given.glyphs.value_or(glyph_count))
                               : read_table(given.data, given.table);
  results.describe(data.schema);
  results.count_rows(data.schema, data.rows(), data.skipped);

  const numbered_labels labels(data);
  const scale_kind kind = given.scale.value_or(on_glyphs ? scale_kind::none : scale_kind::zscore);
  perceptron_model model{
      {}, scaling::fitted(kind, data), data.schema.feature_names(), labels.classes};
  const sinew::matrix<float> patterns = to_device(data, data.schema, model.scale);
  prepare_folder(options.out);
  const report::curve mistakes = learn(model, patterns, labels, given, options.seed.value_or(0));
  model.save(options.out / "model");
  if (on_glyphs) write_glyphs(options.out / "glyphs.csv", data);

  report::confusion answers;
  answers.add(model.predict(data, data.schema), data.labels);
  summarize(results, model, mistakes.steps());
  answers.summarize(results);

  report::page page(
      "A perceptron trained on " + (on_glyphs ? data.schema.source : short_name(given.data)),
      results);
  page.add_section("Learning, round by round",
                   "The rows that some neuron still answers wrongly. A round shows ten random rows "
                   "for each that there is, and training ends when this reaches 0.",
                   report::line_chart(mistakes, {}, "Rows still wrong"));
  if (on_glyphs) {
    draw_glyphs(page, model, data);
  } else {
    draw_weights(page, model, data.schema);
  }
  if (!model.converged) answers.draw(page);
  options.finish(results, page);
}

}  // namespace app
