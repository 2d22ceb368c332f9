// The functions that give gradients, their rules at awkward points, and their errors.
#include "exec/cost.hpp"
#include "gradients/differences.hpp"

using namespace sinew;
using namespace sinew::test;

namespace {

using floats = std::vector<float>;

vector<float> cubed_by_kernel(const vector<float>& x) {
  static const kernel cube(
      "kernel void cube(global const float* x, global float* y) {"
      "  const int i = get_global_id(0); y[i] = x[i] * x[i] * x[i]; }",
      "cube");
  vector<float> y(x.size());
  cube.launch(x.size(), 1, in(x), out(y));
  return y;
}

}  // namespace

TEST_CASE("a gradient is an expression, and is a snapshot") {
  vector<float> x{1, 2, 3};
  const auto f = [&](const auto& v) { return sum(v * v * x); };
  expr<float, 1> slope;
  CHECK(cost_of([&] { slope = grad(f, x); }).launches == 0);
  x = 0;
  CHECK(to_vector(slope + slope) == floats{4, 16, 36});
  loop(2, [&] { x += slope; });
  CHECK(to_vector(x) == floats{4, 16, 36});
  CHECK(cost_of([&] { x -= 0.5 * grad(f, x); }).launches == 1);
  CHECK(grad([](auto t) { return t * t; }, 1.5F).value() == 3);
  CHECK(to_vector(grad([&](const auto& /*unused*/) { return sum(x); }, x)) == floats{0, 0, 0});
  CHECK(grad([](const auto& v) { return sum(exp(v)); }, vector<float>()).empty());
}

TEST_CASE("several arguments give a tuple") {
  const array<float, 2> a{1, 2};
  const auto f = [](const auto& v, const auto& w, const auto& s) { return dot(v, w * w) * s; };
  const auto [value, by_v, by_w, by_s] = value_and_grad(f, a, a, 2.0F);
  CHECK(value.value() == 18);
  CHECK(to_vector(by_v) == floats{2, 8});
  CHECK(to_vector(by_w) == floats{4, 16});
  CHECK(by_s.value() == 9);
  CHECK(to_vector(std::get<1>(grad(f, a, a, 1.0F))) == floats{2, 8});
}

TEST_CASE("half floats and weak floats keep their rules") {
  const vector<bfloat16> h{1, 2, 4};
  const auto slope = grad([](const auto& x) { return sum(x * maximum(x, x[1])) + max(x); }, h);
  STATIC_REQUIRE(std::is_same_v<decltype(slope)::value_type, bfloat16>);
  CHECK(to_vector(cast<float>(slope)) == floats{2, 5, 9});
  needs_double();
  const vector<double> x(2);
  CHECK(grad([](const auto& v) { return sum(v * (iota(2) * 0.1)); }, x)[1].value() == 0.1);
}

TEST_CASE("nothing passes to what was not chosen") {
  const vector<float> x{-1, 0, 4};
  const auto slopes = [&](const auto& f) { return to_vector(vjp(f, x, 1)); };
  const auto root = [](const auto& v) { return where(v > 0, sqrt(v), 0); };
  CHECK(slopes(root) == floats{0, 0, 0.25});
  CHECK(to_vector(jvp(root, x, 1)) == floats{0, 0, 0.25});
  CHECK(to_vector(diagonal(hessian([&](const auto& v) { return sum(root(v)); }, x))) ==
        floats{0, 0, -1.0F / 32});
  CHECK(slopes([](const auto& v) { return sqrt(v)[2]; }) == floats{0, 0, 0.25});
  CHECK(slopes([](const auto& v) { return maximum(-9, log(abs(v))); }) == floats{-1, 0, 0.25});

  const matrix<float> rows{{1, 2, 3}, {NAN, 1, INFINITY}};
  const vector<bool> is_known{true, false};
  CHECK(slopes([&](const auto& w) { return where(is_known, square(matmul(rows, w)), 0); }) ==
        floats{22, 44, 66});
}

TEST_CASE("a mask keeps NaN out of products and of loops that take no step") {
  const vector<float> x{-1, 0, 4};
  const auto slopes = [&](const auto& f) { return to_vector(vjp(f, x, 1)); };
  const auto is_last = iota(3) == 2;
  CHECK(slopes([&](const auto& v) {
          return where(is_last, conv(sqrt(x).as_row(), reshape(v[0], 1, 1, 1)), 0);
        }) == floats{2, 0, 0});
  CHECK(slopes([&](const auto& v) {
          return where(is_last.as_column(), conv(v.as_row(), reshape(sqrt(x), 3, 1, 1)), 0);
        }) == floats{2, 2, 2});
  check_close(doubles_of(vjp(
                  [&](const auto& v) {
                    return where(is_last, softmax_mean(log(x).as_column() + 0 * v, v), 0);
                  },
                  x, 3)),
              {1, 1, 1});
  const scalar<int> none;
  CHECK(slopes([&](const auto& v) {
          vector<float> y = v;
          loop(none, [&] { y += matmul(outer(sqrt(v), sqrt(v)), v); });
          return y;
        }) == floats{1, 1, 1});
}

TEST_CASE("ties go to the first, and awkward points have finite slopes") {
  const vector<float> x{2, 0, 2};
  const auto slopes = [&](const auto& f) { return to_vector(vjp(f, x, 1)); };
  CHECK(slopes([](const auto& v) { return max(v) + 2 * minimum(v[2], v[0]); }) == floats{1, 0, 2});
  CHECK(slopes([](const auto& v) { return cummax(v); }) == floats{3, 0, 0});
  CHECK(slopes([](const auto& v) { return segment_max(v, zeros<int>(3), 1); }) == floats{1, 0, 0});
  CHECK(slopes([](const auto& v) { return prod(v); }) == floats{0, 4, 0});
  CHECK(slopes([&](const auto& v) {
          return distance(v, x) + abs(v[1]) + sign(v[1]) + pow(v[1], 0);
        }) == floats{0, 0, 0});
  CHECK(slopes([](const auto& v) { return sigmoid(-100 * v); }) == floats{0, -25, 0});
  check_close(doubles_of(vjp([](const auto& v) { return logaddexp(v[0], v[2]); }, x, 1)),
              {0.5, 0, 0.5});
}

TEST_CASE("gradients nest") {
  const auto cube = [](const auto& t) { return t * t * t; };
  const auto slope = [&](const auto& t) { return grad(cube, t); };
  CHECK(grad([&](const auto& t) { return grad(slope, t); }, 5.0F).value() == 6);
  CHECK(jvp(slope, 5.0F, 2).value() == 60);
  // The inner gradient takes the outer argument as a constant.
  const auto outer = [](const auto& x) {
    return x * grad([&](const auto& y) { return x + y; }, x);
  };
  CHECK(grad(outer, 3.0F).value() == 1);
  CHECK(grad([](const auto& t) { return t * stop_gradient(t); }, 3.0F).value() == 3);
}

TEST_CASE("a Jacobian has the axes of the result, and then those of the argument") {
  const matrix<float> a{{1, 2}, {3, 4}, {5, 6}};
  const auto tall = jacobian([&](const auto& v) { return matmul(a, v); }, vector<float>(2));
  CHECK(tall.shape() == a.shape());
  CHECK(to_vector(tall) == to_vector(a));
  const auto wide = jacobian([](const auto& m) { return sum<0>(m * m); }, a);
  CHECK(wide.shape() == std::array<std::int64_t, 3>{2, 3, 2});
  CHECK(to_vector(wide) == floats{2, 0, 6, 0, 10, 0, 0, 4, 0, 8, 0, 12});
  const auto curve = hessian([](const auto& v) { return v[0] * v[0] * v[1]; }, vector<float>{3, 5});
  CHECK(to_vector(curve) == floats{10, 6, 6, 0});
}

TEST_CASE("custom_vjp gives a function its gradient") {
  const vector<float> x{1, 2};
  const auto cube =
      custom_vjp(cubed_by_kernel, [](const auto& v, const auto& g) { return 3 * v * v * g; });
  CHECK(to_vector(cube(x)) == floats{1, 8});
  const auto twice = [&](const auto& v) {
    vector<float> y = v;
    loop(2, [&] { y = cube(y); });
    return sum(y);
  };
  CHECK(to_vector(grad(twice, x)) == floats{9, 2304});
  CHECK(to_vector(jvp(cube, x, 1)) == floats{3, 12});
  CHECK(to_vector(hessian([&](const auto& v) { return sum(cube(v)); }, x)) == floats{6, 0, 0, 12});

  const auto swapped = custom_vjp(
      [](const auto& a, const auto& b) { return a + b; },
      [](const auto& a, const auto& b, const auto& g) { return std::tuple(g * b, g * a); });
  CHECK(to_vector(grad([&](const auto& v) { return swapped(v[0], 10 * v[1]); }, x)) ==
        floats{20, 10});
}

TEST_CASE("what has no gradient is named") {
  vector<float> x{1, 2};
  const auto slopes = [&](const auto& f) { return to_vector(grad(f, x)); };
  CHECK_THROWS_WITH(slopes([](const auto& v) { return sum(cubed_by_kernel(v)); }),
                    ContainsSubstring("the kernel \"cube\" has no derivative"));
  CHECK(slopes([](const auto& v) { return dot(v, cubed_by_kernel(stop_gradient(v))); }) ==
        floats{1, 8});
  CHECK_THROWS_WITH(slopes([&](const auto& v) { return sum(x += v); }),
                    ContainsSubstring("changes a container from outside"));
  CHECK_THROWS_WITH(slopes([](const auto& v) { return sum(select(v, v > 0)); }),
                    ContainsSubstring("select needs the host"));
  const auto captures = [](const auto& v) {
    return reduce([&](auto a, auto b) { return a + b + v[0] * a * b; })(v, 0);
  };
  CHECK_THROWS_WITH(slopes(captures), ContainsSubstring("functor"));
  const auto hides = [](const auto& v) {
    return custom_vjp([&](const auto& a) { return dot(a, v); },
                      [](auto a, auto g) { return a * g; })(v);
  };
  CHECK_THROWS_WITH(slopes(hides), ContainsSubstring("custom_vjp has no derivative in a value"));
  CHECK_THROWS_WITH(vjp([](const auto& v) { return v + 1; }, x, ones(3)),
                    ContainsSubstring("vjp: cannot broadcast (3) to (2)"));
  CHECK(to_vector(x) == floats{1, 2});
}

TEST_CASE("a training run is one launch, and repeats", "[schedules]") {
  const matrix<float> inputs = normal(1, 64, 4);
  const vector<float> targets = tanh(matmul(inputs, vector<float>{1, -2, 0.5, 0}));
  const auto trained = [&] {
    vector<float> w(4);
    scalar<float> bias = 0.5;
    const auto training = cost_of([&] {
      loop(3000, [&](auto t) {
        const auto miss = [&](const auto& v, const auto& b) {
          return mean(square(tanh(matmul(block(inputs, t % 4 * 16, 16), v) + b) -
                             block(targets, t % 4 * 16, 16)));
        };
        const auto [by_w, by_bias] = grad(miss, w, bias);
        w -= 0.5 * by_w;
        bias -= 0.5 * by_bias;
      });
    });
    CHECK(training.launches == 1);
    return doubles_of(w);
  };
  const std::vector<double> first = trained();
  check_close(first, {1, -2, 0.5, 0}, 1e-3);
  CHECK(trained() == first);
}

TEST_CASE("two small layers train as they do on the host", "[oclgrind][schedules]") {
  constexpr std::size_t batch = 20, inputs = 9, hidden = 24, steps = 3;
  const std::vector<double> x = scattered(steps * batch * inputs);
  std::vector<double> v = scattered(inputs * hidden, -0.3, 0.4), w = scattered(hidden, -0.5, 0.6);
  const ndarray<float, 3> batches(steps, batch, inputs, x);
  matrix<float> inner(inputs, hidden, v);
  vector<float> outer(w);
  const auto training = cost_of([&] {
    loop(steps, [&](auto t) {
      const auto loss = [&](const auto& a, const auto& b) {
        return sum(square(matmul(tanh(matmul(batches[t], a)), b) - 1));
      };
      const auto [by_inner, by_outer] = grad(loss, inner, outer);
      inner -= 0.01 * by_inner;
      outer -= 0.01 * by_outer;
    });
  });
  CHECK(training.launches == 1);

  for (std::size_t t = 0; t < steps; ++t) {
    const std::vector<double> old_v = v, old_w = w;
    for (std::size_t row = t * batch; row < (t + 1) * batch; ++row) {
      std::vector<double> h(hidden);
      for (std::size_t i = 0; i < v.size(); ++i)
        h[i % hidden] += x[row * inputs + i / hidden] * old_v[i];
      double miss = -1;
      for (std::size_t j = 0; j < hidden; ++j) miss += (h[j] = std::tanh(h[j])) * old_w[j];
      for (std::size_t j = 0; j < hidden; ++j) {
        w[j] -= 0.02 * miss * h[j];
        for (std::size_t i = 0; i < inputs; ++i)
          v[i * hidden + j] -= 0.02 * miss * old_w[j] * (1 - h[j] * h[j]) * x[row * inputs + i];
      }
    }
  }
  check_close(doubles_of(inner), v, 1e-5);
  check_close(doubles_of(outer), w, 1e-5);
}

TEST_CASE("the gradient of a pair formula stores no pairs", "[schedules]") {
  constexpr std::int64_t n = 4000;
  const matrix<float> x = uniform(1, n, 2), y = uniform(2, n, 2);
  matrix<float> slopes;
  const auto energy = [&](const auto& at) { return sum(exp(-sqdist(at, y))); };
  CHECK(cost_of([&] { slopes = grad(energy, x); }).extra_bytes < n * n / 2);

  const std::vector<float> a = to_vector(x[7]), b = to_vector(y);
  std::vector<double> wanted(2);
  for (std::size_t j = 0; j < b.size(); j += 2) {
    const double across = a[0] - b[j], down = a[1] - b[j + 1];
    const double weight = -2 * std::exp(-across * across - down * down);
    wanted = {wanted[0] + weight * across, wanted[1] + weight * down};
  }
  check_close(doubles_of(slopes[7]), wanted, 1e-4);
}
