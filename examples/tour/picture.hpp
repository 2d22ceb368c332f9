// How the stops that draw save their work.
#pragma once

#include <filesystem>

#include "common/output_file.hpp"
#include "common/report/png.hpp"
#include "sinew/sinew.hpp"

namespace tour {

/// Writes `shades` from 0 to 1 as a PNG, with black for those below 0, and says where it is.
inline std::string save_picture(const sinew::matrix<float>& shades,
                                const std::filesystem::path& path) {
  namespace report = app::report;
  std::vector<report::rgb> pixels;
  for (const float shade : to_vector(shades))
    pixels.push_back(shade < 0 ? report::rgb{} : report::colour_at(report::viridis, shade));
  app::prepare_folder(path.parent_path());
  app::write_file(path, report::png(pixels, {shades.rows(), shades.cols()}));
  return fmt::format("The picture is in {}.", path.string());
}

}  // namespace tour
