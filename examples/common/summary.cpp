#include "common/summary.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "common/table/column_names.hpp"
#include "common/text.hpp"

namespace app {

using json = nlohmann::ordered_json;

summary::summary() : keys_(std::make_unique<json>(json::object())) {}
summary::~summary() = default;
summary::summary(summary&& other) noexcept = default;
summary& summary::operator=(summary&& other) noexcept = default;

template <class T>
void summary::set(const std::string& key, const T& value) {
  (*keys_)[key] = value;
}

template void summary::set(const std::string&, const bool&);
template void summary::set(const std::string&, const std::int64_t&);
template void summary::set(const std::string&, const double&);
template void summary::set(const std::string&, const std::string&);
template void summary::set(const std::string&, const std::vector<std::int64_t>&);
template void summary::set(const std::string&, const std::vector<double>&);
template void summary::set(const std::string&, const std::vector<std::string>&);
template void summary::set(const std::string&, const std::vector<std::vector<std::int64_t>>&);
template void summary::set(const std::string&, const std::vector<std::vector<double>>&);

void summary::set_objects(const std::string& key, std::span<const summary> objects) {
  json list = json::array();
  for (const summary& object : objects) list.push_back(*object.keys_);
  (*keys_)[key] = std::move(list);
}

void summary::say(std::string caption, std::string text) {
  facts_.push_back({std::move(caption), std::move(text)});
}

void summary::add(const std::string& key, std::string caption, std::int64_t value) {
  set(key, value);
  say(std::move(caption), with_commas(value));
}

void summary::add(const std::string& key, std::string caption, double value) {
  set(key, value);
  say(std::move(caption), fmt::format("{:.4g}", value));
}

void summary::add(const std::string& key, std::string caption, const std::string& value) {
  set(key, value);
  say(std::move(caption), value);
}

void summary::add_share(const std::string& key, std::string caption, double share) {
  set(key, share);
  say(std::move(caption), fmt::format("{:.4g}%", 100 * share));
}

void summary::describe(const table_schema& schema) {
  say("Data", fmt::format("{} ({})", schema.source, schema.format));
  set("features", std::int64_t{std::ssize(schema.features)});
  set("feature_names", schema.feature_captions());
  say("Features", fmt::format("{}: {}", schema.features.size(), listed(schema.features)));
  if (schema.label) set("label", schema.label->caption());
  say("Label", schema.label ? printable(schema.label->caption()) : "none");
  if (!schema.ignored.empty()) say("Left out", listed(schema.ignored));
  for (const std::string& warning : schema.warnings) warn(warning);
}

void summary::count_rows(const table_schema& schema, std::int64_t used, std::int64_t skipped) {
  set("observations", used);
  set("skipped", skipped);
  const std::string note = fmt::format(" ({} skipped)", counted(skipped, "incomplete row"));
  say("Observations", with_commas(used) + (skipped == 0 ? "" : note));
  for (const std::string& warning : schema.row_warnings) warn(warning);
}

void summary::warn(const std::string& message) {
  warnings_.push_back(message);
  if (!muted_) fmt::print(stderr, "warning: {}\n", message);
}

std::string summary::as_text() const {
  std::size_t width = 0;
  for (const fact& each : facts_) width = std::max(width, each.caption.size());
  std::string text;
  for (const fact& each : facts_) {
    text += fmt::format("{:<{}}  {}\n", each.caption, width, each.text);
  }
  return text;
}

std::string summary::as_json() const {
  json all = *keys_;
  all["warnings"] = warnings_;
  // A file's name need not be UTF-8.
  return all.dump(2, ' ', false, json::error_handler_t::replace) + '\n';
}

}  // namespace app
