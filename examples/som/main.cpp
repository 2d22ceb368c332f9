// som: trains a self-organising map on a table, in batches or online.
#include "common/arguments.hpp"
#include "common/maps/settings.hpp"
#include "job/job.hpp"
#include "som/train.hpp"

namespace app {
namespace {

constexpr std::int64_t max_epochs = 1'000'000;

void define(command program, som_arguments& given, common_options& common,
            const sinew::communicator& ranks) {
  using text = const std::string&;
  program.path({"DATA", "", "A table, or - for standard input"}, given.data);
  program.group("The map");
  add_grid_options(program, given.rows, given.cols);
  program.path({"--init", "MAP.csv", "Start from these units instead of random ones"}, given.init);
  add_scale_option(program, given.scale, scale_kind::minmax);

  program.group("Training");
  program.flag("--online", "Learn from one random row at a time, instead of in batches",
               [&] { given.online = true; });
  program.option({"--epochs", "N", "Passes over the table (default 30; online, 100 steps a unit)"},
                 [&](text t) { given.epochs = parse_integer(t, 1, max_epochs); });
  program.option(
      {"--radius", "I,F", "Initial and final radius, over the diagonal (default 0.6 to one unit)"},
      [&](text t) { given.radius = parse_schedule(t); });
  program.option({"--rate", "I,F", "The same for the learning rate of --online (default 0.1,0.01)"},
                 [&](text t) { given.rate = parse_schedule(t); });

  add_table_options(program, given.table);
  add_common_options(program, common);
  program.action([&] { train_som(given, common, ranks); });
}

}  // namespace
}  // namespace app

int main(int argc, char** argv) {
  const app::program_info info{
      .name = "som",
      .description = "Lays the rows of a table out on a grid, so that like ones lie together.",
      .example = "som iris.csv --rows 10 --cols 15\n  ubisom project som-out/model new.csv",
  };
  app::som_arguments given;
  app::common_options common(info.name);
  return app::run_job(argc, argv, info, [&](app::command program, const auto& ranks) {
    app::define(program, given, common, ranks);
  });
}
