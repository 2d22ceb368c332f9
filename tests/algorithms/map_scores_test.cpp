#include "sinew/algorithms/map_scores.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>
#include <vector>

#include "support/catch.hpp"

namespace {

using std::int64_t;

// Rows of values on the host. Multiples of 1/32 have exact squared distances in a float, so the
// device and the reference must agree on every winner, and on the many ties too.
struct points {
  int64_t count, features;
  std::vector<float> values;

  points(int64_t rows, int64_t cols, unsigned seed) : count(rows), features(cols) {
    std::mt19937 random(seed);
    for (int64_t i = 0; i < rows * cols; ++i)
      values.push_back(static_cast<float>(random() % 32) / 32);
  }

  sinew::matrix<float> on_device() const { return sinew::matrix<float>(count, features, values); }

  double distance(int64_t row, const points& other, int64_t other_row) const {
    double total = 0;
    for (int64_t j = 0; j < features; ++j) {
      total += std::pow(
          values.data()[row * features + j] - other.values.data()[other_row * features + j], 2);
    }
    return std::sqrt(total);
  }
};

bool adjacent(int64_t a, int64_t b, int64_t cols) {
  return std::abs(a / cols - b / cols) <= 1 && std::abs(a % cols - b % cols) <= 1;
}

struct reference {
  std::vector<int64_t> winners, hits;
  std::vector<double> distances;
  double folds = 0;

  reference(const points& map, int64_t cols, const points& data)
      : hits(static_cast<std::size_t>(map.count)) {
    for (int64_t i = 0; i < data.count; ++i) {
      std::vector<std::pair<double, int64_t>> ranked;
      for (int64_t k = 0; k < map.count; ++k) ranked.emplace_back(data.distance(i, map, k), k);
      std::sort(ranked.begin(), ranked.end());
      winners.push_back(ranked[0].second);
      distances.push_back(ranked[0].first);
      ++hits[static_cast<std::size_t>(ranked[0].second)];
      if (map.count > 1 && !adjacent(ranked[0].second, ranked[1].second, cols)) ++folds;
    }
  }
};

void check_close(const std::vector<float>& found, const std::vector<double>& expected) {
  REQUIRE(found.size() == expected.size());
  for (std::size_t i = 0; i < found.size(); ++i) REQUIRE(found[i] == Approx(expected[i]));
}

struct map_size {
  int64_t rows, cols, features;
};

auto map_sizes() { return Catch::Generators::values<map_size>({{7, 11, 3}, {5, 1, 3}, {1, 1, 3}}); }

}  // namespace

TEST_CASE("A map's scores agree with a plain search, over several batches") {
  const auto [rows, cols, features] = GENERATE(map_sizes());
  const points map(rows * cols, features, 1);
  const points data(202, features, 2);
  const reference expected(map, cols, data);

  const sinew::map_projection projected = sinew::project(map.on_device(), data.on_device());
  CHECK(to_vector(projected.winner) == expected.winners);
  check_close(to_vector(projected.distance), expected.distances);

  sinew::map_scores scores(map.on_device(), cols);
  scores.add(sinew::slice<0>(data.on_device(), 101, 202));
  const sinew::map_projection first = scores.add(sinew::slice<0>(data.on_device(), 0, 101));
  CHECK(to_vector(first.winner) ==
        std::vector(expected.winners.begin(), expected.winners.begin() + 101));
  CHECK(scores.observations() == 202);
  CHECK(to_vector(scores.hits()) == expected.hits);

  const double total = std::accumulate(expected.distances.begin(), expected.distances.end(), 0.0);
  const auto dead = std::count(expected.hits.begin(), expected.hits.end(), 0);
  CHECK(scores.quantization_error() == Approx(total / 202 / std::sqrt(features)));
  CHECK(scores.topographic_error() == Approx(expected.folds / 202));
  CHECK(scores.dead_units() * static_cast<double>(map.count) == Approx(dead));
}

TEST_CASE("The U-matrix is each unit's mean distance to up to eight neighbours") {
  const auto [rows, cols, features] = GENERATE(map_sizes());
  const points map(rows * cols, features, 3);
  std::vector<double> expected;
  for (int64_t unit = 0; unit < map.count; ++unit) {
    double total = 0, neighbours = 0;
    for (int64_t other = 0; other < map.count; ++other) {
      if (other == unit || !adjacent(unit, other, cols)) continue;
      total += map.distance(unit, map, other);
      ++neighbours;
    }
    expected.push_back(neighbours == 0 ? 0 : total / neighbours);
  }
  const sinew::matrix<float> heights = sinew::u_matrix(map.on_device(), cols);
  CHECK(heights.rows() == rows);
  check_close(to_vector(heights), expected);
}

TEST_CASE("The quantisation error is not left squared") {
  sinew::map_scores scores(sinew::matrix<float>(1, 2), 1);
  const sinew::matrix<float> observation(1, 2, std::vector<float>{3, 4});
  CHECK(to_vector(scores.add(observation).distance).at(0) == Approx(5));
  CHECK(scores.quantization_error() == Approx(5 / std::sqrt(2.0)));
}

TEST_CASE("A map must fill its grid and match its observations") {
  const sinew::matrix<float> map(6, 3);
  CHECK_THROWS_WITH(sinew::u_matrix(map, 4), ContainsSubstring("u_matrix: a map of shape (6, 3)"));
  CHECK_THROWS_AS(sinew::map_scores(map, 0), sinew::shape_error);
  CHECK_THROWS_AS(sinew::project(map, sinew::matrix<float>(5, 2)), sinew::shape_error);
}

TEST_CASE("Scoring stores nothing of size observations x units") {
  constexpr int64_t observations = 20'000, units = 1000;
  sinew::map_scores scores(points(units, 3, 4).on_device(), 40);
  const sinew::matrix<float> data = points(observations, 3, 5).on_device();
  sinew::profiler::reset_peak();
  const int64_t before = sinew::profiler::peak_bytes();
  scores.add(data);
  CHECK(sinew::profiler::peak_bytes() - before < observations * units / 2);
}
