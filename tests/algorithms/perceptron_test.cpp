#include "sinew/algorithms/perceptron.hpp"

#include <limits>
#include <numeric>
#include <random>
#include <vector>

#include "support/catch.hpp"

namespace {

using sinew::perceptron;

// Patterns of -1 and +1, each of its own class.
struct lesson {
  static constexpr std::size_t count = 34, inputs = 35;
  std::vector<int> pixels;
  std::vector<int> labels = std::vector<int>(count);

  lesson() {
    std::mt19937 random(1);
    // Mostly -1, as in glyphs, which makes the patterns alike and takes several rounds.
    for (std::size_t i = 0; i < count * inputs; ++i) pixels.push_back(random() % 5 == 0 ? 1 : -1);
    std::iota(labels.begin(), labels.end(), 0);
  }

  int input(std::size_t i, std::size_t j) const { return j < inputs ? pixels[i * inputs + j] : 1; }
  sinew::matrix<float> patterns() const { return sinew::matrix<float>(count, inputs, pixels); }
  sinew::vector<std::int32_t> classes() const { return sinew::vector<std::int32_t>(labels); }
};

// The rule in whole numbers, which count rates. Only the random picks come from the device.
struct plain_perceptron {
  static constexpr std::size_t n = lesson::count, width = lesson::inputs + 1;
  std::vector<int> weights = std::vector<int>(n * width);
  std::vector<std::int64_t> mistakes;

  int miss(const lesson& given, std::size_t i, std::size_t neuron) const {
    int total = 0;
    for (std::size_t j = 0; j < width; ++j)
      total += weights[neuron * width + j] * given.input(i, j);
    return (given.labels[i] == static_cast<int>(neuron) ? 1 : -1) - (total >= 0 ? 1 : -1);
  }

  void round(const lesson& given, std::uint64_t seed) {
    const auto picks = sinew::integers(sinew::seed_of(seed, mistakes.size()), 0, n, 10 * n);
    for (const std::size_t i : to_vector(sinew::cast<std::uint64_t>(picks))) {
      for (std::size_t k = 0; k < n; ++k) {
        const int step = miss(given, i, k);
        for (std::size_t j = 0; j < width; ++j) weights[k * width + j] += step * given.input(i, j);
      }
    }
    mistakes.push_back(0);
    for (std::size_t i = 0; i < n; ++i) {
      bool wrong = false;
      for (std::size_t k = 0; k < n; ++k) wrong |= miss(given, i, k) != 0;
      mistakes.back() += wrong ? 1 : 0;
    }
  }
};

}  // namespace

TEST_CASE("The perceptron follows the plain rule until every pattern is right", "[perceptron]") {
  const lesson given;
  plain_perceptron expected;
  do expected.round(given, 7);
  while (expected.mistakes.back() > 0);
  REQUIRE(expected.mistakes.size() > 1);

  perceptron learner(lesson::inputs, lesson::count, {.seed = 7});
  const std::int64_t before = sinew::profiler::number_launches();
  const sinew::perceptron_trace trace = learner.train(given.patterns(), given.classes());
  // One checks the patterns, one adds the bias, one trains, and one cuts the trace to length.
  CHECK(sinew::profiler::number_launches() - before <= 4);
  CHECK(trace.converged);
  CHECK(to_vector(trace.mistakes) == expected.mistakes);
  CHECK(learner.rounds() == std::ssize(expected.mistakes));

  std::vector<float> weights;
  for (const int each : expected.weights) weights.push_back(0.001F * static_cast<float>(each));
  CHECK(to_vector(learner.weights()) == weights);
  CHECK(to_vector(classify(learner.weights(), given.patterns())) ==
        std::vector<std::int64_t>(given.labels.begin(), given.labels.end()));
}

TEST_CASE("Inseparable classes end at the limit, however the rounds are split", "[perceptron]") {
  lesson given;
  std::copy_n(given.pixels.begin(), lesson::inputs, given.pixels.begin() + lesson::inputs);
  perceptron whole(lesson::inputs, lesson::count);
  perceptron split = whole;
  const sinew::perceptron_trace trace = whole.train(given.patterns(), given.classes(), 50);
  CHECK_FALSE(trace.converged);
  CHECK(trace.mistakes.size() == 50);

  split.train(given.patterns(), given.classes(), 20);
  perceptron restored(lesson::inputs, lesson::count);
  restored.restore(split.state());
  split.train(given.patterns(), given.classes(), 30);
  CHECK(to_vector(split.weights()) == to_vector(whole.weights()));
  restored.train(given.patterns(), given.classes(), 30);
  CHECK(to_vector(restored.weights()) == to_vector(whole.weights()));
}

TEST_CASE("The perceptron refuses bad options and shapes", "[perceptron]") {
  CHECK_THROWS_WITH(perceptron(0, 2), ContainsSubstring("an input and a class"));
  CHECK_THROWS_WITH(perceptron(2, 0), ContainsSubstring("an input and a class"));
  for (const double rate : {0.0, std::numeric_limits<double>::quiet_NaN()})
    CHECK_THROWS_WITH(perceptron(2, 2, {.rate = rate}), ContainsSubstring("rate"));

  perceptron learner(2, 2);
  const sinew::vector<std::int32_t> labels{0, 1};
  using patterns = sinew::matrix<float>;
  CHECK_THROWS_AS(learner.train(patterns(2, 3), labels), sinew::shape_error);
  CHECK_THROWS_AS(learner.train(patterns(3, 2), labels), sinew::shape_error);
  CHECK_THROWS_AS(learner.train(patterns(0, 2), {}), sinew::shape_error);
  CHECK_THROWS_WITH(learner.train(patterns(2, 2), labels, 0), ContainsSubstring("rounds"));
  CHECK_THROWS_WITH(learner.train({{0, 1}, {NAN, 0}}, labels), ContainsSubstring("row 1"));
  CHECK_THROWS_AS(learner.restore({patterns(2, 2), 5}), sinew::shape_error);
  CHECK(learner.rounds() == 0);
  CHECK_THROWS_AS(classify(patterns(2, 3), patterns(2, 3)), sinew::shape_error);
}
