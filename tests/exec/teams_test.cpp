// Work that a team of groups runs in one launch, where the device has teams.
#include <numeric>

#include "exec/cost.hpp"
#include "exec/there_and_back.hpp"
#include "sinew/runtime/device.hpp"
#include "support/catch.hpp"

using namespace sinew;
using namespace sinew::test;

TEST_CASE("a loop reads the same matrix in each step, whether or not its groups can keep it") {
  for (const auto& [rows, cols] :
       {std::pair{1024, 1024}, {1501, 1203}, {2300, 4096}, {9000, 100}}) {
    INFO(rows << " x " << cols);
    there_and_back work(rows, cols);
    work();
    CHECK(to_vector(work.state) == work.expected());
  }
}

TEST_CASE("a loop scans its state together with a matrix that it only reads") {
  constexpr int rows = 4001, cols = 260;
  const auto entry = [](const auto& at) { return at * 37 % 101; };
  const matrix<int> m = reshape(entry(iota<int>(std::int64_t{rows} * cols)), rows, cols);
  matrix<int> down = m;
  vector<int> along = reshape(m, m.size());
  loop(2, [&] { down = cumsum<0>(down + m) % 91; });
  loop(2, [&] { along = cumsum(along + reshape(m, m.size())) % 91; });
  const auto expected = [&](int width) {
    std::vector<int> state = to_vector(m);
    for (int step = 0; step < 2; ++step) {
      std::vector<int> sums(static_cast<std::size_t>(width));
      for (int at = 0; int& each : state) {
        each = (sums[static_cast<std::size_t>(at % width)] += each + entry(at)) % 91;
        ++at;
      }
    }
    return state;
  };
  CHECK((to_vector(down) == expected(cols)));
  CHECK((to_vector(along) == expected(1)));
}

TEST_CASE("each brief phase of a statement sees all of the one before") {
  constexpr int rows = 1999, cols = 52;
  const auto entry = [](const auto& i, const auto& j) { return (i * i + 7 * j * i + j) % 1009; };
  const matrix<int> x = entry(iota<int>(rows).as_column(), iota<int>(cols));
  matrix<int> y;
  const cost paid = cost_of([&] {
    const auto by_columns = x - sum<0>(x) % 7;
    const auto by_rows = by_columns - sum<1>(by_columns).as_column() % 5;
    y = by_rows + sum(by_rows) % 3 + max(by_rows);
  });
  const detail::device_traits& traits = detail::current_device().traits();
  if (traits.ptx_level >= 70 && traits.gpu_schedules) CHECK(paid.launches == 1);

  std::vector<int> column_sums(cols), expected;
  for (int i = 0; i < rows; ++i) {
    for (int j = 0; int& sum : column_sums) sum += entry(i, j++);
  }
  for (int i = 0; i < rows; ++i) {
    std::vector<int> row = column_sums;
    for (int j = 0; int& each : row) each = entry(i, j++) - each % 7;
    const int row_sum = std::reduce(row.begin(), row.end());
    for (const int each : row) expected.push_back(each - row_sum % 5);
  }
  const int rise = std::reduce(expected.begin(), expected.end()) % 3 + std::ranges::max(expected);
  for (int& each : expected) each += rise;
  CHECK((to_vector(y) == expected));
}
