#include "common/images/netpbm.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "common/text.hpp"

namespace app {
namespace {

class netpbm_reader {
 public:
  netpbm_reader(std::string_view bytes, const std::string& name)
      : rest_(bytes.substr(2)),
        name_(name),
        binary_(bytes[1] >= '5'),
        colour_(bytes[1] == '3' || bytes[1] == '6') {}

  grey_image read() {
    const std::int64_t cols = number(), rows = number();
    check_image_size(name_, rows, cols);
    white_ = number();
    if (white_ < 1 || white_ > 0xFFFF) {
      reject_image(name_, fmt::format("its white is {}, and must be 1 to 65,535", white_));
    }
    const auto size = static_cast<std::size_t>(rows * cols);
    start_samples(size * (colour_ ? 3 : 1) * (binary_ && white_ > 0xFF ? 2 : 1));

    grey_image image{rows, cols, std::vector<float>(size)};
    for (float& pixel : image.pixels) {
      double value = sample();
      if (colour_) {
        const double green = sample();
        value = luma(value, green, sample());
      }
      pixel = static_cast<float>(value / static_cast<double>(white_));
    }
    return image;
  }

 private:
  static constexpr std::string_view spaces = " \t\n\r\v\f";

  void skip_to(std::size_t place) { rest_.remove_prefix(std::min(place, rest_.size())); }

  bool skip_comment() {
    if (!rest_.starts_with('#')) return false;
    skip_to(rest_.find_first_of("\n\r"));
    return true;
  }

  std::int64_t number() {
    do {
      skip_to(rest_.find_first_not_of(spaces));
    } while (skip_comment());
    if (rest_.empty()) reject_image(name_, "it is cut short");
    const std::string_view word = rest_.substr(0, rest_.find_first_of(" \t\n\r\v\f#"));
    std::uint32_t value = 0;
    const auto [end, failure] = std::from_chars(word.begin(), word.end(), value);
    if (failure != std::errc() || end != word.end()) {
      reject_image(name_, fmt::format("\"{}\" stands for a number", printable(word, 12)));
    }
    skip_to(word.size());
    return value;
  }

  // One space ends the header. A program on Windows may have made that two.
  void start_samples(std::size_t least_bytes) {
    skip_comment();
    skip_to(rest_.starts_with("\r\n") && rest_.size() == least_bytes + 2 ? 2 : 1);
    if (rest_.size() < least_bytes) reject_image(name_, "it is cut short");
  }

  std::int64_t byte() {
    const auto value = static_cast<unsigned char>(rest_.front());
    rest_.remove_prefix(1);
    return value;
  }

  double sample() {
    std::int64_t value = binary_ ? byte() : number();
    if (binary_ && white_ > 0xFF) value = value * 0x100 + byte();
    if (value > white_) {
      reject_image(name_, fmt::format("a pixel is {}, above its white of {}", value, white_));
    }
    return static_cast<double>(value);
  }

  std::string_view rest_;
  const std::string& name_;
  bool binary_;
  bool colour_;
  std::int64_t white_ = 0;
};

}  // namespace

bool is_netpbm(std::string_view bytes) {
  const std::string_view magic = bytes.substr(0, 2);
  return magic == "P2" || magic == "P3" || magic == "P5" || magic == "P6";
}

grey_image decode_netpbm(std::string_view bytes, const std::string& name) {
  return netpbm_reader(bytes, name).read();
}

}  // namespace app
