#include "sieve/census.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>

#include "common/report/colours.hpp"
#include "common/text.hpp"

namespace app {
namespace {

// The numbers from 1 up to `end`, wound anticlockwise around the first.
report::html spiral(const std::vector<bool>& odd_primes, std::int64_t end) {
  std::string squares;
  int x = 0, y = 0, dx = 1, dy = 0, reach = 0;
  for (std::int64_t n = 1; n < end; ++n) {
    if (n == 2 || (n % 2 == 1 && odd_primes[static_cast<std::size_t>(n / 2)])) {
      squares += fmt::format("M{} {}h1v1h-1z", x, -y);
    }
    reach = std::max({reach, x, y, -x, -y});
    const bool at_corner = x > 0 && y <= 0 ? x == 1 - y : n > 1 && std::abs(x) == std::abs(y);
    if (at_corner) dx = -std::exchange(dy, dx);
    x += dx;
    y += dy;
  }
  return {fmt::format(
      R"(<svg viewBox="{0} {0} {1} {1}" style="max-width:692px;background:#f7fafc" role="img" )"
      R"(aria-label="Ulam's spiral"><path d="{2}" fill="{3}"/></svg>)",
      -reach, 2 * reach + 1, squares, report::category_colours[0])};
}

std::vector<std::string> row_of(const census::milestone& each) {
  const auto n = static_cast<double>(each.number);
  const auto primes = static_cast<double>(each.primes_below);
  return {with_commas(each.number), with_commas(each.primes_below),
          fmt::format("{:.2f}", n / primes), fmt::format("{:.2f}", std::log(n) - 1)};
}

}  // namespace

void census::draw(report::page& page) const {
  if (primes == 0) return;
  std::vector<std::vector<std::string>> rows;
  for (const milestone& each : milestones) rows.push_back(row_of(each));
  rows.push_back(row_of({limit, primes}));
  const std::vector<std::string> header{"n", "Primes below n", "One number in", "ln n - 1"};
  page.add_section("How the primes thin out",
                   "By the prime number theorem, the last two columns draw together as n grows.",
                   report::table(header, rows));

  const std::int64_t end = std::min(limit, most_drawn);
  page.add_section(
      "Ulam's spiral",
      fmt::format("The numbers below {} wind outwards from 1, and the primes are blue. "
                  "The diagonal streaks are quadratics that are rich in primes.",
                  with_commas(end)),
      spiral(first_odd, end));
}

}  // namespace app
