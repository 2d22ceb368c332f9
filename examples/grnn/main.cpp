// grnn: predicts numbers from a table of examples, by the general regression neural network.
#include <algorithm>
#include <cmath>

#include "common/arguments.hpp"
#include "common/input_error.hpp"
#include "common/table/limits.hpp"
#include "common/text.hpp"
#include "grnn/commands.hpp"
#include "job/job.hpp"

namespace app {
namespace {

constexpr std::int64_t max_side = 8192, max_rows = 1 << 26, max_rod_points = 64;

double parse_width(const std::string& text) {
  const double width = parse_number(text);
  if (width < 1 / max_magnitude || width > max_magnitude) {
    throw input_error(in_quotes(text) + " is not a number from 1e-100 to 1e100.");
  }
  return width;
}

sinew::workloads::region parse_region(const std::string& text) {
  std::vector<double> ends;
  for (const std::string& part : split(text, ',')) ends.push_back(parse_number(part));
  if (ends.size() != 4 || ends[0] >= ends[1] || ends[2] >= ends[3] ||
      std::ranges::any_of(ends, [](double end) { return std::abs(end) > 1000; })) {
    throw input_error("give four numbers from -1000 to 1000, with RE0 < RE1 and IM0 < IM1.");
  }
  return {ends[0], ends[1], ends[2], ends[3]};
}

struct arguments {
  common_options common{"grnn"};
  predict_arguments predict;
  generate_arguments generate;
};

void define_predict(command to, predict_arguments& given, common_options& common,
                    const sinew::communicator& ranks) {
  using text = const std::string&;
  to.path({"TRAIN", "", "The samples: a table whose last columns are the targets"}, given.train);
  to.path({"[TEST]", "",
           "The queries, with or without targets. Without it, each sample is left out in turn"},
          given.test);
  to.option({"--targets", "N", "How many of the last columns of numbers to predict (default 1)"},
            [&](text t) { given.targets = parse_integer(t, 1, max_columns); });
  to.option(
      {"--sigma", "X", "The kernel's width in scaled units (default: by leave-one-out error)"},
      [&](text t) { given.sigma = parse_width(t); });
  to.option({"-s", "S", "Stands for --sigma S / ln(samples)"},
            [&](text t) { given.sigma_scale = parse_width(t); });
  to.exclude("--sigma", "-s");
  to.flag("--per-feature", "From that width, fit one for each feature, and say which matter",
          [&] { given.per_feature = true; });
  add_scale_option(to, given.scale, scale_kind::zscore);
  add_table_options(to, given.table);
  add_common_options(to, common);
  to.action([&] { predict(given, common, ranks); });
}

void define_generate(command to, generate_arguments& given, common_options& common,
                     const sinew::communicator& ranks) {
  using text = const std::string&;
  to.option({"WORKLOAD", "", "mandelbrot or heat"}, [&](text t) {
    given.heat = parse_choice(t, std::vector<std::string>{"mandelbrot", "heat"}) == 1;
  });
  to.option({"--queries", "N", "Random rows of test.npy (default 8192)"},
            [&](text t) { given.queries = parse_integer(t, 1, max_rows); });
  to.group("mandelbrot");
  to.option({"--size", "N", "Train on a grid of N x N points (default 300)"},
            [&](text t) { given.size = parse_integer(t, 2, max_side); });
  to.option({"--region", "RE0,RE1,IM0,IM1", "(default -1.625,-0.75,-0.4375,0.4375)"},
            [&](text t) { given.region = parse_region(t); });
  to.group("heat");
  to.option({"--samples", "N", "Rods to train on (default 131072)"},
            [&](text t) { given.samples = parse_integer(t, 1, max_rows); });
  to.option({"--points", "M", "Points on a rod (default 4)"},
            [&](text t) { given.points = parse_integer(t, 2, max_rod_points); });
  add_common_options(to, common);
  to.action([&] {
    if (ranks.rank() == 0) generate(given, common);
  });
}

}  // namespace
}  // namespace app

int main(int argc, char** argv) {
  const app::program_info info{
      .name = "grnn",
      .description = "Predicts numbers as the weighted means of the nearby rows of a table.",
      .example = "grnn predict concrete.csv new.csv",
  };
  app::arguments given;
  return app::run_job(argc, argv, info, [&](app::command program, const auto& ranks) {
    add_common_options(program, given.common);
    app::define_predict(
        program.subcommand("predict", "Estimate the targets of TEST's rows from TRAIN's.",
                           "grnn predict concrete.csv new.csv\n  grnn predict concrete.csv"),
        given.predict, given.common, ranks);
    app::define_generate(
        program.subcommand("generate", "Write train.npy and test.npy for a published workload.",
                           "grnn generate mandelbrot --size 700 --out mandelbrot"),
        given.generate, given.common, ranks);
  });
}
