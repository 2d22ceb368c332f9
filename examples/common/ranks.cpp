#include "common/ranks.hpp"

#include <algorithm>
#include <limits>

#include "common/input_error.hpp"
#include "common/input_file.hpp"
#include "common/table/npy_table.hpp"

namespace app {
namespace {

// The rows of other ranks pass through memory in batches of this many values.
constexpr std::int64_t passing_values = 1 << 16;

// Drops up to `most` rows, and gives their number.
std::int64_t pass_over(table_reader& reader, std::int64_t most) {
  const std::int64_t batch = passing_values / std::ssize(reader.schema().features) + 1;
  std::int64_t passed = 0;
  for (std::int64_t count = 1; passed < most && count > 0; passed += count)
    count = reader.read(std::min(batch, most - passed)).rows();
  return passed;
}

table own_block(const std::filesystem::path& path, const table_options& options,
                const sinew::communicator& ranks) {
  constexpr std::int64_t all = std::numeric_limits<std::int64_t>::max();
  if (auto file = std::make_unique<input_file>(path); is_npy(*file)) {
    const auto reader = open_npy_table(std::move(file), options, ranks.rank(), ranks.size());
    row_batch rows = reader->read(all);
    reader->read(1);  // Throws if it was a fault that ended the first read.
    return {std::move(rows), reader->schema(), sinew::row_shares(reader->skipped(), ranks).total()};
  }
  const auto counter = open_table(path, options), reader = open_table(path, options);
  const sinew::row_range own = ranks.share_of(pass_over(*counter, all));
  pass_over(*reader, own.begin);
  return {reader->read(own.size()), counter->schema(), counter->skipped()};
}

}  // namespace

void require_shareable(const std::filesystem::path& path, const sinew::communicator& ranks) {
  std::error_code unknown;  // Opening it gives the better message.
  if (!ranks.alone() && (is_standard_input(path) || std::filesystem::is_other(path, unknown))) {
    throw input_error(short_name(path) +
                      " can be read only once, and every rank needs its rows. Give a file.");
  }
}

table_share read_share(const std::filesystem::path& path, const table_options& options,
                       const sinew::communicator& ranks) {
  require_shareable(path, ranks);
  table own = ranks.alone() ? read_table(path, options) : own_block(path, options, ranks);
  sinew::row_shares shares(own.rows(), ranks);
  if (shares.total() == 0) read_table(path, options);  // Throws, with the first row's gap.
  return {std::move(own), std::move(shares)};
}

column_statistics statistics_of(const table& own, const sinew::communicator& ranks) {
  column_statistics mine(own.schema.features.size()), all = mine;
  mine.add(own.values);
  for (int from = 0; from < ranks.size(); ++from) all.merge(ranks.broadcast(mine.columns(), from));
  return all;
}

row_batch gathered(row_batch own, const sinew::communicator& ranks) {
  if (ranks.alone()) return own;
  std::vector<char> letters;
  std::vector<std::int64_t> lengths;
  for (const std::string& label : own.labels) {
    letters.insert(letters.end(), label.begin(), label.end());
    lengths.push_back(std::ssize(label));
  }
  row_batch all{gathered(std::move(own.values), ranks), {}, gathered(std::move(own.lines), ranks)};
  letters = gathered(std::move(letters), ranks);
  for (auto at = letters.begin(); const std::int64_t length : gathered(std::move(lengths), ranks)) {
    all.labels.emplace_back(at, at + length);
    at += length;
  }
  return all;
}

row_batch gathered_labels(const row_batch& own, const sinew::communicator& ranks) {
  return gathered(row_batch{{}, own.labels, own.lines}, ranks);
}

std::vector<std::vector<double>> gathered_rows(const row_coordinates& row,
                                               std::span<const std::size_t> chosen,
                                               const sinew::row_shares& shares) {
  std::vector<std::size_t> places;
  std::vector<double> values;
  for (std::size_t i = 0; i < chosen.size(); ++i) {
    const std::int64_t own = static_cast<std::int64_t>(chosen[i]) - shares.own().begin;
    if (own < 0 || own >= shares.own().size()) continue;
    places.push_back(i);
    std::ranges::copy(row(static_cast<std::size_t>(own)), std::back_inserter(values));
  }
  places = gathered(std::move(places), shares.ranks());
  values = gathered(std::move(values), shares.ranks());
  std::vector<std::vector<double>> rows(places.size());
  for (auto at = values.begin(); const std::size_t place : places) {
    rows[place].assign(at, at + std::ssize(values) / std::ssize(places));
    at += std::ssize(rows[place]);
  }
  return rows;
}

}  // namespace app
