// perceptron classify
#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <stdexcept>

#include "common/csv_writer.hpp"
#include "common/input_file.hpp"
#include "common/interrupt.hpp"
#include "common/output_file.hpp"
#include "common/progress.hpp"
#include "common/report/confusion.hpp"
#include "common/text.hpp"
#include "perceptron/commands.hpp"
#include "perceptron/pictures.hpp"

namespace app {
namespace {

// Enough to hide a transfer, in 8 MB of the host's memory for numbers and 4 MB for names.
constexpr std::int64_t batch_values = 1 << 20, most_batch_rows = 1 << 16;

// `with_lines` starts each row with its line in the table, which is the only way to match the two
// files once rows have been skipped.
report::confusion write_predictions(const std::filesystem::path& path,
                                    const perceptron_model& model, table_reader& reader,
                                    bool with_lines, summary& results) {
  const interrupt_guard guard;
  std::vector<std::string> header;
  if (with_lines) header.emplace_back("line");
  if (reader.schema().label) header.emplace_back("label");
  header.emplace_back("prediction");
  csv_writer file(path, header);

  const std::set<std::string> classes(model.classes.begin(), model.classes.end());
  report::confusion answers;
  std::int64_t count = 0, strangers = 0;
  {
    progress_bar progress("Classifying", std::nullopt);
    const std::int64_t batch = std::min(batch_values / model.weights.cols() + 1, most_batch_rows);
    for (row_batch rows; !interrupted() && (rows = reader.read(batch)).rows() != 0;) {
      const std::vector<std::string> predicted = model.predict(rows, reader.schema());
      for (std::size_t i = 0; i < predicted.size(); ++i) {
        if (with_lines) file.add(rows.lines[i]);
        if (!rows.labels.empty()) file.add(rows.labels[i]);
        file.add_row(predicted[i]);
      }
      answers.add(predicted, rows.labels);
      strangers += std::ranges::count_if(
          rows.labels, [&](const std::string& label) { return !classes.contains(label); });
      count += rows.rows();
      progress.advance(rows.rows());
    }
  }
  if (interrupted()) throw std::runtime_error("stopped. Nothing was written.");
  file.commit();
  results.count_rows(reader.schema(), count, reader.skipped());
  if (strangers > 0) {
    results.warn(fmt::format("the model never saw the labels of {}, which count as wrong.",
                             counted(strangers, "row")));
  }
  return answers;
}

}  // namespace

void classify_table(const perceptron_arguments& given, const common_options& options) {
  summary results;
  options.open_device(results);
  const perceptron_model model = perceptron_model::load(given.model);
  results.set("converged", model.converged);
  results.say("Model", given.model.string() + (model.converged ? "" : ", which did not converge"));

  table_options table = given.table;
  table.features = model.feature_names;
  const auto reader = open_table(given.data, table);
  results.describe(reader->schema());

  prepare_folder(options.out);
  const report::confusion answers = write_predictions(options.out / "predictions.csv", model,
                                                      *reader, table.skips_rows(), results);
  answers.summarize(results);

  report::page page(short_name(given.data) + ", classified by a perceptron", results);
  answers.draw(page);
  draw_weights(page, model, reader->schema());
  options.finish(results, page);
}

}  // namespace app
