// report.html: one page that needs no other file, no network and no script.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "common/report/html.hpp"
#include "common/summary.hpp"

namespace app::report {

class page {
 public:
  /// Starts with the run's warnings and facts.
  page(std::string title, const summary& results);

  /// `explanation` tells the reader what to look for.
  void add_section(std::string_view heading, std::string_view explanation, const html& content);

  std::string markup() const;

  /// Writes report.html in `folder`, and returns its path.
  std::filesystem::path save(const std::filesystem::path& folder) const;

 private:
  std::string title_;
  std::string body_;
};

}  // namespace app::report
