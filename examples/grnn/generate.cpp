// grnn generate
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "common/input_error.hpp"
#include "common/output_file.hpp"
#include "common/report/heat_map.hpp"
#include "common/report/plot.hpp"
#include "common/text.hpp"
#include "grnn/commands.hpp"
#include "sinew/npy.hpp"

namespace app {
namespace {

namespace workloads = sinew::workloads;

constexpr std::int64_t usual_side = 300, usual_rods = 1 << 17, usual_rod_points = 4;
constexpr std::int64_t max_rod_values = 1 << 28;
constexpr std::int64_t most_grid_pixels = 520;
constexpr std::int64_t rods_drawn = 6;

struct workload {
  workloads::cases train, test;
  double scale = 0;
  std::string description;
  std::string picture_text;
  report::html picture{};
};

report::html grid_picture(const std::vector<float>& targets, std::int64_t side) {
  const std::int64_t pixels = std::min(side, most_grid_pixels);
  std::vector<double> shades;
  for (std::int64_t down = 0; down < pixels; ++down) {
    for (std::int64_t across = 0; across < pixels; ++across) {
      const std::int64_t at = (side - 1 - down * side / pixels) * side + across * side / pixels;
      shades.push_back(targets[static_cast<std::size_t>(at)]);
    }
  }
  return report::heat_map(shades, {pixels, pixels}, report::viridis, "The targets");
}

report::html rod_picture(const workloads::cases& rods) {
  const auto points = static_cast<std::size_t>(rods.inputs.cols());
  std::vector<report::series> lines;
  const auto add_rods = [&](const std::vector<float>& values, report::stroke style) {
    for (std::size_t rod = 0; rod < std::min<std::size_t>(rods_drawn, values.size() / points);
         ++rod) {
      lines.push_back({style, report::category_colours[rod]});
      for (std::size_t j = 0; j < points; ++j) {
        lines.back().points.push_back(
            {static_cast<double>(j) / static_cast<double>(points - 1), values[rod * points + j]});
      }
    }
  };
  add_rods(to_vector(rods.inputs), report::stroke::dashes);
  add_rods(to_vector(rods.targets), report::stroke::line);
  return report::plot(lines, {"Place on the rod", "Temperature", 860, 400});
}

// These two check their options before anything is computed.
workload mandelbrot(const generate_arguments& given, std::uint64_t seed) {
  if (given.samples || given.points) throw input_error("--samples and --points go with heat only.");
  const std::int64_t side = given.size.value_or(usual_side);
  const workloads::region r = given.region.value_or(workloads::region());
  for (const auto& [least, most] : {std::pair(r.least_re, r.most_re), {r.least_im, r.most_im}}) {
    if ((most - least) / static_cast<double>(side) < 0x1p-23 * std::max(-least, most)) {
      throw input_error("--region is so small that floats cannot tell the grid's points apart.");
    }
  }
  workload made{workloads::mandelbrot_grid(side, r),
                workloads::mandelbrot_draws(given.queries, seed, r), workloads::mandelbrot_scale,
                fmt::format("the Mandelbrot set, {0} x {0} points of Re {1} to {2}, Im {3} to {4}",
                            side, r.least_re, r.most_re, r.least_im, r.most_im),
                "The target at each point: the logarithm of its steps to escape, over ln(1001)."};
  made.picture = grid_picture(to_vector(made.train.targets), side);
  return made;
}

workload heat(const generate_arguments& given, std::uint64_t seed) {
  if (given.size || given.region) throw input_error("--size and --region go with mandelbrot only.");
  const std::int64_t samples = given.samples.value_or(usual_rods);
  const std::int64_t points = given.points.value_or(usual_rod_points);
  if (std::max(samples, given.queries) * points > max_rod_values) {
    throw input_error("--samples or --queries, times --points, is past the limit of 2^28.");
  }
  // With the complement, the queries of one seed are not the samples of the next.
  workload made{workloads::heat(samples, seed, points),
                workloads::heat(given.queries, ~seed, points), workloads::heat_scale,
                fmt::format("heat in a rod of {} points", points),
                "The first queries, dashed, and their targets. The left end is held, and the right "
                "end is insulated."};
  made.picture = rod_picture(made.test);
  return made;
}

std::string saved(const std::filesystem::path& path, const workloads::cases& rows) {
  save_npy(path, sinew::concatenate<1>(rows.inputs, rows.targets));
  return shell_word(path.string());
}

}  // namespace

void generate(const generate_arguments& given, const common_options& options) {
  summary results;
  options.open_device(results);
  const workload made = (given.heat ? heat : mandelbrot)(given, options.seed.value_or(0));
  prepare_folder(options.out);
  const std::string train = saved(options.out / "train.npy", made.train);
  const std::string test = saved(options.out / "test.npy", made.test);

  results.say("Workload", made.description);
  results.add("observations", "Samples", made.train.inputs.rows());
  results.add("queries", "Queries", given.queries);
  results.add("features", "Features", made.train.inputs.cols());
  results.add("targets", "Targets", made.train.targets.cols());
  results.add("command", "Predict with",
              fmt::format("grnn predict {} {} --targets {} -s {} --scale none", train, test,
                          made.train.targets.cols(), made.scale));
  report::page page(given.heat ? "The heat workload" : "The Mandelbrot workload", results);
  page.add_section("What is to be predicted", made.picture_text, made.picture);
  options.finish(results, page);
}

}  // namespace app
