// Each stop of the tour against plain C++ in double precision, with its count of launches.
#include <algorithm>
#include <array>
#include <cmath>
#include <complex>
#include <numeric>
#include <random>
#include <vector>

#include "support/catch.hpp"
#include "support/schedule.hpp"
#include "tour/asian_option.hpp"
#include "tour/conjugate_gradients.hpp"
#include "tour/digits.hpp"
#include "tour/edges.hpp"
#include "tour/heat.hpp"
#include "tour/jacobi.hpp"
#include "tour/kalman.hpp"
#include "tour/logistic_regression.hpp"
#include "tour/mandelbrot.hpp"
#include "tour/n_body.hpp"
#include "tour/pendulums.hpp"
#include "tour/sinkhorn.hpp"
#include "tour/viterbi.hpp"

namespace tour {
namespace {

using numbers = std::vector<double>;
using std::size_t;

// Multiples of 1/1024, which a float holds exactly.
numbers random_numbers(size_t n, double low, double high, unsigned seed) {
  std::mt19937 random(seed);
  numbers values(n);
  for (double& value : values)
    value = low + (high - low) * static_cast<double>(random() % 1024) / 1024;
  return values;
}

// Runs `work`, which must take exactly this many launches, and gives its result.
template <class Work>
auto in_launches(std::int64_t expected, Work work) {
  const std::int64_t before = profiler::number_launches();
  auto result = work();
  CHECK(profiler::number_launches() - before == expected);
  return result;
}

double greatest_gap(const std::vector<float>& found, const numbers& expected) {
  REQUIRE(found.size() == expected.size());
  double greatest = 0;
  for (size_t i = 0; i < found.size(); ++i) {
    if (std::isnan(found[i])) return INFINITY;
    greatest = std::max(greatest, std::abs(found[i] - expected[i]));
  }
  return greatest;
}

// A grid whose edges repeat.
struct clamped_grid {
  int rows, cols;
  numbers values;

  double at(int i, int j) const {
    return values.begin()[std::clamp(i, 0, rows - 1) * cols + std::clamp(j, 0, cols - 1)];
  }

  template <class Function>
  clamped_grid mapped(Function cell) const {
    clamped_grid result{rows, cols, {}};
    for (int k = 0; k < rows * cols; ++k) result.values.push_back(cell(k / cols, k % cols));
    return result;
  }
};

// The mean of the points `y` that each point of `x` is sent to, by Sinkhorn's scaling of the whole
// matrix until it has converged. Points have two coordinates.
numbers plain_destinations(const numbers& x, const numbers& y, double blur) {
  const size_t n = x.size() / 2, m = y.size() / 2;
  numbers plan(n * m), means(x.size());
  for (size_t k = 0; k < n * m; ++k) {
    const size_t i = k / m * 2, j = k % m * 2;
    plan[k] = std::exp(-std::pow(std::hypot(x[i] - y[j], x[i + 1] - y[j + 1]), 2) / 2 / blur);
  }
  for (int round = 0; round < 100; ++round) {
    numbers columns(m), rows(n);
    for (size_t k = 0; k < n * m; ++k) columns[k % m] += plan[k];
    for (size_t k = 0; k < n * m; ++k) rows[k / m] += plan[k] /= columns[k % m];
    for (size_t k = 0; k < n * m; ++k) plan[k] /= rows[k / m];
  }
  for (size_t k = 0; k < 2 * n * m; ++k)
    means[k / 2 / m * 2 + k % 2] += plan[k / 2] * y[k % (2 * m)];
  return means;
}

// The digits' network with backpropagation written out. Its weights lie in one array.
struct plain_network {
  static constexpr size_t classes = 10, cells = 8 * 6 * 6, dense_at = 8 * 25;
  static constexpr size_t bias_at = dense_at + cells * classes;
  numbers weights;

  explicit plain_network(const network& net) {
    for (const auto& part : {to_vector(net.filters), to_vector(net.dense), to_vector(net.bias)})
      weights.insert(weights.end(), part.begin(), part.end());
  }

  // Adds the slopes of one image's cross-entropy.
  void add_slopes(const float* image, size_t label, numbers& slopes) const {
    numbers pooled(cells), chances(weights.begin() + bias_at, weights.end());
    std::vector<const float*> patches(cells);
    for (size_t c = 0; c < cells; ++c) {
      for (size_t p = 0; p < 4; ++p) {
        const float* patch = image + (c / 6 % 6 * 4 + p / 2 * 2) * 28 + c % 6 * 4 + p % 2 * 2;
        double response = 0;
        for (size_t k = 0; k < 25; ++k)
          response += weights[c / 36 * 25 + k] * patch[k / 5 * 28 + k % 5];
        if (response > pooled[c]) pooled[c] = response, patches[c] = patch;
      }
      for (size_t k = 0; k < classes; ++k)
        chances[k] += pooled[c] * weights[dense_at + c * classes + k];
    }
    double total = 0;
    for (double& each : chances) total += each = std::exp(each);
    for (size_t k = 0; k < classes; ++k)
      slopes[bias_at + k] += chances[k] = chances[k] / total - (k == label);
    for (size_t c = 0; c < cells; ++c) {
      if (patches[c] == nullptr) continue;
      double back = 0;
      for (size_t k = 0; k < classes; ++k) {
        slopes[dense_at + c * classes + k] += pooled[c] * chances[k];
        back += weights[dense_at + c * classes + k] * chances[k];
      }
      for (size_t k = 0; k < 25; ++k)
        slopes[c / 36 * 25 + k] += back * patches[c][k / 5 * 28 + k % 5];
    }
  }
};

}  // namespace

TEST_CASE("Jacobi stops at the sweep at which plain C++ does") {
  constexpr size_t rows = 18, cols = 23;
  constexpr float tolerance = 0.01F;
  const numbers source = random_numbers(rows * cols, 0, 1, 1);
  numbers plain(rows * cols);
  std::int64_t sweeps = 0;
  for (double change = INFINITY; change > tolerance; ++sweeps) {
    const numbers old = plain;
    // An index of -1 wraps, and so lies past the edge too.
    const auto at = [&](size_t i, size_t j) {
      return i < rows && j < cols ? old[i * cols + j] : 0;
    };
    change = 0;
    for (size_t k = 0; k < plain.size(); ++k) {
      const size_t i = k / cols, j = k % cols;
      plain[k] = (at(i - 1, j) + at(i + 1, j) + at(i, j - 1) + at(i, j + 1) + source[k]) / 4;
      change = std::max(change, std::abs(plain[k] - old[k]));
    }
  }

  matrix<float> heat(rows, cols);
  const matrix<float> flames(rows, cols, source);
  CHECK(in_launches(1, [&] { return jacobi(heat, flames, tolerance); }).value() == sweeps);
  CHECK(greatest_gap(to_vector(heat), plain) < 1e-4);
}

TEST_CASE("Conjugate gradients find the x that b was made from") {
  constexpr size_t n = 40;
  const numbers x = random_numbers(n, -1, 1, 1);
  numbers a(n * n), b(n);
  for (size_t i = 0; i < n; ++i) {
    for (size_t j = 0; j < n; ++j) {
      // Conditioned so that steepest descent would be far off after n steps.
      a[i * n + j] = std::pow(0.7, std::max(i, j) - std::min(i, j));
      b[i] += a[i * n + j] * x[j];
    }
  }
  const matrix<float> left(n, n, a);
  const vector<float> right(b);
  const auto found = in_launches(1, [&] { return conjugate_gradients(left, right, 1e-6F); });
  CHECK(greatest_gap(to_vector(found), x) < 1e-4);
}

TEST_CASE("The Kalman filter agrees with one that takes each sensor in turn") {
  const numbers readings = random_numbers(600, -4, 4, 1);
  numbers expected;
  double position = 0, speed = 0, pp = 10, ps = 0, ss = 10;
  const auto read = [&](double reading, double noise) {
    const double spread = pp + noise, surprise = reading - position;
    position += pp / spread * surprise;
    speed += ps / spread * surprise;
    ss -= ps * ps / spread;
    ps -= pp * ps / spread;
    pp -= pp * pp / spread;
  };
  for (size_t i = 0; i < readings.size(); i += 2) {
    position += speed;
    pp += 2 * ps + ss + 0.25;
    ps += ss;
    ss += 0.125;
    read(readings[i], 2);
    read(readings[i + 1], 3);
    expected.insert(expected.end(), {position, speed});
  }

  const linear_system cart{
      {{1, 1}, {0, 1}}, {{0.25F, 0}, {0, 0.125F}}, {{1, 0}, {1, 0}}, {{2, 0}, {0, 3}}};
  const matrix<float> doubt{{10, 0}, {0, 10}}, seen(300, 2, readings);
  const auto found = in_launches(1, [&] { return kalman(cart, doubt, seen); });
  CHECK(greatest_gap(to_vector(found), expected) < 1e-4);
}

TEST_CASE("Logistic regression takes the plain steps") {
  constexpr size_t n = 100, width = 20, steps = 400;
  const numbers rows = random_numbers(n * width, -1, 1, 1);
  numbers labels(n), weights(width);
  for (size_t i = 0; i < n; ++i) labels[i] = rows[i * width] > rows[i * width + 1] ? 1 : 0;
  for (size_t t = 0; t < steps; ++t) {
    const auto pick = static_cast<size_t>(integers(seed_of(9, t), 0, n).value());
    double score = 0;
    for (size_t j = 0; j < width; ++j) score += weights[j] * rows[pick * width + j];
    const double step = 0.5 / std::sqrt(t + 1) * (labels[pick] - 1 / (1 + std::exp(-score)));
    for (size_t j = 0; j < width; ++j) weights[j] += step * rows[pick * width + j];
  }

  const matrix<float> x(n, width, rows);
  const vector<float> y(labels);
  const auto found = in_launches(1, [&] { return logistic_regression(x, y, steps, 9); });
  CHECK(greatest_gap(to_vector(found), weights) < 1e-5);
}

TEST_CASE("Viterbi finds the plain path, in a launch each way") {
  constexpr size_t states = 20, kinds = 6;
  // These add exactly in a float, so ties fall alike too.
  const numbers start = random_numbers(states, -4, 0, 1);
  const numbers transition = random_numbers(states * states, -4, 0, 2);
  const numbers emission = random_numbers(kinds * states, -4, 0, 3);
  const numbers symbols = random_numbers(100, 0, kinds, 4);

  // Each state carries its whole best path, so there is no tracing back.
  using scored_path = std::pair<double, std::vector<int>>;
  std::vector<scored_path> best(states);
  for (size_t k = 0; k < states; ++k) best[k].first = start[k];
  for (const double symbol : symbols) {
    const std::vector<scored_path> old = best;
    for (size_t to = 0; to < states; ++to) {
      std::vector<scored_path> ways = old;
      for (size_t from = 0; from < states; ++from)
        ways[from].first += transition[from * states + to];
      best[to] = *std::ranges::max_element(ways, {}, &scored_path::first);
      best[to].first += emission[static_cast<size_t>(symbol) * states + to];
      best[to].second.push_back(static_cast<int>(to));
    }
  }

  const hidden_markov_model model{vector<float>(start), matrix<float>(states, states, transition),
                                  matrix<float>(kinds, states, emission)};
  const vector<int> seen(symbols);
  CHECK(to_vector(in_launches(2, [&] { return viterbi(model, seen); })) ==
        std::ranges::max_element(best, {}, &scored_path::first)->second);
}

TEST_CASE("The bodies move as in plain C++") {
  constexpr size_t n = 32, steps = 50;
  constexpr float dt = 1.0F / 128;
  numbers x = random_numbers(3 * n, -1, 1, 1), v = random_numbers(3 * n, -0.5, 0.5, 2);
  const numbers mass = random_numbers(n, 0, 0.125, 3);
  bodies stars{matrix<float>(n, 3, x), matrix<float>(n, 3, v), vector<float>(mass)};

  for (size_t t = 0; t < steps; ++t) {
    for (size_t k = 0; k < 3 * n; ++k) x[k] += dt / 2 * v[k];
    for (size_t i = 0; i < 3 * n; i += 3) {
      for (size_t j = 0; j < 3 * n; j += 3) {
        const std::array d{x[j] - x[i], x[j + 1] - x[i + 1], x[j + 2] - x[i + 2]};
        const double squared = d[0] * d[0] + d[1] * d[1] + d[2] * d[2] + softening;
        for (size_t a = 0; a < 3; ++a) v[i + a] += dt * mass[j / 3] * d[a] / std::pow(squared, 1.5);
      }
    }
    for (size_t k = 0; k < 3 * n; ++k) x[k] += dt / 2 * v[k];
  }

  in_launches(1, [&] { return n_body(stars, dt, steps), 0; });
  CHECK(greatest_gap(to_vector(stars.position), x) < 1e-5);
  CHECK(greatest_gap(to_vector(stars.velocity), v) < 1e-4);
}

TEST_CASE("The Asian option pays on each path what plain C++ does") {
  constexpr size_t paths = 5000;
  constexpr asian_call option{.strike = 95, .days = 63};  // A quarter of a year.
  numbers price(paths, 100), payoffs(paths);
  for (int t = 0; t < option.days; ++t) {
    const std::vector<float> shocks = to_vector(normal(seed_of(4, t), paths));
    for (size_t i = 0; i < paths; ++i) {
      price[i] *= std::exp(0.03 / 252 + 0.2 * shocks[i] / std::sqrt(252));
      payoffs[i] += price[i] / option.days;
    }
  }
  for (double& each : payoffs) each = std::exp(-0.05 / 4) * std::max(each - 95, 0.0);

  const auto found = in_launches(1, [&] { return asian_payoffs(option, paths, 4); });
  CHECK(greatest_gap(to_vector(found), payoffs) < 1e-3);
}

TEST_CASE("Mandelbrot's counts are those of std::complex, wherever rounding cannot matter") {
  constexpr int most_steps = 60;
  const auto steps_at = [](std::complex<double> c) {
    int steps = 0;
    for (std::complex<double> z; steps < most_steps && std::abs(z) <= 2; ++steps) z = z * z + c;
    return steps;
  };
  const numbers re = random_numbers(70, -2, 1, 1), im = random_numbers(50, -1.5, 1.5, 2);
  const vector<float> across(re), down(im);
  const auto found =
      to_vector(in_launches(1, [&] { return mandelbrot(across, down, most_steps); }));

  size_t compared = 0;
  for (size_t k = 0; k < found.size(); ++k) {
    const std::complex c(re[k % re.size()], im[k / re.size()]);
    const auto same_at = [&](double x, double y) {
      return steps_at(c + std::complex(x, y)) == steps_at(c);
    };
    if (!same_at(1e-5, 0) || !same_at(-1e-5, 0) || !same_at(0, 1e-5) || !same_at(0, -1e-5))
      continue;
    REQUIRE(found[k] == steps_at(c));
    ++compared;
  }
  CHECK(compared > re.size() * im.size() * 95 / 100);
}

TEST_CASE("Heat spreads as in plain C++, and none leaves the plate") {
  clamped_grid u{19, 37, random_numbers(19 * 37, 0, 100, 1)};
  matrix<float> heat(u.rows, u.cols, u.values);
  const double total = std::reduce(u.values.begin(), u.values.end());
  for (int step = 0; step < 25; ++step) {
    u = u.mapped([&](int i, int j) {
      const double around = u.at(i - 1, j) + u.at(i + 1, j) + u.at(i, j - 1) + u.at(i, j + 1);
      return u.at(i, j) + 0.125 * (around - 4 * u.at(i, j));
    });
  }
  const auto found = to_vector(in_launches(1, [&] {
    diffuse(heat, 0.125F, 25);
    return heat;
  }));
  CHECK(greatest_gap(found, u.values) < 1e-4);
  CHECK(std::accumulate(found.begin(), found.end(), 0.0) == Approx(total).epsilon(1e-6));
}

TEST_CASE("The edges are those of plain C++, up to the border") {
  const clamped_grid image{21, 43, random_numbers(21 * 43, 0, 1, 1)};
  const clamped_grid across = image.mapped([&](int i, int j) {
    const auto pair = [&](int d) { return image.at(i, j - d) + image.at(i, j + d); };
    return (3 * pair(0) + 4 * pair(1) + pair(2)) / 16;
  });
  const clamped_grid b = across.mapped([&](int i, int j) {
    const auto pair = [&](int d) { return across.at(i - d, j) + across.at(i + d, j); };
    return (3 * pair(0) + 4 * pair(1) + pair(2)) / 16;
  });
  const clamped_grid slope = b.mapped([&](int i, int j) {
    const auto row = [&](int y) { return b.at(y, j - 1) + 2 * b.at(y, j) + b.at(y, j + 1); };
    const auto col = [&](int x) { return b.at(i - 1, x) + 2 * b.at(i, x) + b.at(i + 1, x); };
    return std::hypot(row(i + 1) - row(i - 1), col(j + 1) - col(j - 1)) / 8;
  });
  const matrix<float> pixels(image.rows, image.cols, image.values);
  CHECK(greatest_gap(to_vector(in_launches(2, [&] { return edges(pixels); })), slope.values) <
        1e-6);
}

TEST_CASE("The pendulums take the plain step, and end at the stiffness that they were seen with") {
  const numbers start{0.5, 1.25, 0.75, 1}, truth{1.5, 2, 3, 4.5};
  const auto angle_of = [&](size_t i, double k) {
    double angle = start[i], speed = 0;
    for (int t = 0; t < 1000; ++t) angle += 0.001 * (speed -= 0.001 * k * std::sin(angle));
    return angle;
  };
  numbers seen, stepped;
  for (size_t i = 0; i < start.size(); ++i) {
    seen.push_back(angle_of(i, truth[i]));
    const auto miss = [&](double k) { return std::pow(angle_of(i, k) - seen[i], 2); };
    stepped.push_back(1 - 2 * (miss(1.0001) - miss(0.9999)) / 0.0002);
  }
  const vector<float> guess{1, 1, 1, 1}, from(start), to(seen);
  CHECK(greatest_gap(to_vector(fit_stiffness(guess, from, to, 1)), stepped) < 1e-4);
  CHECK(greatest_gap(to_vector(fit_stiffness(guess, from, to, 200)), truth) < 1e-3);
}

TEST_CASE("Sinkhorn flow moves the points as plain transport plans say") {
  constexpr size_t n = 24, m = 30, steps = 5;
  constexpr float blur = 0.25F;
  numbers x = random_numbers(2 * n, -0.5, 0.5, 1);
  const numbers y = random_numbers(2 * m, 1, 2, 2);
  const matrix<float> from(n, 2, x), to(m, 2, y);
  for (size_t t = 0; t < steps; ++t) {
    const numbers pull = plain_destinations(x, y, blur), own = plain_destinations(x, x, blur);
    for (size_t k = 0; k < x.size(); ++k) x[k] += (pull[k] - own[k]) / 2;
  }
  CHECK(greatest_gap(to_vector(sinkhorn_flow(from, to, blur, steps)), x) < 1e-4);
}

TEST_CASE("The digits' network takes the steps of plain backpropagation and Adam, and learns") {
  test::needs_suitable_schedule();
  constexpr int steps = 3;
  const digit_sets data = read_digits({});
  const std::vector<float> pixels = to_vector(data.train.pixels);
  const std::vector<int> labels = to_vector(data.train.labels);
  plain_network plain(train(data.train, 10, 0));
  numbers m(plain.weights.size()), v = m;
  for (int t = 0; t < steps; ++t) {
    numbers slopes(m.size());
    for (const size_t i : to_vector(cast<size_t>(integers(seed_of(3, t), 0, 800, 32))))
      plain.add_slopes(&pixels[i * 28 * 28], static_cast<size_t>(labels[i]), slopes);
    for (size_t k = 0; k < m.size(); ++k) {
      m[k] = std::lerp(m[k], slopes[k] / 32, 0.1);
      v[k] = std::lerp(v[k], std::pow(slopes[k] / 32, 2), 0.001);
      plain.weights[k] -= 0.01 * m[k] / (1 - std::pow(0.9, t + 1)) /
                          (std::sqrt(v[k] / (1 - std::pow(0.999, t + 1))) + 1e-8);
    }
  }
  const numbers found = plain_network(train(data.train, 10, steps)).weights;
  CHECK(greatest_gap({found.begin(), found.end()}, plain.weights) < 1e-4);

  const std::vector<float> scores = to_vector(train(data.train, 10, 500).scores(data.test.pixels));
  REQUIRE(scores.size() == 200 * 10);
  int right = 0;
  for (int i = 0; i < 200; ++i) {
    const auto row = scores.begin() + i * 10;
    right += std::max_element(row, row + 10) - row == i / 20 ? 1 : 0;
  }
  CHECK(right >= 190);
}

}  // namespace tour
