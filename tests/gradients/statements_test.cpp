// Gradients through containers, partial writes, `when` and loops.
#include "gradients/differences.hpp"
#include "support/process.hpp"

using namespace sinew;
using namespace sinew::test;

namespace {

/// The angles of pendulums of stiffness `k`, after `steps`.
template <class K, class Steps>
vector<double> swung(const K& k, const Steps& steps) {
  vector<double> angle = ones_like(k), speed = zeros_like(k);
  loop(steps, [&] {
    speed -= 0.01 * k * sin(angle);
    angle += 0.01 * speed;
  });
  return angle;
}

/// The slope of that for one pendulum, from the equations of its tangent.
double swing_slope(double k, int steps) {
  double angle = 1, speed = 0, d_angle = 0, d_speed = 0;
  for (int t = 0; t < steps; ++t) {
    d_speed -= 0.01 * (std::sin(angle) + k * std::cos(angle) * d_angle);
    speed -= 0.01 * k * std::sin(angle);
    d_angle += 0.01 * d_speed;
    angle += 0.01 * speed;
  }
  return d_angle;
}

}  // namespace

TEST_CASE("a gradient follows partial writes", "[oclgrind]") {
  needs_double();
  const vector<int> twice{1, 3, 1};
  check_slopes(
      "writes",
      [&](const auto& x) {
        matrix<double> m = sin(x);
        m(range(1, 3), range({}, {}, 2)) *= x(0, range(0, 2));
        m[twice] = square(slice(m, 0, 3));
        diagonal(m) += x(3, 2);
        m(0, 1) = 5;
        return m;
      },
      sample(4, 3));
}

TEST_CASE("a gradient follows when", "[schedules]") {
  needs_double();
  const auto f = [](const auto& x) {
    vector<double> y = x;
    when(x[0] > 0, [&] { y = sqrt(x[0]) * y; });
    when(x[0] < 0, [&] { y[1] = square(y[2]); });
    return y;
  };
  check_slopes("first", f, vector<double>{0.5, 2, 3});
  check_slopes("second", f, vector<double>{-0.5, 2, 3});
}

TEST_CASE("a gradient follows loops", "[oclgrind][schedules]") {
  needs_double();
  const auto m = sample(5, 3);
  check_slopes(
      "a recurrent layer that writes its states",
      [](const auto& x) {
        matrix<double> states(6, 3);
        loop(5, [&](auto t) { states[t + 1] = tanh(matmul(slice(x, 0, 3), states[t]) + x[t]); });
        return states;
      },
      m);
  check_slopes(
      "nested loops, with a when and a count on the device",
      [](const auto& x) {
        vector<double> y = x[0];
        loop(4, [&](auto t) {
          loop(t, [&](auto i) { y = sin(y) + x[i]; });
          when(t % 2 == 1, [&] { y *= x[t]; });
        });
        return y;
      },
      m);
}

TEST_CASE("a gradient follows early exits, stencils and moving ranges") {
  needs_double();
  for (const std::int64_t most : {std::int64_t{3}, std::int64_t{50}, INT64_MAX}) {
    check_slopes(
        "Newton's roots",
        [&](const auto& x) {
          vector<double> y = x;
          const auto steps = loop(most, [&] {
            y = (y + x / y) / 2;
            return max(abs(y * y - x)) > 1e-3;
          });
          return y * steps;
        },
        vector<double>{2, 30, 0.5});
  }
  check_slopes(
      "heat",
      [](const auto& x) {
        vector<double> u = x;
        const auto inner = range(1, -1);
        loop(5, [&] { u(inner) += x(inner) * (u(range(2, {})) - 2 * u(inner) + u(range(0, -2))); });
        return u;
      },
      sample(7));
  check_slopes(
      "LU factors",
      [](const auto& x) {
        matrix<double> a = x + 3 * eye<double>(4);
        loop(4, [&](auto t) {
          const auto rest = range(t + 1, {});
          a(rest, t) /= a(t, t);
          a(rest, rest) -= outer(a(rest, t), a(t, rest));
        });
        return a;
      },
      sample(4, 4));
}

TEST_CASE("a loop of any count has its gradient", "[schedules]") {
  needs_double();
  const vector<double> k = linspace<double>(1, 2, 40);
  for (const int steps : {-3, 0, 1, 700}) {
    CAPTURE(steps);
    const scalar<int> on_device = steps;
    const double wanted = swing_slope(2, steps);
    CHECK(grad([&](auto x) { return sum(swung(x, steps)); }, k)[39].value() == Approx(wanted));
    CHECK(grad([&](auto x) { return sum(swung(x, on_device)); }, k)[39].value() == Approx(wanted));
  }
}

TEST_CASE("a long loop keeps checkpoints") {
  if (passes_in_child({"SINEW_MEMORY_LIMIT=4M"})) return;
  needs_double();
  // Each step's angles take 8 kB. 2,000 steps need one level of checkpoints, and 9,000 two.
  const vector<double> k = linspace<double>(1, 2, 1000);
  for (const int steps : {2000, 9000}) {
    const auto [value, slope] = value_and_grad([&](auto x) { return swung(x, steps)[999]; }, k);
    CHECK(value.value() == Approx(swung(k, steps)[999].value()));
    CHECK(slope[999].value() == Approx(swing_slope(2, steps)));
    CHECK(slope[0].value() == 0);
  }
}

TEST_CASE("a loop's gradient has a gradient") {
  needs_double();
  const auto f = [](const auto& k) { return sum(square(swung(k * flip(k), 20))); };
  const vector<double> k{3, 5, 4};
  CHECK_SLOPES(k, grad(f, x));
}
