// NumPy's .npy files. docs/files.md says what is read and what is refused.
#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "sinew/base/npy_header.hpp"
#include "sinew/base/output_file.hpp"
#include "sinew/sinew.hpp"

namespace sinew {

/// An open .npy file, of which only the header has been read. Failures are `error`s that name it.
class npy_reader {
 public:
  /// Fills a buffer from this offset, and says whether there were that many bytes.
  using byte_source = std::function<bool(std::int64_t offset, std::span<char> buffer)>;

  /// Refuses a file that is shorter than its header says.
  explicit npy_reader(const std::filesystem::path& path) : npy_reader(path.string(), opened(path)) {
    const std::int64_t end = start_ + detail::product(shape()) * bytes_of(header_.type);
    char last = 0;
    fetch(end - 1, {&last, 1});
  }

  /// Rows that are read in turn ask for no byte out of turn, unless `fortran_order()`.
  npy_reader(std::string name, byte_source source)
      : name_(std::move(name)), source_(std::move(source)) {
    read_header();
  }

  [[nodiscard]] const std::vector<std::int64_t>& shape() const { return header_.shape; }
  [[nodiscard]] bool fortran_order() const { return header_.fortran_order && shape().size() > 1; }

  /// The extent of axis 0, or 1 for a single number.
  [[nodiscard]] std::int64_t rows() const { return shape().empty() ? 1 : shape()[0]; }

  /// Rows `begin` up to `end`, converted to `T` as by assignment. No other row is read.
  template <element T, int Rank>
  [[nodiscard]] ndarray<T, Rank> load(std::int64_t begin, std::int64_t end) const {
    if (shape().size() != Rank) {
      throw shape_error(fmt::format("{} has the shape {}, and rank {} was asked for.", name_,
                                    detail::shape_text(shape()), Rank));
    }
    const std::int64_t size = size_of_rows(begin, end);
    const auto values = detail::host_array<T>(size);
    const std::span<T> all(values.get(), static_cast<std::size_t>(size));
    copy_rows(begin, end, all);
    return [&]<std::size_t... Axis>(std::index_sequence<Axis...>) {
      return ndarray<T, Rank>((Axis == 0 ? end - begin : shape()[Axis])..., all);
    }
    (std::make_index_sequence<Rank>());
  }

  /// The same rows in row-major order on the host. It needs no device.
  template <element T>
  void copy_rows(std::int64_t begin, std::int64_t end, std::span<T> to) const {
    if (std::ssize(to) != size_of_rows(begin, end)) {
      throw shape_error(fmt::format("{}: rows {} up to {} do not fit a range of length {}.", name_,
                                    begin, end, to.size()));
    }
    if (to.empty()) return;
    const std::int64_t width = row_size();
    if (!fortran_order()) return copy_run(begin * width, std::ssize(to), to.data(), 1);
    for (std::int64_t column = 0; column < width; ++column)
      copy_run(column * rows() + begin, end - begin, to.data() + place_in_row(column), width);
  }

 private:
  /// NumPy's headers for the types that Sinew reads are under 2 KiB.
  static constexpr std::int64_t most_header_bytes = 1 << 20;
  /// Elements are converted in runs that stay in the cache.
  static constexpr std::int64_t run_length = 1 << 14;

  static byte_source opened(const std::filesystem::path& path) {
    std::error_code cause;
    if (!std::filesystem::is_regular_file(path, cause)) {
      throw error(fmt::format("cannot read {}: {}.", path.string(),
                              cause ? cause.message() : "it is not a regular file"));
    }
    const auto file = std::make_shared<std::ifstream>(path, std::ios::binary);
    if (!*file) {
      throw error(fmt::format("cannot read {}: {}.", path.string(),
                              std::generic_category().message(errno)));
    }
    return [file](std::int64_t offset, std::span<char> buffer) {
      file->clear();
      return file->seekg(offset).read(buffer.data(), std::ssize(buffer)).good();
    };
  }

  void fetch(std::int64_t offset, std::span<char> buffer) const {
    if (!source_(offset, buffer))
      throw error(fmt::format("{} is cut short: it should have at least {} bytes.", name_,
                              offset + std::ssize(buffer)));
  }

  void read_header() {
    const auto next = [&](std::int64_t count) {
      std::string bytes(static_cast<std::size_t>(count), '\0');
      fetch(std::exchange(start_, start_ + count), bytes);
      return bytes;
    };
    if (const std::string magic = next(std::ssize(detail::npy_magic)); magic != detail::npy_magic) {
      throw error(
          fmt::format("{} is not a .npy file{}.", name_,
                      magic.starts_with("PK") ? ", but an archive such as .npz: unzip it" : ""));
    }
    const std::string version = next(2);
    if (version[0] < 1 || version[0] > 3 || version[1] != 0) {
      throw error(fmt::format("{} is in version {}.{} of the .npy format. Sinew reads 1.0 to 3.0.",
                              name_, static_cast<std::uint8_t>(version[0]),
                              static_cast<std::uint8_t>(version[1])));
    }
    std::int64_t length = 0, unit = 1;
    for (const char byte : next(version[0] == 1 ? 2 : 4))
      length += static_cast<std::uint8_t>(byte) * std::exchange(unit, unit * 256);
    if (length > most_header_bytes)
      throw error(fmt::format("{} announces a header of {} bytes, past the limit of 1 MiB.", name_,
                              length));
    header_ = detail::npy_header_parser(name_, next(length)).parse();
  }

  [[nodiscard]] std::int64_t row_size() const {
    return shape().empty() ? 1 : detail::product(std::span(shape()).subspan(1));
  }

  [[nodiscard]] std::int64_t size_of_rows(std::int64_t begin, std::int64_t end) const {
    if (begin < 0 || end < begin || end > rows()) {
      throw std::out_of_range(
          fmt::format("{} has {} rows, and not {} up to {}.", name_, rows(), begin, end));
    }
    return (end - begin) * row_size();
  }

  /// Where an element of a row stands in row-major order, from its place in Fortran's.
  [[nodiscard]] std::int64_t place_in_row(std::int64_t column) const {
    std::int64_t place = 0;
    for (const std::int64_t extent : std::span(shape()).subspan(1)) {
      place = place * extent + column % extent;
      column /= extent;
    }
    return place;
  }

  /// Copies `count` elements that follow each other in the file, to places `stride` apart.
  template <class T>
  void copy_run(std::int64_t first, std::int64_t count, T* to, std::int64_t stride) const {
    if (is_complex(header_.type) && !detail::is_complex_number<T>)
      throw error(fmt::format("{} holds complex numbers, and real ones were asked for.", name_));
    const auto copy_if_stored_as = [&]<class Stored>(Stored /*type*/) {
      if (detail::type_of<Stored> != header_.type) return;
      // A byte of a file may be neither 0 nor 1, which a bool must be.
      using raw = std::conditional_t<std::is_same_v<Stored, bool>, std::uint8_t, Stored>;
      std::vector<raw> run;
      for (std::int64_t done = 0; done < count;) {
        run.resize(static_cast<std::size_t>(std::min(run_length, count - done)));
        fetch_elements(first + done,
                       {reinterpret_cast<char*>(run.data()), run.size() * sizeof(raw)});
        for (const raw value : run)
          to[done++ * stride] = detail::converted<T>(static_cast<Stored>(value));
      }
    };
    [&]<class... Stored>(std::tuple<Stored...>) {
      (copy_if_stored_as(Stored()), ...);
    }(std::tuple<bool, std::int8_t, std::uint8_t, std::int16_t, std::uint16_t, std::int32_t,
                 std::uint32_t, std::int64_t, std::uint64_t, float16, float, double>());
    if constexpr (detail::is_complex_number<T>) {
      copy_if_stored_as(std::complex<float>());
      copy_if_stored_as(std::complex<double>());
    }
  }

  void fetch_elements(std::int64_t first, std::span<char> bytes) const {
    fetch(start_ + first * bytes_of(header_.type), bytes);
    if (!header_.swapped) return;
    const int size = bytes_of(part_type(header_.type));
    for (auto at = bytes.begin(); at != bytes.end(); at += size) std::reverse(at, at + size);
  }

  std::string name_;
  byte_source source_;
  detail::npy_header header_;
  std::int64_t start_ = 0;  ///< Of the elements.
};

/// The whole of a .npy file of this rank, converted to `T` as by assignment.
template <element T, int Rank>
ndarray<T, Rank> load_npy(const std::filesystem::path& path) {
  const npy_reader file(path);
  return file.load<T, Rank>(0, file.rows());
}

/// Writes `e` whole, or throws and leaves what was at `path`.
template <expression E>
void save_npy(const std::filesystem::path& path, const E& e) {
  using T = detail::value_t<E>;
  static_assert(!std::is_same_v<T, bfloat16>,
                "NumPy has no bfloat16: save cast<float>(e), which is exact");
  const auto values = detail::host_array<T>(e.size());
  const std::span<T> all(values.get(), static_cast<std::size_t>(e.size()));
  copy_to(e, all);
  try {
    if (std::filesystem::is_other(path))
      throw error(fmt::format("cannot write {}: it is not a regular file.", path.string()));
    detail::output_file file(path);
    file.write(detail::npy_preamble(detail::type_of<T>, e.shape()));
    file.write({reinterpret_cast<const char*>(all.data()), all.size_bytes()});
    file.commit();
  } catch (const std::system_error& cause) {
    throw error(cause.what());
  }
}

}  // namespace sinew
