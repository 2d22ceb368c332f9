// The published criteria on Iris and Wine are in examples/programs/clusters_test.cpp.
#include "sinew/algorithms/mrdca.hpp"

#include <vector>

#include "algorithms/plain_data.hpp"
#include "algorithms/plain_mrdca.hpp"
#include "exec/cost.hpp"
#include "support/schedule.hpp"

namespace sinew::test {
namespace {

constexpr std::int64_t object_count = 101;

// Follows a whole run step by step, and gives its end.
mrdca_state follow(const dissimilarities& d, plain_mrdca plain, const matrix<std::int64_t>& start) {
  mrdca_state state = mrdca_start(d, start);
  plain.start(to_vector(start), static_cast<std::size_t>(start.rows()));
  double before = INFINITY;
  for (std::int64_t moved = -1;;) {
    const auto labels = to_vector(state.labels), medoids = to_vector(state.medoids);
    REQUIRE(std::vector<std::size_t>(labels.begin(), labels.end()) == plain.labels);
    auto medoid = medoids.begin();
    const plain_rows weights(state.weights);
    for (std::size_t k = 0; k < weights.size(); ++k) {
      for (const std::size_t g : plain.medoids[k])
        REQUIRE(static_cast<std::size_t>(*medoid++) == g);
      for (std::size_t j = 0; j < weights.width; ++j)
        REQUIRE(weights[k][j] == Approx(plain.weights[k][j]).epsilon(1e-5));
    }
    const auto costs = to_vector(state.costs);
    const double criterion = std::accumulate(costs.begin(), costs.end(), 0.0);
    REQUIRE(criterion == Approx(plain.criterion).epsilon(1e-5));
    REQUIRE(criterion <= std::exchange(before, criterion) * (1 + 1e-6));
    if (moved == 0) return state;
    moved = mrdca_iteration(d, state).value();
    REQUIRE(moved == plain.iterate());
  }
}

plain_mrdca plain_views(const matrix<float>& table, const column_groups& groups) {
  plain_mrdca plain;
  for (const auto& group : groups) plain.add_view(plain_rows(table), group);
  return plain;
}

const column_groups three_columns{{0}, {1}, {2}};

matrix<std::int64_t> first_objects() { return {{0, 1}, {2, 3}, {4, 5}}; }

}  // namespace

TEST_CASE("MRDCA on a table follows the plain steps, far from the origin too", "[mrdca]") {
  const matrix<float> table = drawn_rows(5, object_count, 3, GENERATE(0.0, 64.0));
  follow(dissimilarities::of_table(table), plain_views(table, three_columns), first_objects());
}

TEST_CASE("MRDCA takes groups of columns, and leaves out a constant view", "[mrdca]") {
  needs_suitable_schedule();
  plain_rows rows(drawn_rows(6, object_count, 6));
  for (std::size_t i = 0; i < rows.size(); ++i) rows[i][4] = 7, rows[i][1] *= 30;
  const matrix<float> table(object_count, 6, rows.values);
  const auto d = dissimilarities::of_table(table, {{0, 1, 5}, {4}, {2}, {3, 4}});
  const column_groups varied{{0, 1, 5}, {2}, {3, 4}};
  CHECK(d.groups() == varied);
  follow(d, plain_views(table, varied), first_objects());
}

TEST_CASE("MRDCA uses matrices as they are, symmetric or not", "[mrdca]") {
  needs_suitable_schedule();
  plain_mrdca plain;
  plain.n = object_count;
  std::vector<double> all;
  for (unsigned j = 0; j < 3; ++j) {
    plain.views.push_back(plain_rows(drawn_rows(j, object_count, object_count, j)).values);
    all.insert(all.end(), plain.views[j].begin(), plain.views[j].end());
  }
  const auto views = [&] {
    return dissimilarities::of_matrices(ndarray<float, 3>(3, object_count, object_count, all));
  };
  follow(views(), plain, first_objects());
  all.back() = -1;
  CHECK_THROWS_WITH(views(), ContainsSubstring("negative"));
  CHECK_THROWS_AS(dissimilarities::of_matrices(ndarray<float, 3>(1, 2, 3)), shape_error);
}

TEST_CASE("An empty cluster, and a view without spread, keep their weights", "[mrdca]") {
  needs_suitable_schedule();
  // The odd rows lie apart and agree in column 0. Rows 5 and 7 repeat 1 and 3, and so lose ties.
  plain_rows rows(drawn_rows(7, object_count, 3));
  for (std::size_t i = 1; i < rows.size(); i += 2) rows[i][0] = 50, rows[i][1] += 50;
  std::copy_n(rows[1], 3, rows[5]);
  std::copy_n(rows[3], 3, rows[7]);
  const matrix<float> table(object_count, 3, rows.values);
  const auto d = dissimilarities::of_table(table);
  const matrix<std::int64_t> start{{1, 3}, {0, 2}, {5, 7}};

  const mrdca_result once = mrdca_from(d, start, 1);
  CHECK(to_vector(once.medoids[2]) == std::vector<std::int64_t>{5, 7});
  const plain_rows weights(once.weights);
  CHECK(std::vector(weights[2], weights[2] + 3) == std::vector<double>{1, 1, 1});
  CHECK(weights[0][0] == 1);
  CHECK(weights[0][1] * weights[0][2] == Approx(1));
  CHECK(weights[0][1] > 2);
  follow(d, plain_views(table, three_columns), start);
}

TEST_CASE("MRDCA keeps the best of its starts, and refuses what it cannot do", "[mrdca]") {
  needs_suitable_schedule();
  const matrix<float> table = drawn_rows(5, object_count, 3);
  const auto d = dissimilarities::of_table(table);
  std::vector<double> reached;
  const mrdca_options options{.clusters = 3, .medoids = 2, .restarts = 8};
  const mrdca_result best = mrdca(d, options, [&](double x) { reached.push_back(x); });
  REQUIRE(reached.size() == 8);
  CHECK(best.run.converged);
  CHECK(best.criterion == std::ranges::min(reached));
  CHECK(best.criterion < std::ranges::max(reached));
  CHECK(to_vector(mrdca(d, options).labels) == to_vector(best.labels));

  CHECK_THROWS_WITH(mrdca(d, {.clusters = 102}), ContainsSubstring("1 to 101 clusters"));
  CHECK_THROWS_WITH(mrdca(d, {.clusters = 3, .medoids = 34}), ContainsSubstring("1 to 33 medoids"));
  CHECK_THROWS_WITH(mrdca_from(d, {{1}, {1}}), ContainsSubstring("medoid 1 is repeated"));
  CHECK_THROWS_WITH(mrdca_from(d, {{1}, {101}}), ContainsSubstring("0 to 100"));
  CHECK_THROWS_WITH(dissimilarities::of_table(table, {{3}}), ContainsSubstring("no column 3"));
  CHECK_THROWS_WITH(dissimilarities::of_table(matrix<float>(object_count, 3)),
                    ContainsSubstring("alike"));
  CHECK_THROWS_WITH(dissimilarities::of_table(drawn_rows(1, object_count, 3, NAN)),
                    ContainsSubstring("not finite"));
}

TEST_CASE("MRDCA on a table stores no matrix", "[mrdca]") {
  needs_suitable_schedule();
  constexpr std::int64_t n = 3000;
  const matrix<float> table = drawn_rows(5, n, 3);
  std::optional<dissimilarities> d;
  const cost measuring = cost_of([&] { d = dissimilarities::of_table(table); });
  mrdca_state state = mrdca_start(*d, first_objects());
  const cost iterating = cost_of([&] { mrdca_iteration(*d, state); });
  CHECK(iterating.downloads == 0);
  CHECK(std::max(measuring.extra_bytes, iterating.extra_bytes) < n * n / 2);  // A matrix over 8.
}

TEST_CASE("MRDCA takes 2^18 objects in under 200 MB", "[mrdca][.large]") {
  profiler::reset_peak();
  const auto d = dissimilarities::of_table(drawn_rows(5, 1 << 18, 10));
  const auto start = matrix<std::int64_t>(12, 1).fill([](auto k, auto) { return k; });
  const double before = sum(mrdca_start(d, start).costs).value();
  CHECK(mrdca_from(d, start, 1).criterion < before);
  CHECK(profiler::peak_bytes() < 200'000'000);
}

TEST_CASE("A view whose squared gaps underflow is refused, and not left out", "[mrdca]") {
  const matrix<float> table{{0, 1e-25F, 1e-25F, 7}, {1, 9e-25F, 1e-25F, 7}};
  CHECK_THROWS_WITH(dissimilarities::of_table(table, {{0, 3}, {1, 2}}),
                    ContainsSubstring("view 1") && ContainsSubstring("cannot square"));
  CHECK(dissimilarities::of_table(table, {{0, 3}, {2, 3}}).groups() == column_groups{{0, 3}});
}

TEST_CASE("MRDCA tells its observer of each iteration", "[mrdca]") {
  const auto d = dissimilarities::of_table(drawn_rows(5, object_count, 3));
  std::int64_t told = 0;
  const mrdca_result found =
      mrdca(d, {.clusters = 3, .medoids = 2, .restarts = 1}, {}, [&] { ++told; });
  CHECK(told == found.run.iterations);
}

TEST_CASE("MRDCA assigns new rows by the scales and weights of a run", "[mrdca]") {
  const matrix<float> table = drawn_rows(5, object_count, 3);
  const auto d = dissimilarities::of_table(table);
  const mrdca_result run = mrdca_from(d, first_objects());

  const matrix<float> others = drawn_rows(7, object_count, 3, 0.25);
  const auto measured = dissimilarities::of_new_rows(others, d.groups(), d.scales());
  const mrdca_state found = mrdca_assign(measured, first_objects(), run.weights);
  const plain_rows rows(others), weights(run.weights);
  const std::vector<float> scales = to_vector(d.scales());
  std::vector<std::int64_t> expected;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    std::vector<double> costs(3);
    for (std::size_t g = 0; g < 6; ++g) {
      for (std::size_t j = 0; j < 3; ++j)
        costs[g / 2] += weights[g / 2][j] * scales[j] * std::abs(rows[i][j] - rows[g][j]);
    }
    expected.push_back(std::ranges::min_element(costs) - costs.begin());
  }
  CHECK(to_vector(found.labels) == expected);

  CHECK_THROWS_AS(dissimilarities::of_new_rows(others, {{0}}, d.scales()), shape_error);
  CHECK_THROWS_AS(mrdca_assign(measured, first_objects(), matrix<float>(3, 2)), shape_error);
}

}  // namespace sinew::test
