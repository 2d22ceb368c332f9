// The Mandelbrot set: a row and a column broadcast to a picture, and each pixel loops alone.
#pragma once

#include <filesystem>

#include "common/output_file.hpp"
#include "common/report/png.hpp"
#include "sinew/sinew.hpp"

namespace tour {

using namespace sinew;

/// For each c = re + i im, the steps of z -> z^2 + c from 0 until |z| > 2, or `most_steps`.
inline matrix<int> mandelbrot(const vector<float>& re, const vector<float>& im, int most_steps) {
  matrix<float> x(im.size(), re.size()), y(im.size(), re.size());
  matrix<int> steps(im.size(), re.size());
  loop(most_steps, [&] {
    const auto inside = square(x) + square(y) <= 4;
    const auto next_x = square(x) - square(y) + re;
    const auto next_y = 2 * x * y + im.as_column();
    x = where(inside, next_x, x);
    y = where(inside, next_y, y);
    steps += inside;
  });
  return steps;
}

inline std::string show_mandelbrot(const std::filesystem::path& folder) {
  namespace report = app::report;
  constexpr int most_steps = 250;
  const matrix<int> steps =
      mandelbrot(linspace(-2.3, 0.9, 1200), linspace(1.2, -1.2, 900), most_steps);

  std::vector<report::rgb> pixels;
  for (const float shade : to_vector(log(steps) / std::log(most_steps)))
    pixels.push_back(shade > 0.9995F ? report::rgb{} : report::colour_at(report::viridis, shade));
  const std::filesystem::path path = folder / "mandelbrot.png";
  app::prepare_folder(folder);
  app::write_file(path, report::png(pixels, {steps.rows(), steps.cols()}));
  return fmt::format("The picture is in {}.", path.string());
}

}  // namespace tour
