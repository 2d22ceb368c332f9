// ubisom generate
#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "common/csv_writer.hpp"
#include "common/output_file.hpp"
#include "common/report/heat_map.hpp"
#include "common/text.hpp"
#include "sinew/algorithms/streams.hpp"
#include "ubisom/commands.hpp"

namespace app {
namespace {

struct stream_kind {
  const char* name;
  sinew::matrix<float> (*make)(std::uint64_t seed);
  const char* description;
  const char* advised_options;
};

constexpr std::array<stream_kind, 5> stream_kinds{{
    {"hepta", sinew::streams::hepta, "seven clusters, of which one vanishes at step 100,000",
     " --window 1500 --beta 0.7"},
    {"clouds", sinew::streams::clouds, "three clouds that move between steps 50,000 and 150,000",
     " --window 1500 --beta 0.7"},
    {"burst", sinew::streams::burst, "a small square that fills the unit square at step 10,000",
     " --window 1500 --beta 0.7 --scale none"},
    {"chain", sinew::streams::chain, "two interlocked rings", ""},
    {"complex", sinew::streams::complex, "seven shapes that are not convex", ""},
}};

constexpr std::int64_t periods = 6;
constexpr std::int64_t bins = 80;
constexpr int picture_width_px = 280;

// The pixel of each observation in a picture of the whole stream. Three dimensions are seen from
// above and to one side, so that no axis hides another.
std::vector<std::int64_t> pixels_of(const sinew::matrix<float>& stream) {
  using view = sinew::matrix<float>;
  const view axes =
      stream.cols() == 2 ? view{{0, -1}, {1, 0}} : view{{0.25F, -0.45F, -0.85F}, {0.87F, 0.5F, 0}};
  const sinew::matrix<float> flat = sinew::sum<2>(sinew::expand_dims<1>(stream) * axes);
  const sinew::vector<float> least = sinew::min<0>(flat);
  const sinew::vector<float> range = sinew::max<0>(flat) - least;
  const auto bin = minimum(sinew::cast<std::int64_t>((flat - least) / range * bins), bins - 1);
  return to_vector(transpose(bin)[0] * bins + transpose(bin)[1]);
}

report::html densities(const sinew::matrix<float>& stream) {
  const std::vector<std::int64_t> pixels = pixels_of(stream);
  report::html figures;
  for (std::int64_t period = 0; period < periods; ++period) {
    const std::int64_t first = stream.rows() * period / periods;
    const std::int64_t end = stream.rows() * (period + 1) / periods;
    std::vector<double> counts(bins * bins);
    std::for_each(pixels.begin() + first, pixels.begin() + end,
                  [&](std::int64_t pixel) { ++counts.at(static_cast<std::size_t>(pixel)); });
    const auto caption = fmt::format("Steps {} to {}", with_commas(first), with_commas(end - 1));
    figures +=
        report::figure(caption, report::heat_map(counts, {bins, bins}, report::ink, caption));
  }
  return report::gallery(figures, picture_width_px);
}

}  // namespace

std::vector<std::string> stream_names() {
  std::vector<std::string> names;
  names.reserve(stream_kinds.size());
  for (const stream_kind& kind : stream_kinds) names.emplace_back(kind.name);
  return names;
}

void generate(std::size_t stream, const common_options& options) {
  const stream_kind& kind = stream_kinds.at(stream);
  summary results;
  options.open_device(results);
  prepare_folder(options.out);

  const sinew::matrix<float> rows = kind.make(options.seed.value_or(0));
  std::vector<std::string> header{"x", "y", "z"};
  header.resize(static_cast<std::size_t>(rows.cols()));
  const std::filesystem::path path = options.out / "stream.csv";
  write_csv(path, header, to_vector(rows));

  results.say("Stream", fmt::format("{}: {}", kind.name, kind.description));
  results.add("observations", "Observations", rows.rows());
  results.add("features", "Features", rows.cols());
  results.add("file", "File", path.string());
  results.say("Train with",
              fmt::format("ubisom train {}{}", shell_word(path.string()), kind.advised_options));

  report::page page(fmt::format("The stream {}", kind.name), results);
  page.add_section("Density over time",
                   rows.cols() == 2 ? "Observations in each bin, with x across and y upwards."
                                    : "Observations in each bin, seen at a slant with z upwards.",
                   densities(rows));
  options.finish(results, page);
}

}  // namespace app
