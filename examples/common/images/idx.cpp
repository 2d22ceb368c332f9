#include "common/images/idx.hpp"

#include <fmt/core.h>
#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <memory>
#include <system_error>

#include "common/images/big_endian.hpp"
#include "common/input_error.hpp"
#include "common/text.hpp"

namespace app {
namespace {

constexpr std::int64_t most_idx_images = 10'000'000;

class idx_reader {
 public:
  explicit idx_reader(const std::filesystem::path& path)
      : name_(path), file_(gzopen(path.c_str(), "rb"), gzclose) {
    if (file_) return;
    throw input_error(
        fmt::format("cannot read {}: {}.", name_, std::generic_category().message(errno)));
  }

  /// Reads the first four bytes. Gives the number of axes, or 0 if this is not IDX.
  std::uint32_t axes() {
    constexpr unsigned unsigned_byte = 0x08, last_type = 0x0E;
    const std::string magic = up_to(4);
    const std::uint32_t type = big_endian(magic) >> 8U, count = big_endian(magic) & 0xFFU;
    if (magic.size() < 4 || type < unsigned_byte || type > last_type) return 0;
    if (type != unsigned_byte) throw input_error(name_ + " is IDX, but not of unsigned bytes.");
    return count;
  }

  std::int64_t extent() { return big_endian(exactly(4)); }

  /// The elements, which must end the file.
  std::string elements(std::int64_t count) {
    std::string bytes = exactly(static_cast<std::size_t>(count));
    if (!up_to(1).empty()) reject_image(name_, "it is longer than its header says");
    return bytes;
  }

 private:
  // Grows as the bytes arrive, since a damaged header may promise any number.
  std::string up_to(std::size_t size) {
    constexpr std::size_t step = 1 << 20;
    std::string bytes;
    for (std::size_t got = 1; got != 0 && bytes.size() < size;) {
      const std::size_t filled = bytes.size();
      bytes.resize(std::min(filled + step, size));
      got = gzfread(&bytes[filled], 1, bytes.size() - filled, file_.get());
      bytes.resize(filled + got);
    }
    int failure = Z_OK;
    gzerror(file_.get(), &failure);
    if (failure != Z_OK) reject_image(name_, "it cannot be read to its end");
    return bytes;
  }

  std::string exactly(std::size_t size) {
    std::string bytes = up_to(size);
    if (bytes.size() < size) reject_image(name_, "it is cut short");
    return bytes;
  }

  std::string name_;
  std::unique_ptr<gzFile_s, int (*)(gzFile)> file_;
};

std::string read_idx_labels(const std::filesystem::path& path, std::int64_t images) {
  idx_reader file(path);
  if (file.axes() != 1) throw input_error(path.string() + " is not an IDX file of labels.");
  if (const std::int64_t count = file.extent(); count != images) {
    throw input_error(fmt::format("{} has {}, for {}.", path.string(), counted(count, "label"),
                                  counted(images, "image")));
  }
  return file.elements(images);
}

}  // namespace

bool is_idx_file(const std::filesystem::path& path) {
  // A pipe could not be read a second time.
  return !is_directory(path) && !is_other(status(path)) && idx_reader(path).axes() != 0;
}

image_set open_idx(const std::filesystem::path& path, const image_options& options) {
  image_set set{.source = path, .entries = {}, .strays = {}, .read = {}};
  idx_reader file(path);
  if (file.axes() != 3) {
    throw input_error(set.source + " is IDX, but not of images. Labels go after --labels.");
  }
  if (options.labelled && options.labels.empty()) {
    throw input_error(set.source + " is IDX, and needs its labels: --labels FILE.");
  }
  const std::int64_t count = file.extent(), rows = file.extent(), cols = file.extent();
  check_image_size(set.source, rows, cols);
  if (count == 0) throw input_error(set.source + " has no images.");
  if (count > most_idx_images || count * rows * cols > most_image_file_bytes) {
    throw input_error(fmt::format("{} is past the limit of {} images and {} pixels.", set.source,
                                  with_commas(most_idx_images),
                                  with_commas(most_image_file_bytes)));
  }
  const std::string labels = options.labels.empty() ? "" : read_idx_labels(options.labels, count);
  const auto bytes = std::make_shared<const std::string>(file.elements(count * rows * cols));

  for (std::size_t i = 0; i < static_cast<std::size_t>(count); ++i) {
    set.entries.push_back(
        {std::to_string(i), labels.empty() ? "" : std::to_string(labels[i] & 0xFF)});
  }
  set.read = [=](std::size_t i) {
    const auto size = static_cast<std::size_t>(rows * cols);
    grey_image image{rows, cols, {}};
    for (const char byte : std::string_view(*bytes).substr(i * size, size)) {
      image.pixels.push_back(static_cast<float>(byte & 0xFF) / 0xFF);
    }
    return image;
  };
  return set;
}

}  // namespace app
