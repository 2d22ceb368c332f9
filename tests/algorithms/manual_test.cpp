// The code on each algorithm's page, as it stands there.
#include "algorithms/plain_data.hpp"
#include "sinew/algorithms/grnn.hpp"
#include "sinew/algorithms/kmeans.hpp"
#include "sinew/algorithms/mrdca.hpp"
#include "sinew/algorithms/neocognitron.hpp"
#include "sinew/algorithms/perceptron.hpp"
#include "sinew/algorithms/sieve.hpp"
#include "sinew/algorithms/som.hpp"
#include "sinew/algorithms/ubisom.hpp"
#include "support/schedule.hpp"

namespace sinew::test::manual {

/// Row i lies within 1 of 10 (i % 3) on each axis.
inline matrix<float> three_groups() {
  const std::vector<float> noise = to_vector(drawn_rows(1, 60, 3));
  return matrix<float>(60, 3).fill([&](std::size_t i, std::size_t j) {
    return noise[3 * i + j] + static_cast<float>(i % 3 * 10);
  });
}

inline void check_groups(const std::vector<std::int64_t>& labels) {
  CHECK(std::set(labels.begin(), labels.end()).size() == 3);
  CHECK(std::equal(labels.begin() + 3, labels.end(), labels.begin()));
}

TEST_CASE("The manual's clusterings find three groups", "[manual]") {
  needs_suitable_schedule();
  SECTION("k-means") {
    const matrix<float> points = three_groups();
    kmeans_result best = kmeans(points, {.clusters = 3});
    fmt::print("{}\n{}\n{}\n", best.centers, best.labels, best.inertia);
    check_groups(to_vector(best.labels));
  }
  SECTION("MRDCA-RWL") {
    const matrix<float> table = three_groups();
    const auto views = dissimilarities::of_table(table);  // a view for each column
    mrdca_result best = mrdca(views, {.clusters = 3});
    fmt::print("{}\n{}\n{}\n", best.medoids, best.weights, best.criterion);
    check_groups(to_vector(best.labels));
  }
}

TEST_CASE("The manual's learners give back what they were taught", "[manual]") {
  needs_suitable_schedule();
  SECTION("GRNN") {
    const matrix<float> samples = three_groups();
    const matrix<float> targets = matrix<float>(60, 1).fill([](int i, int) { return i % 3; });
    const matrix<float> queries{{10, 10, 10}}, truth(1, 1, std::vector{1.0F});
    const grnn network(samples, targets);  // a sample a row; sigma is chosen
    matrix<float> y = network.predict(queries);
    fmt::print("{} {}\n", network.sigma(), rmse(y, truth));
    CHECK(rmse(y, truth) < 1e-3);

    const grnn fitted(samples, targets, {.per_feature = true});
    const std::vector<double>& sigmas = fitted.sigmas();  // one for each column
    const double importance = fitted.scrambled_error(0) - fitted.leave_one_out_error();
    CHECK(sigmas.size() == 3);
    CHECK(importance >= 0);
  }
  SECTION("perceptron") {
    const matrix<float> patterns{{1, -1, -1}, {-1, 1, -1}, {-1, -1, 1}};
    const matrix<float>& others = patterns;
    const vector<std::int32_t> labels{2, 0, 1};
    const std::int64_t classes = 3;
    perceptron learner(patterns.cols(), classes, {.seed = 1});
    perceptron_trace trace = learner.train(patterns, labels, 1000);  // at most 1,000 rounds
    vector<std::int64_t> found = classify(learner.weights(), others);
    CHECK(to_vector(found) == std::vector<std::int64_t>{2, 0, 1});
    CHECK(trace.mistakes.size() < 1000);
  }
  SECTION("Neocognitron") {
    // A bar across, and a bar down.
    ndarray<float, 3> photos(2, 20, 20);
    photos.fill([](int image, int y, int x) { return (image == 0 ? y : x) / 4 == 2; });
    const ndarray<float, 3>& others = photos;
    const vector<std::int32_t> labels{5, 8};
    const neocognitron_options options = neocognitron_options::faces();
    // Images are ndarray<float, 3>: by image, row and column, from 0 to 1.
    const neocognitron net =
        neocognitron::train(area_average(photos, options.side), labels, options);
    const recognition found = net.recognise(area_average(others, options.side));
    CHECK(to_vector(found.labels) == std::vector<std::int32_t>{5, 8});
  }
}

TEST_CASE("The manual's maps cover their data", "[manual]") {
  needs_suitable_schedule();
  const std::int64_t features = 2, draws = 5000, seed = 1;
  const matrix<float> data = drawn_rows(1, draws, features);
  // Some unit of the 800 lies near the middle of the square.
  const auto check_map = [](const matrix<float>& units) {
    const plain_map plain(units, 40);
    const std::array middle{0.5, 0.5};
    CHECK(plain.distance(plain.nearest(middle.data()), middle.data()) < 0.05);
  };
  SECTION("SOM") {
    som batch(data.cols(), {.rows = 20, .cols = 40});
    batch.train_batch(data, 30);  // 30 epochs

    som online(data.cols());
    online.train_online(data[integers(seed, 0, data.rows(), draws)]);
    check_map(batch.map());
    check_map(online.map());
  }
  SECTION("UbiSOM") {
    const matrix<float>& batch = data;
    ubisom som(features, {.rows = 20, .cols = 40});
    ubisom_trace trace = som.train(batch);  // a step for each row; call it again as more arrive
    const matrix<float>& units = som.map();
    check_map(units);
    CHECK(trace.winner.size() == draws);
  }
}

TEST_CASE("The manual's sieve counts as it lists", "[manual]") {
  needs_suitable_schedule();
  const std::int64_t limit = 1'000'000;
  std::int64_t odd_primes = 0;
  const auto use = [&](const expr<bool, 1>& is_prime) { odd_primes += count(is_prime).value(); };
  const std::int64_t primes = count_primes(limit);  // 50,847,534 under 10^9

  const sieve odd(limit);
  for (std::int64_t k = 0; k < odd.segments(); ++k) {
    use(odd.segment(k));  // element i says whether 2 (k * segment_places() + i) + 1 is prime
  }
  CHECK(primes == 78'498);
  CHECK(odd_primes == primes - 1);
}

}  // namespace sinew::test::manual
