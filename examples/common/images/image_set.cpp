#include "common/images/image_set.hpp"

#include <fmt/core.h>
#include <strings.h>

#include <algorithm>
#include <array>
#include <memory>

#include "common/images/idx.hpp"
#include "common/input_error.hpp"
#include "common/text.hpp"

namespace app {
namespace {

namespace fs = std::filesystem;

bool is_hidden(const fs::path& path) { return path.filename().string().starts_with('.'); }

// By its name, so that an image whose first bytes are damaged is reported rather than skipped.
bool is_image_file(const fs::path& path) {
  constexpr std::array endings{".pgm", ".ppm", ".pnm", ".png", ".jpg", ".jpeg", ".jpe", ".jfif"};
  const fs::path ending = path.extension();
  return !is_hidden(path) && !is_other(fs::status(path)) && !is_directory(path) &&
         std::ranges::any_of(endings, [&](auto e) { return strcasecmp(ending.c_str(), e) == 0; });
}

std::vector<fs::path> natural_listing(const fs::path& folder) {
  std::vector<fs::path> paths(fs::directory_iterator(folder), {});
  std::ranges::sort(paths, natural_order(), &fs::path::native);
  return paths;
}

std::string label_of_folder(const fs::path& folder) {
  return composed((absolute(folder) / "").lexically_normal().parent_path().filename().string());
}

void add_folder(image_set& set, const fs::path& folder, bool labelled) {
  const std::size_t before = set.entries.size();
  std::vector<fs::path> loose;
  for (const fs::path& path : natural_listing(folder)) {
    if (is_image_file(path)) {
      loose.push_back(path);
    } else if (is_hidden(path) || !is_directory(path)) {
      set.strays.push_back(path);
    } else {
      for (const fs::path& inner : natural_listing(path)) {
        if (is_image_file(inner)) {
          set.entries.push_back({inner, label_of_folder(path)});
        } else {
          set.strays.push_back(inner);
        }
      }
    }
  }
  if (labelled && set.entries.size() > before) {
    set.strays.insert(set.strays.end(), loose.begin(), loose.end());
    return;
  }
  for (const fs::path& path : loose) {
    set.entries.push_back({path, labelled ? label_of_folder(folder) : ""});
  }
  if (set.entries.size() == before) {
    throw input_error(folder.string() + " has no PGM, PPM, PNG or JPEG files, in it or in its " +
                      "subfolders. Name the folder that has a subfolder for each class.");
  }
}

void add_path(image_set& set, const fs::path& path, bool labelled) {
  if (is_directory(path)) return add_folder(set, path, labelled);
  if (is_idx_file(path)) throw input_error(path.string() + " is IDX, and must be named alone.");
  set.entries.push_back({path, labelled ? label_of_folder(absolute(path).parent_path()) : ""});
}

}  // namespace

image_set open_images(std::span<const fs::path> paths, const image_options& options) try {
  if (paths.size() == 1 && is_idx_file(paths[0])) return open_idx(paths[0], options);
  if (!options.labels.empty()) {
    throw input_error("--labels goes with one IDX file. Other images are labelled by subfolder.");
  }
  image_set set;
  for (const fs::path& path : paths) add_path(set, path, options.labelled);
  set.source = paths[0].string();
  if (paths.size() > 1)
    set.source += fmt::format(" and {} more", with_commas(std::ssize(paths) - 1));
  set.read = [files = std::make_shared<const std::vector<image_set::entry>>(set.entries)](
                 std::size_t i) { return read_image((*files)[i].name); };
  return set;
} catch (const fs::filesystem_error& cause) {
  throw input_error(
      fmt::format("cannot read {}: {}.", cause.path1().string(), cause.code().message()));
}

}  // namespace app
