#include "sinew/algorithms/grnn.hpp"

#include <complex>
#include <stdexcept>
#include <vector>

#include "algorithms/plain_data.hpp"
#include "sinew/algorithms/grnn_workloads.hpp"
#include "support/schedule.hpp"

namespace sinew::test {
namespace {

constexpr std::int64_t sample_count = 301, published_queries = 8192;

// With `leave_out`, query i does without sample i.
std::vector<double> plain_grnn(const plain_rows& x, const plain_rows& y, const plain_rows& queries,
                               double sigma, bool leave_out = false) {
  std::vector<double> estimates(queries.size() * y.width), squared(x.size());
  for (std::size_t q = 0; q < queries.size(); ++q) {
    for (std::size_t i = 0; i < x.size(); ++i)
      squared[i] = leave_out && i == q ? INFINITY : squared_gap(queries[q], x[i], x.width);
    const double least = std::ranges::min(squared);
    double total = 0;
    for (double& s : squared) total += s = std::exp((least - s) / (2 * sigma * sigma));
    for (std::size_t e = 0; e < y.values.size(); ++e)
      estimates[q * y.width + e % y.width] += y.values[e] * squared[e / y.width] / total;
  }
  return estimates;
}

// Two noisy outputs of three features.
struct regression {
  matrix<float> x, y;

  explicit regression(double offset = 0) : x(drawn_rows(1, sample_count, 3, offset)) {
    const plain_rows at(x), noise(drawn_rows(2, sample_count, 2));
    y = matrix<float>(sample_count, 2).fill([&](std::size_t i, std::size_t p) {
      return std::sin(4 * (at[i][p] - offset)) + noise[i][p];
    });
  }

  std::vector<double> plain(const matrix<float>& queries, double sigma,
                            bool leave_out = false) const {
    return plain_grnn(plain_rows(x), plain_rows(y), plain_rows(queries), sigma, leave_out);
  }

  double plain_error(double sigma) const {
    const std::vector<double> found = plain(x, sigma, true);
    return std::sqrt(squared_gap(found.data(), plain_rows(y)[0], found.size()) / sample_count);
  }
};

// The outputs depend on the first two of four features. The last is constant.
struct two_of_four {
  matrix<float> x, y;

  explicit two_of_four(std::int64_t count = sample_count) {
    const plain_rows at(drawn_rows(1, count, 4)), noise(drawn_rows(2, count, 2));
    x = matrix<float>(count, 4).fill(
        [&](std::size_t i, std::size_t j) { return j < 3 ? at[i][j] : 7; });
    y = matrix<float>(count, 2).fill([&](std::size_t i, std::size_t p) {
      return (p == 0 ? std::sin(9 * at[i][0]) : at[i][1]) + 0.3 * noise[i][p];
    });
  }

  // A sigma for each feature is a sigma of 1 on rows that are divided by them.
  std::vector<double> plain(const matrix<float>& queries, const std::vector<double>& sigmas,
                            bool leave_out = false) const {
    const auto divided = [&](plain_rows rows) {
      for (std::size_t e = 0; e < rows.values.size(); ++e) rows.values[e] /= sigmas[e % 4];
      return rows;
    };
    return plain_grnn(divided(plain_rows(x)), plain_rows(y), divided(plain_rows(queries)), 1,
                      leave_out);
  }

  double plain_error(const std::vector<double>& sigmas) const {
    const std::vector<double> found = plain(x, sigmas, true);
    return std::sqrt(squared_gap(found.data(), plain_rows(y)[0], found.size()) /
                     static_cast<double>(x.rows()));
  }
};

double error_on(const workloads::cases& train, const workloads::cases& test, double scale) {
  return rmse(grnn(train.inputs, train.targets, {.scale = scale}).predict(test.inputs),
              test.targets);
}

// The figures have two digits, and are for other random queries.
void check_mandelbrot(std::int64_t side, double reference, double published) {
  const double found =
      error_on(workloads::mandelbrot_grid(side), workloads::mandelbrot_draws(published_queries, 0),
               workloads::mandelbrot_scale);
  CAPTURE(side);
  CHECK(found == Approx(reference).epsilon(0.1));
  CHECK(found == Approx(published).epsilon(0.15));
}

void check_heat(int power, double published) {
  const double found = error_on(workloads::heat(1 << power, 0),
                                workloads::heat(published_queries, 1), workloads::heat_scale);
  CAPTURE(power);
  CHECK(found == Approx(published).epsilon(0.05));
}

// Crank and Nicolson's step, solved by elimination down the tridiagonal system.
void plain_heat_step(std::vector<double>& u, double ratio) {
  const std::size_t last = u.size() - 1;
  std::vector<double> right = u, upper(u.size());
  for (std::size_t i = 1; i <= last; ++i) {
    const double half = ratio / 2, next = u[std::min(i + 1, last)];
    const double pivot = 1 + (i == last ? half : ratio) - half * upper[i - 1];
    upper[i] = half / pivot;
    right[i] = (u[i] + half * (u[i - 1] - 2 * u[i] + next) + half * right[i - 1]) / pivot;
  }
  u[last] = right[last];
  for (std::size_t i = last - 1; i > 0; --i) u[i] = right[i] + upper[i] * u[i + 1];
}

}  // namespace

TEST_CASE("The GRNN is the weighted mean, far from the origin too", "[grnn]") {
  const double offset = GENERATE(0.0, 4096.0), sigma = GENERATE(5.0, 0.1, 0.01);
  const regression data(offset);
  const matrix<float> queries = drawn_rows(3, sample_count, 3, offset);
  const grnn network(data.x, data.y, {.sigma = sigma});
  CHECK(worst_gap(to_vector(network.predict(queries)), data.plain(queries, sigma)) < 2e-5);
  CHECK(worst_gap(to_vector(network.leave_one_out()), data.plain(data.x, sigma, true)) < 2e-5);
}

TEST_CASE("Where every weight underflows, the GRNN gives the nearest sample's value", "[grnn]") {
  needs_suitable_schedule();
  const matrix<float> x{{0}, {1}}, y{{10}, {20}},
      queries{{50}, {0.4F}, {0.6F}, {-1e9F}, {1e9F}, {1e30F}};
  const std::vector<float> nearest{20, 10, 20, 10, 20, 20};
  CHECK(to_vector(grnn(x, y, {.sigma = 0.01}).predict(queries)) == nearest);
  CHECK(to_vector(grnn(x, y, {.sigma = 1e-200}).predict(queries)) == nearest);
}

TEST_CASE("The GRNN chooses the sigma of least leave-one-out error", "[grnn]") {
  needs_suitable_schedule();
  const regression data;
  int trials = 0;
  const grnn network(data.x, data.y, {}, [&](double sigma, double found) {
    if (trials++ % 8 == 0) CHECK(found == Approx(data.plain_error(sigma)).epsilon(1e-4));
  });
  CHECK(trials == grnn::trials);
  const double least = data.plain_error(network.sigma());
  for (const double factor : {0.25, 0.9, 1.1, 4.0})
    CHECK(least < data.plain_error(factor * network.sigma()));

  // Fewer probes estimate the same error.
  const grnn sampled(data.x, data.y, {.scale = 0.2, .probes = sample_count - 1});
  CHECK(sampled.sigma() == Approx(0.2 / std::log(sample_count)));
  CHECK(sampled.leave_one_out_error(network.sigma()) == Approx(least).epsilon(0.1));
}

TEST_CASE("A sigma for each feature is a minimum of the plain leave-one-out error",
          "[grnn][per_feature]") {
  needs_suitable_schedule();
  const two_of_four data;
  const grnn network(data.x, data.y, {.per_feature = true});
  const std::vector<double>& sigmas = network.sigmas();
  const double least = data.plain_error(sigmas);
  CHECK(network.leave_one_out_error() == Approx(least).epsilon(1e-4));
  CHECK(least < 0.7 * data.plain_error(std::vector(4, network.sigma())));
  for (const std::size_t j : {0U, 1U}) {
    for (const double factor : {0.97, 1.03}) {
      std::vector<double> other = sigmas;
      other[j] *= factor;
      CHECK(least < data.plain_error(other));
    }
  }
  CHECK(std::min(sigmas[2], sigmas[3]) > 4 * std::max(sigmas[0], sigmas[1]));
  CHECK(network.scrambled_error(0) > 4 * least);
  CHECK(network.scrambled_error(1) > 2 * least);
  CHECK(network.scrambled_error(2) == Approx(least).epsilon(0.03));
  CHECK(network.scrambled_error(3) == network.leave_one_out_error());
  CHECK_THROWS_WITH(network.scrambled_error(4), ContainsSubstring("no feature 4"));

  const matrix<float> queries = drawn_rows(3, sample_count, 4);
  CHECK(worst_gap(to_vector(network.predict(queries)), data.plain(queries, sigmas)) < 1e-4);
  CHECK(grnn(data.x, data.y, {.per_feature = true}).sigmas() == sigmas);

  const auto streamed = [](const matrix<float>& m) {
    return row_blocks(m.cols(), to_vector(m), {}, 151);
  };
  const grnn blocks(streamed(data.x), streamed(data.y),
                    {.sigma = network.sigma(), .per_feature = true});
  CHECK(data.plain_error(blocks.sigmas()) == Approx(least).epsilon(1e-4));
}

TEST_CASE("Far queries get the sample that is nearest by each feature's sigma",
          "[grnn][per_feature][.large]") {
  const two_of_four data;
  const grnn network(data.x, data.y, {.per_feature = true});
  // One query is far along a feature that matters, and one along the constant.
  matrix<float> queries = drawn_rows(3, sample_count, 4);
  queries(0, 0) = 1000;
  queries(1, 3) = 1e6;
  CHECK(worst_gap(to_vector(network.predict(queries)), data.plain(queries, network.sigmas())) <
        1e-4);
}

TEST_CASE("A sigma for each feature is never worse than its start", "[grnn][per_feature]") {
  needs_suitable_schedule();
  const two_of_four data;
  for (const double start : {1e-200, 0.01, 1e200}) {
    const grnn network(data.x, data.y, {.sigma = start, .per_feature = true});
    CHECK(network.leave_one_out_error() <= network.leave_one_out_error(start));
  }
  // Ten probes are fitted at the cost of the other samples, whose targets are noise.
  const grnn few(data.x, drawn_rows(5, sample_count, 2),
                 {.sigma = 9, .probes = 10, .per_feature = true});
  CHECK(few.sigmas() == std::vector(4, 9.0));
  const grnn alike(matrix<float>(sample_count, 4), data.y, {.sigma = 2, .per_feature = true});
  CHECK(alike.sigmas() == std::vector(4, 2.0));
}

TEST_CASE("The fit for each feature stores no matrix of pairs", "[grnn][per_feature]") {
  needs_suitable_schedule();
  constexpr std::int64_t count = 8192, probes = 2048;
  const two_of_four data(count);
  profiler::reset_peak();
  const std::int64_t before = profiler::peak_bytes();
  // The first step has shown what all of them take.
  const auto stop = [](double /*error*/) { throw std::range_error("enough"); };
  CHECK_THROWS_AS(grnn(data.x, data.y, {.sigma = 0.1, .per_feature = true}, {}, stop),
                  std::range_error);
  CHECK(profiler::peak_bytes() - before < count * probes);
}

TEST_CASE("The GRNN refuses bad options and shapes", "[grnn]") {
  const regression data;
  CHECK_THROWS_WITH(grnn(data.x, data.y, {.sigma = 0}), ContainsSubstring("sigma must"));
  CHECK_THROWS_WITH(grnn(data.x, data.y, {.scale = NAN}), ContainsSubstring("scale must"));
  CHECK_THROWS_WITH(grnn(data.x, data.y, {.sigma = 1, .scale = 1}), ContainsSubstring("not both"));
  CHECK_THROWS_WITH(grnn(data.x, data.y, {.probes = 0}), ContainsSubstring("probe"));
  CHECK_THROWS_WITH(grnn(drawn_rows(1, sample_count, 3, NAN), data.y), ContainsSubstring("finite"));
  CHECK_THROWS_AS(grnn(data.x, matrix<float>(3, 1)), shape_error);
  CHECK_THROWS_AS(grnn(data.x, data.y, {.sigma = 1}).predict(data.y), shape_error);
  CHECK_THROWS_AS(rmse(data.x, data.y), shape_error);
}

TEST_CASE("The Mandelbrot workload counts the steps to escape", "[grnn]") {
  needs_suitable_schedule();
  const workloads::cases grid = workloads::mandelbrot_grid(300);
  const plain_rows at(grid.inputs), targets(grid.targets);
  CHECK(std::vector(at[0], at[0] + 2) == std::vector{-1.625, -0.4375});
  CHECK(std::vector(at[299], at[299] + 2) == std::vector{-0.75, -0.4375});
  CHECK(at[at.size() - 1][1] == 0.4375);
  int tried = 0, equal = 0;
  for (std::size_t i = 0; i < at.size(); i += 97, ++tried) {
    std::complex<double> z;
    int steps = 0;
    for (; steps < 1000 && std::norm(z) <= 4; ++steps) z = z * z + std::complex(at[i][0], at[i][1]);
    equal += std::abs(targets[i][0] - std::log(steps) / std::log(1001)) < 1e-6 ? 1 : 0;
  }
  CHECK(equal > 0.98 * tried);  // Near the set's edge, float and double part.
}

TEST_CASE("The heat workload is a clamped walk, and the same rod 0.1 later", "[grnn]") {
  needs_suitable_schedule();
  const workloads::cases rods = workloads::heat(published_queries, 1);
  const plain_rows before(rods.inputs);
  std::vector<double> after;
  double longest_step = 0;
  for (std::size_t i = 0; i < before.size(); ++i) {
    std::vector u(before[i], before[i] + 4);
    for (std::size_t j = 1; j < 4; ++j)
      longest_step = std::max(longest_step, std::abs(u[j] - u[j - 1]));
    for (int step = 0; step < 4; ++step) plain_heat_step(u, 0.025 * 9);
    after.insert(after.end(), u.begin(), u.end());
  }
  CHECK(longest_step == Approx(0.25).margin(1e-3));
  CHECK((std::ranges::min(before.values) == 0 && std::ranges::max(before.values) == 1));
  CHECK(worst_gap(to_vector(rods.targets), after) < 1e-6);
}

TEST_CASE("The GRNN has the published errors on the smallest workloads", "[grnn]") {
  needs_suitable_schedule();
  check_mandelbrot(300, .022, .02);
  check_heat(17, .0057);
}

TEST_CASE("The GRNN has the published errors on the larger workloads", "[grnn][.large]") {
  check_mandelbrot(700, .016, .017);
  check_mandelbrot(1000, .014, .015);
  check_heat(18, .0046);
  check_heat(19, .0038);
  check_heat(20, .0032);
}

TEST_CASE("The GRNN refuses samples whose squared distances underflow", "[grnn]") {
  const matrix<float> tiny{{1e-25F, 0}, {9e-25F, 0}}, alike(2, 2);
  CHECK_THROWS_WITH(grnn(tiny, tiny, {.sigma = 1e-25}), ContainsSubstring("cannot square"));
  CHECK_NOTHROW(grnn(alike, tiny, {.sigma = 1e-25}));
}

TEST_CASE("The GRNN takes a sigma for each feature", "[grnn]") {
  const two_of_four data;
  const std::vector<double> sigmas{0.05, 0.2, 3, 1};
  grnn network(data.x, data.y, {.sigma = 1});
  network.set_sigmas(sigmas);
  CHECK_THROWS_AS(network.set_sigmas({1, 1}), shape_error);
  CHECK_THROWS_WITH(network.set_sigmas({1, 1, 0, 1}), ContainsSubstring("above 0"));
  CHECK(network.sigmas() == sigmas);
  CHECK(worst_gap(to_vector(network.leave_one_out()), data.plain(data.x, sigmas, true)) < 1e-5);
}

}  // namespace sinew::test
