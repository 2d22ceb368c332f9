#include "sinew/algorithms/streams.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <set>
#include <span>
#include <vector>

#include "support/catch.hpp"

namespace {

using point = std::array<double, 3>;  // z is 0 in a stream of two columns.

std::vector<point> points_of(const sinew::matrix<float>& stream, std::int64_t rows,
                             std::size_t cols) {
  REQUIRE(stream.rows() == rows);
  const std::vector<float> values = to_vector(stream);
  std::vector<point> points(static_cast<std::size_t>(rows));
  REQUIRE(values.size() == points.size() * cols);
  for (std::size_t i = 0; i < values.size(); ++i) points[i / cols][i % cols] = values[i];
  return points;
}

double distance(const point& a, const point& b) {
  return std::hypot(a[0] - b[0], a[1] - b[1], a[2] - b[2]);
}

// The points are shared equally among Gaussians at `centres`.
void check_clusters(std::span<const point> points, const std::vector<point>& centres,
                    int dimensions, double deviation) {
  std::vector<double> shares(centres.size());
  const auto count = static_cast<double>(points.size());
  double squares = 0;
  for (const point& p : points) {
    const auto nearest = std::min_element(centres.begin(), centres.end(), [&](auto& a, auto& b) {
      return distance(p, a) < distance(p, b);
    });
    shares[static_cast<std::size_t>(nearest - centres.begin())] += 1 / count;
    squares += std::pow(distance(p, *nearest), 2);
  }
  // Four standard errors.
  const double tolerance = 2 / std::sqrt(count);
  for (const double share : shares) {
    CHECK(share == Approx(1 / static_cast<double>(centres.size())).margin(tolerance));
  }
  CHECK(std::sqrt(squares / count / dimensions) == Approx(deviation).epsilon(tolerance));
}

using cell = std::pair<long, long>;

// Removes the cells that touch `start`, directly or through others, and returns them.
std::vector<cell> take_connected(std::set<cell>& cells, cell start) {
  std::vector<cell> found{start};
  cells.erase(start);
  for (std::size_t i = 0; i < found.size(); ++i) {
    for (int k = 0; k < 9; ++k) {
      const cell next{found[i].first + k / 3 - 1, found[i].second + k % 3 - 1};
      if (cells.erase(next) != 0) found.push_back(next);
    }
  }
  return found;
}

}  // namespace

TEST_CASE("hepta has seven clusters, and then six") {
  const std::vector<point> points = points_of(sinew::streams::hepta(1), 150'000, 3);
  std::vector<point> centres{{0, 0, 0}, {1, 0, 0}, {-1, 0, 0}, {0, 1, 0}, {0, -1, 0}, {0, 0, -1}};
  check_clusters(std::span(points).subspan(100'000), centres, 3, 0.115);
  centres.push_back({0, 0, 1});
  check_clusters(std::span(points).first(100'000), centres, 3, 0.115);
  check_clusters(std::span(points).subspan(99'000, 1000), centres, 3, 0.115);
}

TEST_CASE("clouds rest, move in straight lines, and rest") {
  const std::vector<point> all = points_of(sinew::streams::clouds(1), 200'000, 2);
  const std::span points(all);
  check_clusters(points.first(50'000), {{.2, .2}, {.5, .8}, {.8, .2}}, 2, 0.04);
  check_clusters(points.subspan(74'000, 2000), {{.2, .35}, {.5, .65}, {.8, .35}}, 2, 0.04);
  check_clusters(points.last(50'000), {{.2, .8}, {.5, .2}, {.8, .8}}, 2, 0.04);
}

TEST_CASE("burst fills a small square, and then the unit square") {
  const std::vector<point> points = points_of(sinew::streams::burst(1), 30'000, 2);
  const auto check_uniform = [](std::span<const point> part, double side) {
    std::map<cell, double> shares;
    for (const point& p : part) {
      const cell quarter{std::lround(std::floor(2 * p[0] / side)),
                         std::lround(std::floor(2 * p[1] / side))};
      shares[quarter] += 1 / static_cast<double>(part.size());
    }
    CHECK(shares.size() == 4);
    for (const cell& quarter : {cell{0, 0}, cell{0, 1}, cell{1, 0}, cell{1, 1}}) {
      CHECK(shares[quarter] == Approx(0.25).margin(0.02));
    }
  };
  check_uniform(std::span(points).first(10'000), 0.1);
  check_uniform(std::span(points).subspan(10'000), 1);
}

TEST_CASE("chain is two rings, each through the centre of the other") {
  double on_first = 0, farthest = 0;
  point total{};
  for (const auto& [x, y, z] : points_of(sinew::streams::chain(1), 100'000, 3)) {
    const double to_first = std::hypot(std::hypot(x, y) - 1, z);
    const double to_second = std::hypot(std::hypot(x - 1, z) - 1, y);
    on_first += to_first < to_second ? 1 : 0;
    farthest = std::max(farthest, std::min(to_first, to_second));
    total = {total[0] + x, total[1] + y, total[2] + z};
  }
  CHECK(on_first == Approx(50'000).margin(1000));
  CHECK(farthest < 0.3);
  CHECK(distance(total, {50'000, 0, 0}) < 1000);  // Whole rings, not arcs.
}

TEST_CASE("complex is seven separate shapes, none of which holds its own centre") {
  constexpr long side = 200;
  std::set<cell> cells;
  for (const point& p : points_of(sinew::streams::complex(1), 100'000, 2)) {
    cells.emplace(std::lround(p[0] * side), std::lround(p[1] * side));
  }
  CHECK(std::all_of(cells.begin(), cells.end(), [&](cell c) {
    return std::min(c.first, c.second) >= 0 && std::max(c.first, c.second) <= side;
  }));
  int shapes = 0;
  for (; !cells.empty(); ++shapes) {
    const std::vector<cell> shape = take_connected(cells, *cells.begin());
    cell total{0, 0};
    for (const auto& [x, y] : shape) total = {total.first + x, total.second + y};
    const cell centre{total.first / std::ssize(shape), total.second / std::ssize(shape)};
    CHECK(std::count(shape.begin(), shape.end(), centre) == 0);
  }
  CHECK(shapes == 7);
}

TEST_CASE("A stream depends on its seed and on nothing else") {
  namespace streams = sinew::streams;
  for (const auto make :
       {streams::hepta, streams::clouds, streams::burst, streams::chain, streams::complex}) {
    const std::vector<float> first = to_vector(make(5));
    CHECK((to_vector(make(5)) == first));
    CHECK((to_vector(make(6)) != first));
  }
}
