// The examples of docs/gradients.md.
#include "gradients/differences.hpp"

using namespace sinew;
using namespace sinew::test;

TEST_CASE("the manual fits pendulums") {
  const double dt = 0.01, rate = 2;
  const vector<float> start{0.8F, 1};
  vector<float> seen(2), stiffness{1, 1};
  seen.fill([](std::int64_t i) {
    double angle = i == 0 ? 0.8 : 1, speed = 0;
    for (int t = 0; t < 100; ++t)
      angle += 0.01 * (speed -= 0.01 * (i == 0 ? 1.5 : 2) * std::sin(angle));
    return angle;
  });
  const auto miss = [&](const auto& k) {
    vector<float> angle = start, speed = zeros_like(start);
    loop(100, [&] {
      speed -= dt * k * sin(angle);
      angle += dt * speed;
    });
    return sum(square(angle - seen));
  };
  loop(200, [&] { stiffness -= rate * grad(miss, stiffness); });
  check_close(doubles_of(stiffness), {1.5, 2}, 1e-4);
}

TEST_CASE("the manual fits a line") {
  const matrix<float> x{{0, 1}, {1, 0}, {-1, -1}};
  const vector<float> y{2, 5, 2};
  vector<float> weights(2);
  scalar<float> bias;
  const auto loss = [&](const auto& w, const auto& b) {
    return mean(square(matmul(x, w) + b - y));
  };
  loop(500, [&] {
    const auto [by_weights, by_bias] = grad(loss, weights, bias);
    weights -= 0.5 * by_weights;
    bias -= 0.5 * by_bias;
  });
  check_close(doubles_of(weights), {2, -1}, 1e-5);
  CHECK(bias.value() == Approx(3));
}

TEST_CASE("the manual passes a gradient straight through rounding") {
  const auto rounded =
      custom_vjp([](const auto& x) { return round(x); },
                 [](const auto& /*x*/, const auto& cotangent) { return cotangent; });
  CHECK(grad([&](const auto& x) { return square(rounded(x)); }, 2.7F).value() == 6);
}
