// Markup, kept apart from plain text by its type so that users' text is always escaped.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace app::report {

struct html {
  std::string markup;

  html& operator+=(const html& more) {
    markup += more.markup;
    return *this;
  }
};

/// `text` as it must be written in an element or between an attribute's quotes.
std::string escaped(std::string_view text);

/// A number with about three digits, for an axis or a legend. `step` is the smallest difference
/// that must show.
std::string short_number(double value, double step);

html paragraph(std::string_view text);

/// A table of text. Every column but the first is set for numbers.
html table(std::span<const std::string> header, std::span<const std::vector<std::string>> rows);

html figure(std::string_view caption, const html& picture);

/// Figures side by side, as many as fit at `least_width` pixels each.
html gallery(const html& figures, int least_width);

}  // namespace app::report
