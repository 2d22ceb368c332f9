// neocognitron: learns faces or digits from images, and recognises others.
#include <limits>

#include "common/arguments.hpp"
#include "common/input_error.hpp"
#include "neocognitron/commands.hpp"

namespace app {
namespace {

void add_image_options(command& to, const option_help& operand, neocognitron_arguments& given) {
  to.option(operand, [&](const std::string& text) {
    if (text.empty()) throw input_error("the path is empty.");
    given.images.emplace_back(text);
  });
  to.group("Reading images");
  to.path({"--labels", "FILE", "The IDX file of an IDX file's labels"}, given.labels);
  to.flag("--invert", "Swap black and white, for digits in dark ink", [&] { given.invert = true; });
}

void define(command program, neocognitron_arguments& given, common_options& common) {
  using text = const std::string&;
  add_common_options(program, common);

  command training = program.subcommand(
      "train", "Learn the classes of some images, or of distorted glyphs.",
      "neocognitron train faces --train-per-class 5\n"
      "  neocognitron train train-images-idx3-ubyte --labels train-labels-idx1-ubyte");
  add_image_options(
      training,
      {"[IMAGES...]", "", "A folder with a subfolder of PGM, PNG or JPEG for each class, or IDX"},
      given);
  training.group("Training");
  training.option(
      {"--preset", "NAME",
       "faces, faces-paper or digits (default digits up to 32 pixels a side, or faces)"},
      [&](text t) { given.preset = preset_names[parse_choice(t, preset_names)]; });
  training.option(
      {"--train-per-class", "N", "Learn the first N of each class, and test on the rest"},
      [&](text t) {
        given.train_per_class = parse_integer(t, 1, std::numeric_limits<std::int32_t>::max());
      });
  add_common_options(training, common);
  training.action([&] { train_neocognitron(given, common); });

  command classifying =
      program.subcommand("classify", "Name the class of each image, with a trained model.",
                         "neocognitron classify neocognitron-out/model a.jpg b.png --out named");
  classifying.path({"MODEL", "", "The file `model` that train wrote"}, given.model);
  add_image_options(classifying, {"IMAGES...", "", "Image files, folders of them, or an IDX file"},
                    given);
  add_common_options(classifying, common);
  classifying.action([&] { classify_images(given, common); });
}

}  // namespace
}  // namespace app

int main(int argc, char** argv) {
  const app::program_info info{
      .name = "neocognitron",
      .description = "Fukushima's network, which recognises faces and digits wherever they lie.",
      .example = "neocognitron train faces --train-per-class 5",
  };
  app::neocognitron_arguments given;
  app::common_options common(info.name);
  return app::run_program(argc, argv, info, [&](app::command c) { app::define(c, given, common); });
}
