#include "common/options.hpp"

#include <fmt/core.h>

#include <limits>

#include "common/arguments.hpp"
#include "common/input_error.hpp"
#include "common/text.hpp"
#include "sinew/base/error.hpp"
#include "sinew/runtime/devices.hpp"

namespace app {
namespace {

char parse_separator(const std::string& text) {
  constexpr std::string_view as_themselves = ",;\t |:";
  if (text.size() == 1 && as_themselves.find(text[0]) != std::string_view::npos) return text[0];
  const std::vector<std::string> names{"comma", "semicolon", "tab", "space", "bar", "colon"};
  return as_themselves[parse_choice(text == "\\t" ? "tab" : text, names)];
}

char parse_decimal_mark(const std::string& text) {
  if (text == "." || text == ",") return text[0];
  const std::vector<std::string> names{"point", "comma"};
  return parse_choice(text, names) == 0 ? '.' : ',';
}

}  // namespace

void common_options::open_device(summary& results) const {
  if (!device.empty()) {
    // Having no device at all is not the user's mistake, so let that failure come first.
    static_cast<void>(sinew::devices());
    try {
      sinew::select_device(device);
    } catch (const sinew::error& cause) {
      throw input_error(fmt::format("--device: {}", cause.what()));
    }
  }
  results.add("device", "Device", sinew::current_device_info().name);
}

void common_options::finish(summary& results, const report::page& page) const {
  results.add("report", "Report", page.save(out).string());
  fmt::print("{}", json ? results.as_json() : results.as_text());
}

void add_common_options(command& to, common_options& options) {
  to.group("General");
  to.option({"--device", "DEVICE", "gpu, cpu, a number or part of a name (see sinew-info)"},
            [&](const std::string& text) { options.device = text; });
  to.option({"--seed", "N", "Seed of the random numbers (default 0)"},
            [&](const std::string& text) { options.seed = parse_seed(text); });
  to.path({"--out", "DIR", "Folder for the results (default " + options.out.string() + ")"},
          options.out);
  to.flag("--json", "Print the summary as one JSON object", [&] { options.json = true; });
}

void add_table_options(command& to, table_options& options) {
  to.group("Reading tables (each is guessed unless given)");
  to.option({"--label", "COL|none", "The label column, by name or by number from 0"},
            [&](const std::string& text) { options.label = trim(text); });
  to.option({"--ignore", "COL,...", "Columns to leave out"}, [&](const std::string& text) {
    for (std::string& name : split(text, ',')) options.ignore.push_back(std::move(name));
  });
  to.flag("--header", "The table starts with a row of names", [&] { options.header = true; });
  to.flag("--no-header", "It starts with data", [&] { options.header = false; });
  to.exclude("--header", "--no-header");
  to.flag("--skip-incomplete", "Drop and count rows that lack a number",
          [&] { options.incomplete = incomplete_rows::skip; });
  to.option({"--skip-lines", "N", "Lines to pass over at the top"}, [&](const std::string& text) {
    options.skip_lines = parse_integer(text, 0, std::numeric_limits<std::int32_t>::max());
  });
  to.option({"--separator", "NAME", "comma, semicolon, tab, space, bar or colon"},
            [&](const std::string& text) { options.separator = parse_separator(text); });
  to.option({"--decimal", "MARK", "point or comma; thousands may then be grouped"},
            [&](const std::string& text) { options.decimal = parse_decimal_mark(text); });
  to.option({"--encoding", "NAME", "Such as windows-1252 or utf-16 (default UTF-8)"},
            [&](const std::string& text) { options.encoding = text; });
}

void add_scale_option(command& to, std::optional<scale_kind>& kind, scale_kind default_kind) {
  const std::string& name = scale_names[static_cast<std::size_t>(default_kind)];
  to.option({"--scale", "KIND", "minmax, zscore or none (default " + name + ")"},
            [&](const std::string& text) {
              kind = static_cast<scale_kind>(parse_choice(text, scale_names));
            });
}

}  // namespace app
