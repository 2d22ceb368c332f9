// Scatters and reductions by key, against loops on the host.
#include "exec/cost.hpp"
#include "support/expect.hpp"

using namespace sinew;
using namespace sinew::test;

namespace {

/// `table` after `combine` has taken in each row of `terms` at its key.
template <class T, class Combine>
std::vector<T> combined_by_key(std::vector<T> table, const vector<int>& keys,
                               const matrix<T>& terms, const Combine& combine) {
  const std::vector<int> rows = to_vector(keys);
  const std::vector<T> values = to_vector(terms);
  const std::size_t width = values.size() / rows.size();
  for (std::size_t i = 0; i < values.size(); ++i) {
    const std::size_t at = static_cast<std::size_t>(rows[i / width]) * width + i % width;
    if (rows[i / width] >= 0 && at < table.size())
      table[at] = static_cast<T>(combine(table[at], values[i]));
  }
  return table;
}

const auto least = [](auto a, auto b) { return std::min(a, b); };
const auto greatest = [](auto a, auto b) { return std::max(a, b); };

/// Whole numbers as terms, whose sums are exact in any order.
template <class T>
void check_scatters(std::int64_t rows, std::int64_t count, std::int64_t width) {
  CAPTURE(rows, count, width, sizeof(T));
  // A third of the keys fall among a few rows, so that some repeat however large the table is.
  const vector<int> keys =
      where(iota(count) % 3 == 0, integers(1, -1, 9, count), integers(2, 0, rows + 1, count));
  const matrix<T> terms = integers(3, -100, 100, count, width);
  const matrix<T> start = integers(4, -50, 50, rows, width);
  matrix<T> sums = start, lows = start, highs = start;
  scatter_add(sums, keys, terms);
  scatter_min(lows, keys, terms);
  scatter_max(highs, keys, terms);
  const std::array agree{
      to_vector(sums) == combined_by_key(to_vector(start), keys, terms, std::plus()),
      to_vector(lows) == combined_by_key(to_vector(start), keys, terms, least),
      to_vector(highs) == combined_by_key(to_vector(start), keys, terms, greatest)};
  CHECK(agree == std::array{true, true, true});
}

void check_segments(std::int64_t n, std::int64_t count, std::int64_t width) {
  const vector<int> drawn = integers(1, -2, n + 2, count);
  const matrix<float> terms = integers(2, -100, 100, count, width);
  const auto table = [&](float identity) {
    return std::vector<float>(static_cast<std::size_t>(n * width), identity);
  };
  for (const bool sorted : {true, false}) {
    CAPTURE(n, count, width, sorted);
    std::vector<int> host = to_vector(drawn);
    if (sorted) std::ranges::sort(host);
    const vector<int> keys(host);
    const std::array agree{to_vector(segment_sum(terms, keys, n)) ==
                               combined_by_key(table(0), keys, terms, std::plus()),
                           to_vector(segment_max(terms, keys, n)) ==
                               combined_by_key(table(-inf), keys, terms, greatest)};
    CHECK(agree == std::array{true, true});
  }
}

}  // namespace

TEST_CASE("groups drop keys outside, and give the identity where they are empty") {
  const vector<int> keys{2, 0, 2, -1, 4, 0};
  const matrix<float> m{{1, 2}, {3, 4}, {5, not_a_number}, {7, 8}, {9, 10}, {-inf, 12}};
  const vector<std::int8_t> small{100, -3, 100, 1, 1, 9};
  together([&](expectations& expect) {
    expect(bincount(keys, 4), {2, 0, 2, 0});
    expect(bincount(keys, 3, small), {6, 0, 200});
    expect(segment_sum(m, keys, 3), {-inf, 16, 0, 0, 6, not_a_number});
    expect(segment_min(m, keys, 3), {-inf, 4, inf, inf, 1, not_a_number});
    expect(segment_max(m, keys, 3), {3, 12, -inf, -inf, 5, not_a_number});
    expect(segment_min(small, keys, 3), {-3, 127, 100});
    expect(segment_mean(small, keys, 3), {3, not_a_number, 100});
    expect(segment_mean(m, keys, 1), {-inf, 8});
    expect(bincount(vector<int>(), 2), {0, 0});
  });
  CHECK_THROWS_WITH(segment_sum(m, iota(5), 3), ContainsSubstring("6 values, but 5 keys"));
  CHECK_THROWS_WITH(bincount(keys, -1), ContainsSubstring("cannot be -1"));
}

TEST_CASE("scatter_min and scatter_max keep NaN, and order the zeros") {
  vector<float> lows{-not_a_number, not_a_number, 0.0F, 1}, highs = lows;
  highs[2] = -0.0F;
  const vector<int> keys{0, 1, 2, 2, 3, 3};
  const vector<float> terms{5, -5, 0.0F, -0.0F, not_a_number, -2};
  scatter_min(lows, keys, terms);
  scatter_max(highs, keys, terms);
  for (const std::vector<float>& found : {to_vector(lows), to_vector(highs)})
    CHECK((std::isnan(found[0]) && std::isnan(found[1]) && found[2] == 0 && std::isnan(found[3])));
  CHECK(std::signbit(lows[2].value()));
  CHECK(!std::signbit(highs[2].value()));
  scatter_max(highs, 2, 7);
  CHECK(highs[2].value() == 7);
}

TEST_CASE("scatters into few bins and into a large table agree with a loop", "[modest]") {
  check_scatters<float>(200, 100'003, 1);
  check_scatters<float>(30'000, 700, 3);
  check_scatters<std::int64_t>(50, 700, 1);
}

TEST_CASE("private bins have no races", "[oclgrind]") {
  const std::vector<std::int64_t> found = to_vector(bincount(iota<int>(66'000) % 11, 10));
  CHECK(found == std::vector<std::int64_t>(10, 6000));
}

TEST_CASE("sorted and unsorted keys give the same groups", "[slow_barriers]") {
  check_segments(100'000, 300'001, 1);
}

TEST_CASE("scatters and groups of every type and proportion", "[.large]") {
  for (const auto& [rows, count, width] : {std::array<std::int64_t, 3>{7, 40, 2},
                                           {5000, 40, 1},
                                           {300, 90'000, 5},
                                           {20, 70'000, 40},
                                           {90'000, 2000, 33},
                                           {200'000, 600'000, 1}}) {
    check_scatters<float>(rows, count, width);
    check_scatters<double>(rows, count, width);
    check_scatters<int>(rows, count, width);
    check_scatters<std::uint64_t>(rows, count, width);
    check_scatters<std::int8_t>(rows, count, width);
    check_segments(rows, count * 5, width);
  }
}

TEST_CASE("a small scatter needs no memory of its table's size") {
  matrix<float> table(50'000, 64);
  const vector<int> keys = integers(1, 0, table.rows(), 2048);
  const matrix<float> terms = uniform<float>(2, 2048, 64);
  table[0] = 1;
  CHECK(cost_of([&] { scatter_add(table, keys, terms); }).extra_bytes < table.size());
  CHECK(sum(table).value() == Approx(64 + sum(terms).value()));
}
