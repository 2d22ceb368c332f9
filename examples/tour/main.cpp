// tour: runs the short programs of this folder.
#include <functional>
#include <string>
#include <vector>

#include "common/arguments.hpp"
#include "common/input_error.hpp"
#include "common/options.hpp"
#include "tour/asian_option.hpp"
#include "tour/conjugate_gradients.hpp"
#include "tour/digit_images.hpp"
#include "tour/digits.hpp"
#include "tour/edges.hpp"
#include "tour/gaussian_mixture.hpp"
#include "tour/gaussian_process.hpp"
#include "tour/heat.hpp"
#include "tour/jacobi.hpp"
#include "tour/kalman.hpp"
#include "tour/logistic_regression.hpp"
#include "tour/mandelbrot.hpp"
#include "tour/n_body.hpp"
#include "tour/pagerank.hpp"
#include "tour/pendulums.hpp"
#include "tour/sinkhorn.hpp"
#include "tour/viterbi.hpp"
#if __has_include(<vkFFT.h>)
#include "tour/spectrogram.hpp"
#endif

namespace {

struct stop {
  std::string name;
  std::function<std::string()> show;
};

void define(app::command program, app::common_options& options, tour::digit_files& files,
            std::vector<stop>& stops) {
  program.option({"[STOP]", "", "The one to run, such as jacobi. Without it, all run"},
                 [&](const std::string& text) {
                   std::vector<std::string> names;
                   names.reserve(stops.size());
                   for (const stop& each : stops) names.push_back(each.name);
                   stops = {stops[app::parse_choice(text, names)]};
                 });
  program.option({"--device", "DEVICE", "gpu, cpu, a number or part of a name (see sinew-info)"},
                 [&](const std::string& text) { options.device = text; });
  program.path({"--out", "DIR", "Folder for the pictures (default tour-out)"}, options.out);
  program.path(
      {"--images", "PATH", "For digits: an IDX file, or a folder with a subfolder for each class"},
      files.images);
  program.path({"--labels", "FILE", "The IDX file of an IDX file's labels"}, files.labels);
  program.action([&] {
    if ((!files.images.empty() || !files.labels.empty()) &&
        (stops.size() > 1 || stops[0].name != "digits"))
      throw app::input_error("--images and --labels go with one stop: tour digits.");
    app::summary results;
    options.open_device(results);
    fmt::print("{}", results.as_text());
    for (const stop& each : stops) fmt::print("\n{}\n  {}\n", each.name, each.show());
  });
}

}  // namespace

int main(int argc, char** argv) {
  const app::program_info info{
      .name = "tour",
      .description = "Short programs, most of them a loop that runs as one kernel.",
      .example = "tour mandelbrot",
  };
  app::common_options options(info.name);
  tour::digit_files files;
  std::vector<stop> stops{
      {"jacobi", tour::show_jacobi},
      {"conjugate_gradients", tour::show_conjugate_gradients},
      {"kalman", tour::show_kalman},
      {"logistic_regression", tour::show_logistic_regression},
      {"viterbi", tour::show_viterbi},
      {"n_body", tour::show_n_body},
      {"asian_option", tour::show_asian_option},
      {"mandelbrot", [&] { return tour::show_mandelbrot(options.out); }},
      {"heat", tour::show_heat},
      {"edges", [&] { return tour::show_edges(options.out); }},
      {"pendulums", tour::show_pendulums},
      {"sinkhorn", tour::show_sinkhorn},
      {"digits", [&] { return tour::show_digits(tour::read_digits(files)); }},
      {"gaussian_mixture", tour::show_gaussian_mixture},
      {"gaussian_process", tour::show_gaussian_process},
      {"pagerank", tour::show_pagerank},
  };
#if __has_include(<vkFFT.h>)
  stops.push_back({"spectrogram", [&] { return tour::show_spectrogram(options.out); }});
#endif
  return app::run_program(argc, argv, info,
                          [&](app::command c) { define(c, options, files, stops); });
}
