#include "common/report/confusion.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "common/report/colours.hpp"
#include "common/text.hpp"

namespace app::report {
namespace {

// More than anyone reads.
constexpr std::size_t most_lines = 100;

std::string bar(std::int64_t part, std::int64_t whole, std::int64_t longest) {
  return fmt::format(
      R"(<td style="width:40%"><div style="height:12px;margin-top:5px;width:{:.1f}%;)"
      R"(background:linear-gradient(90deg,{} {:.1f}%,{} 0)"
      ")\"></div></td>",
      100 * static_cast<double>(whole) / static_cast<double>(longest), category_colours[0],
      100 * static_cast<double>(part) / static_cast<double>(whole), category_colours[3]);
}

struct line {
  std::string name;
  std::int64_t rows = 0;
  std::int64_t wrong = 0;
  std::string remark{};
};

// The lines with the most mistakes come first, and then the longest.
html bars(std::vector<line> lines) {
  std::ranges::stable_sort(lines, std::greater(),
                           [](const line& each) { return std::pair(each.wrong, each.rows); });
  const std::int64_t longest = std::ranges::max_element(lines, {}, &line::rows)->rows;
  html result{"<table style=\"width:100%\">\n"};
  for (const line& each : std::span(lines).first(std::min(lines.size(), most_lines))) {
    result.markup +=
        fmt::format("<tr><td>{}</td>{}<td>{}{}</td></tr>\n", escaped(printable(each.name)),
                    bar(each.rows - each.wrong, each.rows, longest), counted(each.rows, "row"),
                    escaped(each.remark));
  }
  result.markup += "</table>\n";
  if (lines.size() > most_lines) {
    result += paragraph(fmt::format("The first {} of {} are shown.", most_lines, lines.size()));
  }
  return result;
}

}  // namespace

void confusion::add(std::span<const std::string> answers, std::span<const std::string> labels) {
  for (const std::string& answer : answers) ++answers_[answer];
  for (std::size_t i = 0; i < labels.size(); ++i) {
    ++by_label_[labels[i]][answers[i]];
    if (labels[i] == answers[i]) ++right_;
  }
  rows_ += std::ssize(answers);
}

void confusion::summarize(summary& results) const {
  if (by_label_.empty()) return;
  results.add("accuracy", "Accuracy", static_cast<double>(right_) / static_cast<double>(rows_));
}

void confusion::draw(page& to) const {
  std::vector<line> lines;
  if (by_label_.empty()) {
    for (const auto& [answer, rows] : answers_) lines.push_back({answer, rows});
    return to.add_section("Answers", "How many rows each class was given.", bars(lines));
  }
  for (auto [label, answers] : by_label_) {
    line& added = lines.emplace_back(line{label, answers[label]});
    answers.erase(label);
    if (answers.empty()) continue;
    for (const auto& [answer, rows] : answers) added.wrong += rows;
    added.rows += added.wrong;
    const auto commonest = std::ranges::max_element(answers, {}, &tally::value_type::second);
    added.remark = fmt::format("; {} wrong, most often taken for {}", with_commas(added.wrong),
                               printable(commonest->first));
  }
  to.add_section("Answers",
                 "The rows of each label: blue where the answer is right, and red where not.",
                 bars(lines));
}

}  // namespace app::report
