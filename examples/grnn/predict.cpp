// grnn predict
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "common/input_error.hpp"
#include "common/input_file.hpp"
#include "common/output_file.hpp"
#include "common/progress.hpp"
#include "common/ranks.hpp"
#include "common/row_results.hpp"
#include "common/table/column_names.hpp"
#include "common/text.hpp"
#include "common/to_device.hpp"
#include "grnn/commands.hpp"
#include "grnn/features.hpp"
#include "grnn/pictures.hpp"
#include "job/job.hpp"
#include "sinew/algorithms/grnn.hpp"

namespace app {
namespace {

// A batch of queries is long enough to fill a GPU, and short enough for a CPU's progress bar.
constexpr std::int64_t batch_pairs = std::int64_t{1} << 31, least_batch_queries = 2048;
// Samples that are streamed are copied again for each batch, which then must hide that.
constexpr std::int64_t least_streamed_queries = 16384;

// Around a sigma that the user gave, the report only sketches the error.
constexpr int sketched_octaves = 3;
constexpr std::int64_t sketch_probes = 512;

// A table cut after its first `count` features. The targets may have no columns.
struct cases {
  table inputs, targets;

  cases(const table& all, std::size_t count)
      : inputs(columns_of(all, 0, count)),
        targets(columns_of(all, count, all.schema.features.size())) {}

  static table columns_of(const table& all, std::size_t first, std::size_t end) {
    table part{{{}, all.labels, all.lines}, all.schema, all.skipped};
    const auto kept = std::span(all.schema.features).subspan(first, end - first);
    part.schema.features.assign(kept.begin(), kept.end());
    for (std::size_t row = 0; row < all.values.size(); row += all.schema.features.size()) {
      for (std::size_t j = first; j < end; ++j) part.values.push_back(all.values[row + j]);
    }
    return part;
  }
};

// A last column of numbers is a target, even if it is named "class".
table_options reading(const predict_arguments& given) {
  table_options options = given.table;
  if (options.label.empty()) options.label = "none";
  return options;
}

cases read_samples(const predict_arguments& given, const sinew::communicator& ranks,
                   summary& results) {
  const table_share all = read_share(given.train, reading(given), ranks);
  const std::int64_t features = std::ssize(all.schema.features) - given.targets;
  if (features < 1) {
    throw input_error(
        fmt::format("{} has {} of numbers, so --targets {} leaves no feature.", all.schema.source,
                    counted(std::ssize(all.schema.features), "column"), given.targets));
  }
  if (all.shares.total() < 2 && given.per_feature) {
    throw input_error(all.schema.source + " has one row, and --per-feature must leave one out.");
  }
  if (all.shares.total() < 2 && (given.test.empty() || !(given.sigma || given.sigma_scale))) {
    throw input_error(all.schema.source +
                      " has one row, which cannot be left out. Give TEST and --sigma.");
  }
  cases samples(all, static_cast<std::size_t>(features));
  results.describe(samples.inputs.schema);
  results.set("targets", given.targets);
  results.set("target_names", samples.targets.schema.feature_captions());
  results.say("Targets",
              fmt::format("{}: {}", given.targets, listed(samples.targets.schema.features)));
  results.count_rows(all.schema, all.shares.total(), all.skipped);
  return samples;
}

cases read_queries(const predict_arguments& given, const cases& samples, summary& results) {
  table_options options = reading(given);
  options.features = samples.inputs.schema.feature_names();
  for (const column& target : samples.targets.schema.features)
    options.features.push_back(target.name);
  options.optional_features = samples.targets.schema.features.size();
  const table all = read_table(given.test, options);
  for (const std::string& warning : all.schema.warnings) results.warn(warning);
  for (const std::string& warning : all.schema.row_warnings) results.warn(warning);
  cases queries(all, samples.inputs.schema.features.size());
  results.say(
      "Queries",
      fmt::format("{} of {} ({}), {} targets{}", counted(all.rows(), "row"), all.schema.source,
                  all.schema.format, queries.targets.values.empty() ? "without" : "with",
                  all.skipped > 0 ? fmt::format("; {} skipped", with_commas(all.skipped)) : ""));
  return queries;
}

// The network, in the data's units. Every rank makes the same calls, and rank 0 gets the results.
class regression {
 public:
  regression(const cases& samples, const predict_arguments& given, std::uint64_t seed,
             const sinew::communicator& ranks)
      : ranks_(ranks),
        samples_(sinew::row_shares(samples.inputs.rows(), ranks).total()),
        inputs_(statistics_of(samples.inputs, ranks)),
        input_scale_(scaling::for_differences(given.scale.value_or(scale_kind::zscore), inputs_)),
        target_scale_(scaling::in_one_unit(statistics_of(samples.targets, ranks))),
        network_(fitted(samples, {.sigma = given.sigma,
                                  .scale = given.sigma_scale,
                                  .seed = seed,
                                  .per_feature = given.per_feature})) {
    if (!trials_.empty() || samples_ < 2) return;
    for (int octave = -sketched_octaves; octave <= sketched_octaves; ++octave) {
      const double sigma = std::ldexp(network_.sigma(), octave);
      trials_.push_back(trial(sigma, network_.leave_one_out_error(sigma)));
    }
  }

  // Only the `rows` of rank 0 count.
  std::vector<double> predict(const row_batch& rows, const table_schema& schema,
                              const char* activity) const {
    const std::int64_t all = ranks_.all_gather(rows.rows())[0];
    return in_batches(activity, all, [&](std::int64_t first, std::int64_t count) {
      row_batch batch;
      if (ranks_.rank() == 0) batch.append(rows, first, count);
      return network_.predict(ranks_.broadcast(to_device(batch, schema, input_scale_)));
    });
  }

  std::vector<double> leave_one_out() const {
    return in_batches("Leaving out", samples_, [&](std::int64_t first, std::int64_t count) {
      std::vector<std::int32_t> chosen(static_cast<std::size_t>(count));
      std::iota(chosen.begin(), chosen.end(), static_cast<std::int32_t>(first));
      return network_.leave_one_out(sinew::vector<std::int32_t>(chosen));
    });
  }

  feature_fit features(const table_schema& schema) const {
    const double unit = target_scale_.unit(), error = network_.leave_one_out_error();
    feature_fit fit{schema.feature_captions(),
                    {},
                    {},
                    network_.leave_one_out_error(network_.sigma()) * unit,
                    error * unit};
    progress_bar progress("Scrambling features", std::ssize(schema.features));
    for (std::int64_t j = 0; const double sigma : network_.sigmas()) {
      fit.sigmas.push_back(sigma * input_scale_.unit());
      fit.importances.push_back((network_.scrambled_error(j++) - error) * unit);
      progress.advance(1);
    }
    return fit;
  }

  surface pixels() const { return {inputs_, samples_}; }
  bool streamed() const { return streamed_; }
  double sigma() const { return network_.sigma() * input_scale_.unit(); }
  const std::string& scale_name() const { return input_scale_.name(); }
  const std::vector<report::point>& trials() const { return trials_; }

 private:
  report::point trial(double sigma, double error) const {
    return {sigma * input_scale_.unit(), error * target_scale_.unit()};
  }

  sinew::grnn fitted(const cases& samples, sinew::grnn_options options) {
    if (options.sigma) *options.sigma /= input_scale_.unit();
    if (options.scale) *options.scale /= input_scale_.unit();
    const bool searches = !options.sigma && !options.scale;
    if (!searches && !options.per_feature) options.probes = sketch_probes;
    progress_bar progress("Choosing sigma",
                          (searches ? sinew::grnn::trials : 0) +
                              (options.per_feature ? sinew::grnn::fitting_steps : 0));
    const auto blocks_of = [&](const table& part, const scaling& scale) {
      sinew::row_blocks blocks(std::ssize(part.schema.features), scale.apply(part, part.schema),
                               ranks_);
      streamed_ = std::ranges::count(ranks_.all_gather(streamed_ || blocks.streamed()), 1) > 0;
      return blocks;
    };
    return {blocks_of(samples.inputs, input_scale_), blocks_of(samples.targets, target_scale_),
            options,
            [&](double sigma, double error) {
              trials_.push_back(trial(sigma, error));
              progress.advance(1);
            },
            [&](double /*error*/) { progress.advance(1); }};
  }

  std::vector<double> in_batches(
      const char* activity, std::int64_t rows,
      const std::function<sinew::matrix<float>(std::int64_t, std::int64_t)>& estimate) const {
    progress_bar progress(activity, rows);
    const std::int64_t most =
        std::min(std::max(streamed_ ? least_streamed_queries : least_batch_queries,
                          batch_pairs * ranks_.size() / samples_),
                 network_.most_queries());
    const std::int64_t batches = (rows + most - 1) / most;
    std::vector<float> all;
    for (std::int64_t b = 0; b < batches; ++b) {
      // Batches of nearly one size share their kernels.
      const sinew::row_range part = sinew::even_part(rows, b, batches);
      const sinew::matrix<float> found = estimate(part.begin, part.size());
      if (ranks_.rank() == 0) std::ranges::copy(to_vector(found), std::back_inserter(all));
      progress.advance(part.size());
    }
    return target_scale_.invert(all);
  }

  sinew::communicator ranks_;
  std::int64_t samples_;
  column_statistics inputs_;
  bool streamed_ = false;
  scaling input_scale_, target_scale_;
  std::vector<report::point> trials_;
  sinew::grnn network_;
};

// In double, so that it is the error of the file that is written.
double rmse_of(std::span<const double> predicted, const table& truth) {
  double length = 0;
  for (std::size_t i = 0; i < predicted.size(); ++i)
    length = std::hypot(length, predicted[i] - truth.values[i]);
  return length / std::sqrt(static_cast<double>(truth.rows()));
}

/// The error, beside that of predicting each target's mean for every query.
void add_errors(summary& results, std::span<const double> predicted, const table& truth) {
  const std::size_t width = truth.schema.features.size();
  std::vector<double> means(predicted.size());
  for (std::size_t i = 0; i < means.size(); ++i) {
    const std::size_t row = i / width;
    means[i % width] += (truth.values[i] - means[i % width]) / static_cast<double>(row + 1);
  }
  for (std::size_t i = width; i < means.size(); ++i) means[i] = means[i - width];
  const double error = rmse_of(predicted, truth), constant = rmse_of(means, truth);
  results.add("rmse", "RMSE", error);
  results.add("constant_rmse", "RMSE of a constant", constant);
  if (constant > 0) results.add("r_squared", "R²", 1 - std::pow(error / constant, 2));
}

void write_predictions(const std::filesystem::path& path, const table& truth,
                       const table_schema& targets, std::span<const double> predicted,
                       bool with_lines) {
  std::vector<std::string> header = truth.schema.feature_captions();
  for (const column& target : targets.features) header.push_back("predicted " + target.caption());
  write_row_results(path, truth, with_lines, header, [&](csv_writer& file, std::size_t i) {
    for (const auto values : {std::span<const double>(truth.values), predicted}) {
      const std::size_t width = values.size() / truth.lines.size();
      for (const double value : values.subspan(i * width, width)) file.add(value);
    }
  });
}

}  // namespace

void predict(const predict_arguments& given, const common_options& options,
             const sinew::communicator& ranks) {
  summary results = start_job(options, ranks);
  const cases samples = read_samples(given, ranks, results);
  const bool leaves_out = given.test.empty();
  if (leaves_out) results.say("Queries", "each sample, left out in turn");
  cases queries(table{{}, samples.inputs.schema}, samples.inputs.schema.features.size());
  if (ranks.rank() == 0) {
    if (!leaves_out) queries = read_queries(given, samples, results);
    prepare_folder(options.out);
  }

  const regression model(samples, given, options.seed.value_or(0), ranks);
  const std::vector<double> predicted =
      leaves_out ? model.leave_one_out()
                 : model.predict(queries.inputs, queries.inputs.schema, "Predicting");
  const table truth = leaves_out ? table{gathered(samples.targets, ranks), samples.targets.schema}
                                 : queries.targets;
  const surface square = model.pixels();
  const std::vector<double> shades = model.predict(square.pixels, samples.inputs.schema, "Drawing");
  const std::optional<feature_fit> fit =
      given.per_feature ? std::optional(model.features(samples.inputs.schema)) : std::nullopt;
  if (ranks.rank() > 0) return;

  results.set("queries", truth.rows());
  results.set("streamed", model.streamed());
  write_predictions(options.out / "predictions.csv", truth, samples.targets.schema, predicted,
                    given.table.skips_rows());
  results.add("scale", "Scaling", model.scale_name());
  const bool is_given = given.sigma || given.sigma_scale;
  results.add("sigma", fit ? "Starting sigma" : is_given ? "Sigma" : "Best sigma", model.sigma());
  if (fit) fit->summarize(results);
  if (!truth.values.empty()) add_errors(results, predicted, truth);
  if (fit && leaves_out)
    results.say("Note", "the sigmas were fitted to these rows; give TEST for a fair error");

  report::page page("Predictions from " + short_name(given.train), results);
  if (fit) fit->draw(page);
  if (!truth.values.empty()) draw_predictions(page, truth, predicted);
  if (!shades.empty())
    draw_surface(page, square, samples.inputs.schema, samples.targets.schema, shades);
  if (!model.trials().empty()) draw_errors(page, model.trials(), model.sigma(), given.per_feature);
  options.finish(results, page);
}

}  // namespace app
