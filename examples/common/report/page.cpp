#include "common/report/page.hpp"

#include <fmt/core.h>

#include "common/output_file.hpp"
#include "sinew/base/config.hpp"

namespace app::report {
namespace {

constexpr std::string_view style = R"css(
body { margin: 0; background: #f4f5f7; color: #1d2330; font: 15px/1.5 system-ui, sans-serif }
main { max-width: 1080px; margin: auto; padding: 24px 16px }
section { background: #fff; border: 1px solid #e1e4ea; border-radius: 8px; margin: 16px 0;
  padding: 16px 20px 20px }
h1 { font-size: 26px; margin: 8px 0 16px }
h2 { font-size: 18px; margin: 0 }
h1, td, li, p, figcaption { overflow-wrap: anywhere }
p, footer { color: #565f70; margin: 4px 0 14px }
footer { font-size: 13px }
.warning { background: #fff6df; border: 1px solid #ecd08a; border-radius: 8px; color: #5c4300;
  padding: 10px 20px }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: 3px 24px 3px 0; text-align: left; vertical-align: top }
th { color: #565f70; font-weight: normal; white-space: nowrap }
.numbers { margin-top: 14px }
.numbers tr + tr { border-top: 1px solid #eceef2 }
.numbers :is(th, td) + :is(th, td) { text-align: right }
.shaded { overflow-x: auto }
.shaded td { min-width: 44px; padding: 4px 10px; border: 1px solid #fff; text-align: center;
  white-space: nowrap }
.matrix { overflow-x: auto; font-size: 13px }
.matrix :is(th, td) { min-width: 22px; padding: 3px 5px; text-align: center; vertical-align: bottom;
  white-space: nowrap }
.matrix td { border: 1px solid #eceef2 }
.matrix th:first-child { text-align: right }
.matrix .long { writing-mode: vertical-rl; text-align: end; vertical-align: middle }
.gallery { display: grid; gap: 20px;
  grid-template-columns: repeat(auto-fill, minmax(min(var(--least), 100%), 1fr)) }
figure { margin: 0 }
section > figure + figure { margin-top: 18px }
figcaption { font-size: 14px; font-weight: 600; margin-bottom: 4px }
svg, .cells { display: block; width: 100% }
.cells { image-rendering: pixelated }
.scale { display: flex; align-items: center; gap: 8px; margin-top: 6px; color: #565f70;
  font-size: 12px }
.scale i { flex: 1; max-width: 200px; height: 8px; border-radius: 4px }
.legend { display: flex; flex-wrap: wrap; gap: 2px 16px; list-style: none; margin: 8px 0 0;
  padding: 0; font-size: 13px }
.legend i { display: inline-block; width: 10px; height: 10px; margin-right: 5px;
  border-radius: 50% }
svg text { fill: #565f70; font-size: 12px }
)css";

}  // namespace

page::page(std::string title, const summary& results) : title_(std::move(title)) {
  for (const std::string& warning : results.warnings()) {
    body_ += fmt::format("<p class=\"warning\">{}</p>\n", escaped(warning));
  }
  body_ += "<section><table>\n";
  for (const auto& [caption, text] : results.facts()) {
    body_ += fmt::format("<tr><th>{}</th><td>{}</td></tr>\n", escaped(caption), escaped(text));
  }
  body_ += "</table></section>\n";
}

void page::add_section(std::string_view heading, std::string_view explanation,
                       const html& content) {
  body_ += fmt::format("<section><h2>{}</h2>\n{}{}</section>\n", escaped(heading),
                       paragraph(explanation).markup, content.markup);
}

std::string page::markup() const {
  return fmt::format(R"html(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
  content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<title>{0}</title>
<style>{1}</style>
</head>
<body><main>
<h1>{0}</h1>
{2}<footer>Made with Sinew {3}</footer>
</main></body>
</html>
)html",
                     escaped(title_), style, body_, sinew::version);
}

std::filesystem::path page::save(const std::filesystem::path& folder) const {
  std::filesystem::path path = folder / "report.html";
  write_file(path, markup());
  return path;
}

}  // namespace app::report
