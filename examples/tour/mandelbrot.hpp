// The Mandelbrot set: a row and a column broadcast to a picture, and each pixel loops alone.
#pragma once

#include <filesystem>

#include "sinew/sinew.hpp"
#include "tour/picture.hpp"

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
  constexpr int most_steps = 250;
  const matrix<int> steps =
      mandelbrot(linspace(-2.3, 0.9, 1200), linspace(1.2, -1.2, 900), most_steps);
  return save_picture(where(steps == most_steps, -1, log(steps) / std::log(most_steps)),
                      folder / "mandelbrot.png");
}

}  // namespace tour
