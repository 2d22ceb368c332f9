// ubisom: trains a self-organising map on a table or an endless stream, and projects data on it.
#include "common/arguments.hpp"
#include "common/input_error.hpp"
#include "common/maps/settings.hpp"
#include "common/text.hpp"
#include "ubisom/commands.hpp"

namespace app {
namespace {

// Years of training on any device.
constexpr std::int64_t max_steps = 1'000'000'000'000'000;

double parse_share(const std::string& text) {
  const double share = parse_number(text);
  if (share < 0 || share > 1) throw input_error(in_quotes(text) + " is not from 0 to 1.");
  return share;
}

void add_map_options(command& to, train_arguments& given) {
  using text = const std::string&;
  to.group("The map");
  add_grid_options(to, given.rows, given.cols);
  add_window_option(to, given.window);
  to.option({"--beta", "X", "Weight of error against utility in the drift (default 0.8)"},
            [&](text t) { given.beta = parse_share(t); });
  to.option({"--rate", "I,F", "Initial and final learning rate (default 0.1,0.08)"},
            [&](text t) { given.rate = parse_schedule(t); });
  to.option({"--radius", "I,F", "The same for the radius, over the diagonal (default 0.6,0.2)"},
            [&](text t) { given.radius = parse_schedule(t); });

  to.group("Training");
  to.option({"--steps", "N", "Draw N rows at random, instead of taking each in order"},
            [&](text t) { given.steps = parse_integer(t, 1, max_steps); });
  to.path({"--init", "MAP.csv", "Start from these units instead of random ones"}, given.init);
  to.path({"--resume", "MODEL", "Continue a model, with its settings and scaling"}, given.resume);
  to.exclude("--init", "--resume");
  add_scaling_options(to, given, scale_kind::minmax);
}

void add_send_options(command& to, send_arguments& given) {
  using text = const std::string&;
  to.path({"DATA", "", "A table, or - for standard input"}, given.data);
  to.group("The server");
  add_address_options(to, given.server, "The server's address or name");
  to.group("Sending");
  to.option({"--rate", "N", "Rows a second (default: as fast as the server takes them)"},
            [&](text t) {
              given.rate = parse_number(t);
              if (given.rate < 1e-6) throw input_error(in_quotes(t) + " is below 0.000001.");
            });
  to.option({"--batch", "N", "The most rows in one request (default 1000)"},
            [&](text t) { given.batch = parse_integer(t, 1, 1'000'000); });
  to.flag("--resume", "Pass over as many rows as the map has taken steps",
          [&] { given.resume = true; });
  to.flag("--checkpoint", "End only when the server has saved these rows",
          [&] { given.checkpoint = true; });
  to.flag("--json", "Print the summary as one JSON object", [&] { given.json = true; });
  add_table_options(to, given.table);
}

struct arguments {
  common_options common{"ubisom"};
  train_arguments train;
  project_arguments project;
  send_arguments send;
  std::size_t stream = 0;
};

void define(command program, arguments& given) {
  add_common_options(program, given.common);

  command training = program.subcommand(
      "train", "Train a map on the rows of a table, in order. Ctrl-C stops and saves it.",
      "ubisom train iris.csv --steps 20000\n  sensor | ubisom train - --range 0,100");
  training.path({"DATA", "", "A table, or - for standard input"}, given.train.data);
  add_map_options(training, given.train);
  add_table_options(training, given.train.table);
  add_common_options(training, given.common);
  training.action([&] { train(given.train, given.common); });

  command projecting =
      program.subcommand("project", "Find each row's nearest unit on a trained map.",
                         "ubisom project ubisom-out/model new.csv --out projected");
  projecting.path({"MODEL", "", "The file `model` that train or som wrote"}, given.project.model);
  projecting.path({"DATA", "", "A table, or - for standard input"}, given.project.data);
  add_table_options(projecting, given.project.table);
  add_common_options(projecting, given.common);
  projecting.action([&] { project(given.project, given.common); });

  command generating = program.subcommand("generate", "Write a synthetic stream to train on.",
                                          "ubisom generate clouds --out clouds");
  generating.option({"STREAM", "", "hepta, clouds, burst, chain or complex"},
                    [&](const std::string& t) { given.stream = parse_choice(t, stream_names()); });
  add_common_options(generating, given.common);
  generating.action([&] { generate(given.stream, given.common); });

  command sending =
      program.subcommand("send", "Send the rows of a table, in order, to a running ubisom-server.",
                         "ubisom send clouds/stream.csv --rate 5000\n  sensor | ubisom send -");
  add_send_options(sending, given.send);
  sending.action([&] {
    given.send.json |= given.common.json;
    send_rows(given.send);
  });
}

}  // namespace
}  // namespace app

int main(int argc, char** argv) {
  const app::program_info info{
      .name = "ubisom",
      .description = "A self-organising map that keeps learning from a stream as it changes.",
      .example = "ubisom train iris.csv --steps 20000",
  };
  app::arguments given;
  return app::run_program(argc, argv, info, [&](app::command c) { app::define(c, given); });
}
