// perceptron: learns classes from a table or from glyphs, and classifies other rows.
#include "common/arguments.hpp"
#include "common/glyphs.hpp"
#include "common/input_error.hpp"
#include "common/text.hpp"
#include "perceptron/commands.hpp"

namespace app {
namespace {

constexpr std::int64_t max_rounds = 1'000'000'000;

// Far outside these, the weights would leave the range of a float.
double parse_rate(const std::string& text) {
  const double rate = parse_number(text);
  if (rate < 1e-9 || rate > 1) throw input_error(in_quotes(text) + " is not from 1e-9 to 1.");
  return rate;
}

void define(command program, perceptron_arguments& given, common_options& common) {
  using text = const std::string&;
  add_common_options(program, common);

  command training =
      program.subcommand("train", "Learn the classes of a table's rows, or the built-in glyphs.",
                         "perceptron train wine.csv\n  perceptron train --glyphs 11");
  training.path({"[DATA]", "", "A table with a label column, or - for standard input"}, given.data);
  training.group("Training");
  training.option({"--rounds", "N", "Give up after this many rounds (default 1000)"},
                  [&](text t) { given.rounds = parse_integer(t, 1, max_rounds); });
  training.option({"--rate", "X", "The learning rate (default 0.001)"},
                  [&](text t) { given.rate = parse_rate(t); });
  training.option({"--glyphs", "N", "Without DATA, how many glyphs to learn (default 34)"},
                  [&](text t) { given.glyphs = parse_integer(t, 2, glyph_count); });
  training.exclude("--glyphs", "DATA");
  add_scale_option(training, given.scale, scale_kind::zscore);
  add_table_options(training, given.table);
  add_common_options(training, common);
  training.action([&] { train_perceptron(given, common); });

  command classifying =
      program.subcommand("classify", "Name the class of each row, with a trained model.",
                         "perceptron classify perceptron-out/model new.csv --out classified");
  classifying.path({"MODEL", "", "The file `model` that train wrote"}, given.model);
  classifying.path({"DATA", "", "A table, or - for standard input"}, given.data);
  add_table_options(classifying, given.table);
  add_common_options(classifying, common);
  classifying.action([&] { classify_table(given, common); });
}

}  // namespace
}  // namespace app

int main(int argc, char** argv) {
  const app::program_info info{
      .name = "perceptron",
      .description = "A single layer of neurons that learns to tell classes apart.",
      .example = "perceptron train wine.csv",
  };
  app::perceptron_arguments given;
  app::common_options common(info.name);
  return app::run_program(argc, argv, info, [&](app::command c) { app::define(c, given, common); });
}
