#include "common/table/table.hpp"

#include <limits>

#include "common/table/npy_table.hpp"
#include "common/table/text_table.hpp"

namespace app {

std::string column::caption() const {
  return name.empty() ? "column " + std::to_string(number) : name;
}

std::vector<std::string> table_schema::feature_names() const {
  std::vector<std::string> names;
  names.reserve(features.size());
  for (const column& feature : features) names.push_back(feature.name);
  return names;
}

std::vector<std::string> table_schema::feature_captions() const {
  std::vector<std::string> captions;
  captions.reserve(features.size());
  for (const column& feature : features) captions.push_back(feature.caption());
  return captions;
}

void row_batch::append(const row_batch& source, std::int64_t first, std::int64_t count) {
  if (count == 0) return;
  const auto copy = [&](auto& to, const auto& from) {
    const std::int64_t per_row = std::ssize(from) / source.rows();
    to.insert(to.end(), from.begin() + first * per_row, from.begin() + (first + count) * per_row);
  };
  copy(values, source.values);
  copy(labels, source.labels);
  copy(lines, source.lines);
}

std::unique_ptr<table_reader> open_table(const std::filesystem::path& path,
                                         const table_options& options) {
  auto file = std::make_unique<input_file>(path);
  return is_npy(*file) ? open_npy_table(std::move(file), options)
                       : open_text_table(std::move(file), options);
}

table read_table(const std::filesystem::path& path, const table_options& options) {
  const auto reader = open_table(path, options);
  row_batch rows = reader->read(std::numeric_limits<std::int64_t>::max());
  reader->read(1);  // Throws if it was a fault that ended the first read.
  return {std::move(rows), reader->schema(), reader->skipped()};
}

}  // namespace app
