#include "sinew/algorithms/kmeans.hpp"

#include <array>
#include <vector>

#include "algorithms/plain_data.hpp"
#include "exec/cost.hpp"
#include "support/schedule.hpp"

namespace sinew::test {
namespace {

constexpr std::int64_t point_count = 1200, center_count = 5;

// Checks that `labels` name the nearest of `means`, and moves those. Gives the inertia before.
double plain_lloyd(plain_map& means, const plain_rows& data,
                   const std::vector<std::int64_t>& labels, double slack) {
  std::vector<double> sums(means.units.values.size()), sizes(means.units.size());
  double inertia = 0, excess = 0;
  for (std::size_t i = 0; i < data.size(); ++i) {
    const auto k = static_cast<std::size_t>(labels.at(i));
    const double gap = means.distance(k, data[i]);
    excess = std::max(excess, gap - means.distance(means.nearest(data[i]), data[i]));
    inertia += gap * gap;
    ++sizes.at(k);
    for (std::size_t j = 0; j < data.width; ++j) sums[k * data.width + j] += data[i][j];
  }
  CHECK(excess <= slack);
  for (std::size_t e = 0; e < sums.size(); ++e) {
    if (sizes[e / data.width] > 0) means.units.values[e] = sums[e] / sizes[e / data.width];
  }
  return inertia;
}

// Row i lies within a unit cube that starts at `place(i)` on the first axis.
matrix<float> blobs(double (*place)(std::size_t)) {
  plain_rows rows(drawn_rows(2, point_count, 3));
  for (std::size_t i = 0; i < rows.size(); ++i) rows[i][0] += place(i);
  return matrix<float>(point_count, 3, rows.values);
}

}  // namespace

TEST_CASE("A k-means iteration is Lloyd's, far from the origin too", "[kmeans]") {
  const double offset = GENERATE(0.0, 4096.0);
  const matrix<float> data = drawn_rows(1, point_count, 3, offset);
  matrix<float> centers = drawn_rows(3, center_count, 3, offset);
  for (int iteration = 0; iteration < 4; ++iteration) {
    plain_map plain(centers, 1);
    plain_lloyd(plain, plain_rows(data), to_vector(nearest_centers(data, centers)), 1e-6);
    scalar<std::int64_t> moved;
    CHECK(cost_of([&] { moved = kmeans_iteration(data, centers); }).downloads == 0);
    CHECK(plain.rms_gap(centers) < 2e-7 * (1 + offset));
    CHECK(moved.value() == center_count);
  }
}

TEST_CASE("With many features, the nearest center is right whether centers are apart or close",
          "[kmeans]") {
  needs_suitable_schedule();
  constexpr std::int64_t features = 33;
  // Rows lie in unit cubes at 4096, and every second one `apart` further along the first axis.
  const double apart = GENERATE(0.0, 30'000.0);
  const auto rows = [&](unsigned seed, std::int64_t count) {
    plain_rows all(drawn_rows(seed, count, features, 4096));
    for (std::size_t i = 0; i < all.size(); i += 2) all[i][0] += apart;
    return matrix<float>(count, features, all.values);
  };
  const matrix<float> data = rows(1, 300), centers = rows(2, center_count);
  plain_map plain(centers, 1);
  plain_lloyd(plain, plain_rows(data), to_vector(nearest_centers(data, centers)), 1e-5);
}

TEST_CASE("k-means ends at a fixed point, and an empty cluster stays", "[kmeans]") {
  needs_suitable_schedule();
  const matrix<float> data = drawn_rows(1, point_count, 3);
  // The second center loses every tie to the first at the start, and the last is far from all.
  const matrix<float> start{{0, 0, 0}, {0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {9, 9, 9}};

  const kmeans_fit once = kmeans_from(data, start, 1);
  CHECK((once.run.iterations == 1 && !once.run.converged));
  CHECK(to_vector(once.centers[1]) == std::vector<float>{0, 0, 0});
  const kmeans_fit done = kmeans_from(data, start);
  CHECK((done.run.iterations > 2 && done.run.converged));
  CHECK(to_vector(done.centers[4]) == std::vector<float>{9, 9, 9});

  for (const kmeans_fit& found : {once, done}) {
    plain_map plain(found.centers, 1);
    CHECK(found.inertia ==
          Approx(plain_lloyd(plain, plain_rows(data),
                             to_vector(nearest_centers(data, found.centers)), 1e-6)));
    CHECK((plain.rms_gap(found.centers) < 1e-6) == found.run.converged);
  }
}

TEST_CASE("k-means++ draws in proportion to the squared distance", "[kmeans]") {
  needs_suitable_schedule();
  // Thirds at 0, 1000 and 3000. From 0, the squared distances are as 1 to 9; and so on.
  const matrix<float> data = blobs([](std::size_t i) { return std::array{0., 1e3, 3e3}[i % 3]; });
  const std::array<std::array<double, 3>, 3> chances{
      {{0, .1, .9}, {.2, 0, .8}, {9. / 13, 4. / 13, 0}}};
  constexpr int draws = 900;
  std::array<std::array<double, 3>, 3> seen{};
  for (int seed = 0; seed < draws; ++seed) {
    const plain_rows drawn(
        kmeans_plus_plus(data, center_count, seed_of(std::uint64_t{7}, std::int64_t{seed})));
    const auto third = [&](std::size_t k) {
      return std::min<std::size_t>(static_cast<std::size_t>(drawn[k][0] / 999), 2);
    };
    ++seen.at(third(0)).at(third(1));
    REQUIRE(third(0) + third(1) + third(2) == 3);
  }
  for (std::size_t cell = 0; cell < 9; ++cell) {
    const double expected = chances.at(cell / 3).at(cell % 3) * draws / 3;
    CHECK(seen.at(cell / 3).at(cell % 3) == Approx(expected).margin(4 * std::sqrt(expected)));
  }
}

TEST_CASE("k-means keeps the best of its starts, and repeats", "[kmeans]") {
  needs_suitable_schedule();
  const matrix<float> data = drawn_rows(1, point_count, 3);
  std::vector<double> reached;
  const kmeans_options options{.clusters = center_count, .restarts = 6, .seed = 4};
  const kmeans_result best = kmeans(data, options, [&](double x) { reached.push_back(x); });
  REQUIRE(reached.size() == 6);
  CHECK(best.inertia == std::ranges::min(reached));
  CHECK(best.inertia < std::ranges::max(reached));
  CHECK(to_vector(kmeans(data, options).centers) == to_vector(best.centers));

  const matrix<float> alike(point_count, 3);
  const kmeans_result one = kmeans(alike, options);
  CHECK(one.inertia == 0);
  CHECK(to_vector(one.labels) == std::vector<std::int64_t>(point_count, 0));

  CHECK_THROWS_WITH(kmeans(data, {.clusters = 1201}), ContainsSubstring("1 to 1200 clusters"));
  CHECK_THROWS_WITH(kmeans(data, {.restarts = 0}), ContainsSubstring("restarts"));
  CHECK_THROWS_AS(kmeans_from(data, matrix<float>(2, 4)), shape_error);
  CHECK_THROWS_WITH(kmeans_from(drawn_rows(1, point_count, 3, NAN), best.centers),
                    ContainsSubstring("not finite"));
  CHECK_THROWS_WITH(kmeans(data * 1e-25, options), ContainsSubstring("cannot square"));
}

TEST_CASE("k-means tells its observer of each iteration, which may end the run", "[kmeans]") {
  const row_blocks points = drawn_rows(1, point_count, 3);
  const kmeans_options options{.clusters = center_count, .restarts = 1};
  std::int64_t told = 0;
  const kmeans_fit fit = kmeans(points, options, {}, [&] { ++told; });
  CHECK(told == fit.run.iterations);
  CHECK_THROWS_WITH(kmeans(points, options, {}, [] { throw error("enough"); }), "enough");
}

}  // namespace sinew::test
