// A spectrogram: the Fourier transform of each window of a sound.
#pragma once

#include <numbers>

#include "sinew/fft.hpp"
#include "tour/picture.hpp"

namespace tour {

using namespace sinew;

/// The power in decibels, with a row for each window of `width` samples. They start `hop` apart.
inline matrix<float> spectrogram(const vector<float>& sound, std::int64_t width, std::int64_t hop) {
  const auto hann = square(sin(std::numbers::pi * iota<float>(width) / width));
  return 20 * log10(abs(rfft(windows<0>(sound, width, hop) * hann)));
}

inline std::string show_spectrogram(const std::filesystem::path& folder) {
  // A rising tone crosses one that wavers.
  const auto t = linspace(0, 1, 40000);
  const vector<float> sound =
      sin(55000 * square(t)) + sin(60000 * t + 500 * sin(30 * t)) + 0.05 * normal(1, 40000);
  const matrix<float> power = flip(transpose(spectrogram(sound, 512, 64)));
  return save_picture(clamp(1 + (power - max(power)) / 60, 0, 1), folder / "spectrogram.png");
}

}  // namespace tour
