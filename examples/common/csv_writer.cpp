#include "common/csv_writer.hpp"

#include <csv.h>

#include <array>
#include <charconv>

#include "common/table/cell.hpp"
#include "common/text.hpp"

namespace app {
namespace {

// The longest is a double such as -2.2250738585072014e-308.
using number_buffer = std::array<char, 32>;

template <class T>
std::string_view shortest(T number, number_buffer& buffer) {
  return {buffer.begin(), std::to_chars(buffer.begin(), buffer.end(), number).ptr};
}

// A label such as -1 starts like a formula, but is only a number.
bool could_be_formula(std::string_view text) {
  const std::size_t first = text.find_first_not_of(" \t\r\n");
  return first != std::string_view::npos &&
         std::string_view("=+-@").find(text[first]) != std::string_view::npos &&
         read_cell(text).kind != cell_kind::number;
}

std::string csv_quoted(std::string_view text) {
  std::string cell(csv_write(nullptr, 0, text.data(), text.size()), '\0');
  csv_write(cell.data(), cell.size(), text.data(), text.size());
  return cell;
}

}  // namespace

csv_writer::csv_writer(const std::filesystem::path& path, std::span<const std::string> header)
    : file_(path) {
  for (const std::string& name : header) add(name);
  end_row();
}

void csv_writer::add(std::int64_t number) {
  number_buffer buffer;
  append(shortest(number, buffer));
}

void csv_writer::add(float number) {
  number_buffer buffer;
  append(shortest(number, buffer));
}

void csv_writer::add(double number) {
  number_buffer buffer;
  append(shortest(number, buffer));
}

void csv_writer::add(std::string_view text) {
  const std::string cell = (could_be_formula(text) ? "'" : "") + std::string(text);
  // Semicolons and tabs are quoted too, since a spreadsheet may split at them.
  const bool plain = cell.find_first_of(",;\t\"\r\n") == std::string::npos && trim(cell) == cell;
  append(plain ? cell : csv_quoted(cell));
}

void csv_writer::end_row() {
  row_.back() = '\n';
  file_.write(row_);
  row_.clear();
}

void csv_writer::append(std::string_view cell) {
  row_ += cell;
  row_ += ',';
}

}  // namespace app
