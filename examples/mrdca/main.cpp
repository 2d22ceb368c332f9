// mrdca: clusters objects around medoids, and weighs the views of them for each cluster.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "common/arguments.hpp"
#include "common/input_error.hpp"
#include "common/options.hpp"
#include "common/output_file.hpp"
#include "common/table/column_names.hpp"
#include "common/text.hpp"
#include "job/job.hpp"
#include "mrdca/objects.hpp"
#include "sinew/algorithms/mrdca.hpp"

namespace app {
namespace {

constexpr std::int64_t max_row_number = std::numeric_limits<std::int32_t>::max();

// The medoid step keeps a number for each row and cluster.
constexpr std::int64_t max_row_clusters = std::int64_t{1} << 30;

struct mrdca_arguments : cluster_arguments {
  std::vector<std::filesystem::path> matrices;
  std::int64_t medoids = 1;
  std::vector<std::int64_t> init;
  std::string views;
};

void check_usage(const mrdca_arguments& given) {
  if (given.data.empty() == given.matrices.empty()) {
    throw input_error("give either a table as DATA, or --matrices.");
  }
  const std::int64_t needed = given.required_clusters() * given.medoids;
  if (!given.init.empty() &&
      (std::ssize(given.init) != needed ||
       std::ssize(std::set(given.init.begin(), given.init.end())) != needed)) {
    throw input_error(fmt::format("--init: -k {} with -q {} takes {}, all different.",
                                  *given.clusters, given.medoids, counted(needed, "row number")));
  }
}

void check_rows(const mrdca_arguments& given, const sinew::row_shares& shares) {
  const std::int64_t rows = shares.total();
  const std::int64_t k = *given.clusters;
  require_rows(rows, k * given.medoids, fmt::format("-k {} with -q {}", k, given.medoids));
  for (const std::int64_t row : given.init) {
    require_rows(rows, row + 1, fmt::format("--init {}, which counts from 0,", row));
  }
  if (k > max_row_clusters * shares.ranks().size() / rows) {
    throw input_error(
        fmt::format("-k {} times {} is past the limit of 2^30 a rank.", k, counted(rows, "row")));
  }
}

objects read_objects(const mrdca_arguments& given, const sinew::communicator& ranks,
                     summary& results) {
  if (given.data.empty()) {
    objects read = objects_of_matrices(given.matrices, given.table, ranks, results);
    check_rows(given, read.views.shares());
    return read;
  }
  const table_share data = read_share(given.data, given.table, ranks);
  results.describe(data.schema);
  results.count_rows(data.schema, data.shares.total(), data.skipped);
  check_rows(given, data.shares);
  return objects_of_table(data, given.views, results);
}

sinew::mrdca_result best_run(const sinew::dissimilarities& views, const mrdca_arguments& given,
                             std::uint64_t seed, summary& results) {
  sinew::mrdca_options settings{
      .clusters = *given.clusters, .medoids = given.medoids, .seed = seed};
  settings.restarts = given.restarts.value_or(settings.restarts);
  if (!given.init.empty() && given.restarts > 1)
    results.warn("--init makes one run, whatever --restarts says.");
  start_log starts(given.init.empty() ? settings.restarts : 1);
  sinew::mrdca_result best =
      given.init.empty() ? mrdca(views, settings, [&](double criterion) { starts.add(criterion); })
                         : mrdca_from(views, sinew::matrix<std::int64_t>(
                                                 settings.clusters, given.medoids, given.init));
  if (!given.init.empty()) starts.add(best.criterion);
  starts.summarize(best.run, results);
  return best;
}

template <class To, class From>
std::vector<std::vector<To>> nested(const sinew::matrix<From>& values) {
  const std::vector<From> flat = to_vector(values);
  std::vector<std::vector<To>> rows;
  for (auto row = flat.begin(); row != flat.end(); row += values.cols())
    rows.emplace_back(row, row + values.cols());
  return rows;
}

void draw_weights(report::page& page, const std::vector<std::vector<double>>& weights,
                  std::span<const std::string> names) {
  double widest = 0;
  for (const auto& cluster : weights) {
    for (const double weight : cluster) widest = std::max(widest, std::abs(std::log(weight)));
  }
  const auto cell = [&](std::size_t j, std::size_t k) {
    return shaded_cell{fmt::format("{:.3g}", weights[k][j]),
                       widest > 0 ? (1 + std::log(weights[k][j]) / widest) / 2 : 0.5};
  };
  page.add_section("The weights of the views",
                   "A view weighs more, and is darker, in a cluster whose objects it finds alike. "
                   "The weights of each cluster multiply to 1.",
                   cluster_table(names, weights.size(), cell));
}

void cluster_objects(const mrdca_arguments& given, const common_options& options,
                     const sinew::communicator& ranks) {
  check_usage(given);
  summary results = start_job(options, ranks);
  const objects all = read_objects(given, ranks, results);
  results.set("views", all.view_names);
  results.say("Views", fmt::format("{}: {}", all.view_names.size(), listed_names(all.view_names)));

  if (ranks.rank() == 0) prepare_folder(options.out);
  const sinew::mrdca_result best = best_run(all.views, given, options.seed.value_or(0), results);
  std::vector<std::int64_t> clusters = gathered(to_vector(best.labels), ranks);
  const sinew::row_shares& shares = all.views.shares();
  const drawn_rows dots = choose_drawn_rows(all.coordinates, all.width, shares);
  const std::vector<std::int64_t> flat = to_vector(best.medoids);
  const auto rings =
      gathered_rows(all.coordinates, std::vector<std::size_t>(flat.begin(), flat.end()), shares);
  if (ranks.rank() > 0) return;

  const partition found(all.rows, std::move(clusters), *given.clusters);
  const auto medoids = nested<std::int64_t>(best.medoids);
  const auto weights = nested<double>(best.weights);
  results.add("criterion", "Criterion", best.criterion);
  found.summarize(results);
  results.set("medoids", medoids);
  results.set("weights", weights);
  found.write(options.out / "labels.csv", given.table.skips_rows());

  std::vector<std::string> medoid_texts(medoids.size());
  for (std::size_t k = 0; k < medoids.size(); ++k)
    medoid_texts[k] = fmt::format("{}", fmt::join(medoids[k], " "));
  results.say("Medoids", "rows " + listed_names(medoid_texts));
  report::page page(all.title + ", clustered by MRDCA-RWL", results);
  draw_clusters(page, found, dots, rings, all.coordinates_text + " Rings are medoids.");
  draw_weights(page, weights, all.view_names);
  draw_labels(page, found);
  options.finish(results, page);
}

void define(command program, mrdca_arguments& given, common_options& common,
            const sinew::communicator& ranks) {
  using text = const std::string&;
  program.path({"[DATA]", "", "A table, or - for standard input"}, given.data);
  add_cluster_options(program, given, sinew::mrdca_options().restarts);
  program.option({"-q", "Q", "Medoids for each cluster (default 1)"},
                 [&](text t) { given.medoids = parse_integer(t, 1, max_row_number); });
  program.option({"--init", "I,J,...", "Make one run from these rows, from 0, cluster by cluster"},
                 [&](text t) {
                   for (text row : split(t, ','))
                     given.init.push_back(parse_integer(row, 0, max_row_number));
                 });
  program.group("Views (by default, each column of numbers)");
  program.option({"--views", "0-3,4-7", "Groups of columns; + joins names, numbers and ranges"},
                 [&](text t) { given.views += (given.views.empty() ? "" : ",") + t; });
  program.paths({"--matrices", "A B ...", "Square tables of dissimilarities, in place of DATA"},
                given.matrices);
  add_table_options(program, given.table);
  program.exclude("--matrices", "--views");
  program.exclude("--matrices", "--skip-incomplete");
  add_common_options(program, common);
  program.action([&] { cluster_objects(given, common, ranks); });
}

}  // namespace
}  // namespace app

int main(int argc, char** argv) {
  const app::program_info info{
      .name = "mrdca",
      .description =
          "Clusters objects around medoids, and learns which views of them matter to each cluster.",
      .example = "mrdca wine.csv -k 3\n  mrdca -k 4 --matrices colour.npy shape.npy",
  };
  app::mrdca_arguments given;
  app::common_options common(info.name);
  return app::run_job(argc, argv, info, [&](app::command program, const auto& ranks) {
    app::define(program, given, common, ranks);
  });
}
