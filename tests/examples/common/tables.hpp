// Reading tables from text that a test spells out.
#pragma once

#include <string>
#include <vector>

#include "common/input_error.hpp"
#include "common/table/table.hpp"
#include "examples/scratch.hpp"
#include "support/catch.hpp"

namespace app::test {

using numbers = std::vector<double>;
using words = std::vector<std::string>;

inline table read_text(std::string_view text, const table_options& options = {}) {
  return read_table(scratch().write("data.csv", text), options);
}

/// The message of the `input_error` that `action` must throw.
template <class Action>
std::string complaint(Action action) {
  try {
    action();
  } catch (const input_error& cause) {
    return cause.what();
  }
  FAIL("no input_error was thrown");
  return {};
}

inline std::string refusal(std::string_view text, const table_options& options = {}) {
  CAPTURE(text.substr(0, 200));
  return complaint([&] { read_text(text, options); });
}

inline std::string repeated(std::string_view text, std::size_t times) {
  std::string result;
  for (std::size_t i = 0; i < times; ++i) result += text;
  return result;
}

}  // namespace app::test
