// What the cost model stores: results stay right, and memory stays within the scratch budget.
#include "exec/cost.hpp"
#include "support/expect.hpp"
#include "support/process.hpp"
#include "support/schedule.hpp"

namespace sinew::test::stores {

/// Small whole numbers, whose products and sums are exact in any order.
matrix<float> digits(int seed, std::int64_t rows, std::int64_t cols) {
  return integers(seed, -2, 3, rows, cols);
}

/// One element of `maximum(x v, 0) w`, from copies on the host.
struct two_layers {
  matrix<float> x, v, w;

  [[nodiscard]] auto formula() const { return matmul(maximum(matmul(x, v), 0), w); }

  [[nodiscard]] float element(std::int64_t row, std::int64_t col) const {
    const std::vector<float> input = to_vector(x[row]), first = to_vector(v);
    const std::vector<float> second = to_vector(take<1>(w, col));
    float total = 0;
    for (std::size_t j = 0; j < second.size(); ++j) {
      float hidden = 0;
      for (std::size_t i = 0; i < input.size(); ++i)
        hidden += input[i] * first[i * second.size() + j];
      total += std::max(hidden, 0.0F) * second[j];
    }
    return total;
  }
};

TEST_CASE("two layers in one statement take the launches of two statements") {
  needs_suitable_schedule();
  const two_layers net{digits(1, 2048, 64), digits(2, 64, 512), digits(3, 512, 256)};
  matrix<float> one, two;
  const cost together = cost_of([&] { one = net.formula(); });
  const cost apart = cost_of([&] {
    const matrix<float> hidden = maximum(matmul(net.x, net.v), 0);
    two = matmul(hidden, net.w);
  });
  CHECK_THAT(explain(net.formula()), ContainsSubstring("float(2048, 512) is stored: about"));
  CHECK(together.launches == apart.launches);
  CHECK(count(one != two).value() == 0);
  CHECK(one[2047][5].value() == net.element(2047, 5));
}

TEST_CASE("a value past the scratch budget is stored in chunks") {
  needs_suitable_schedule();
  // This leaves a budget of 4 MiB.
  if (passes_in_child({"SINEW_MEMORY_LIMIT=64M"})) return;
  const two_layers net{digits(1, 3001, 40), digits(2, 40, 1500), digits(3, 1500, 200)};
  REQUIRE_THAT(explain(net.formula()), ContainsSubstring("float(3001, 1500) is stored in chunks"));
  const matrix<float> hidden = maximum(matmul(net.x, net.v), 0);
  const matrix<float> expected = matmul(hidden, net.w);
  matrix<float> found;
  CHECK(cost_of([&] { found = net.formula(); }).extra_bytes < hidden.size() * 4);
  CHECK(count(found != expected).value() == 0);
  CHECK(found[3000][199].value() == net.element(3000, 199));
  // The large operand on the right, inside a loop of the user's own.
  loop(2, [&] {
    found += transpose(
        matmul(transpose(net.w), transpose(maximum(matmul(net.x + 0 * found[0][0], net.v), 0))));
  });
  CHECK(count(found != 3 * expected).value() == 0);
}

TEST_CASE("chunks go through every layer, and give each result of a reduction") {
  needs_suitable_schedule();
  if (passes_in_child({"SINEW_MEMORY_LIMIT=64M"})) return;
  const two_layers net{digits(1, 5001, 20), digits(2, 20, 400), digits(3, 400, 300)};
  const matrix<float> last = digits(4, 300, 100);
  const auto scores = matmul(clamp(net.formula(), -9, 9), last);
  vector<float> best;
  vector<std::int64_t> label;
  const auto classify = [&] { best = max<1>(scores), label = argmax<1>(scores); };
  CHECK_THAT(explain(classify), ContainsSubstring("float(5001, 400) is stored in chunks") &&
                                    ContainsSubstring("float(5001, 300) is stored in chunks"));
  const matrix<float> hidden = maximum(matmul(net.x, net.v), 0);
  const matrix<float> second = clamp(matmul(hidden, net.w), -9, 9);
  const matrix<float> expected = matmul(second, last),
                      wide = matmul(second, transpose(digits(4, 300, 300)));
  fuse(classify);
  CHECK(to_vector(best) == to_vector(max<1>(expected)));
  CHECK(to_vector(label) == to_vector(argmax<1>(expected)));
  const auto wide_scores = matmul(clamp(net.formula(), -9, 9), transpose(digits(4, 300, 300)));
  fuse([&] { best = max<1>(wide_scores), label = argmax<1>(wide_scores); });
  CHECK(to_vector(best) == to_vector(max<1>(wide)));
  CHECK(to_vector(label) == to_vector(argmax<1>(wide)));
}

TEST_CASE("a product that is flattened is still tiled") {
  const matrix<float> x = digits(1, 2048, 512), a = digits(2, 512, 512);
  CHECK_THAT(explain(reshape(matmul(x + 1, a), -1) + 1), ContainsSubstring("tile)"));
}

TEST_CASE("a softmax_mean of many outputs does its careful sums on demand") {
  const matrix<float> q(100'000, 2), s(256, 2), y(256, 64);
  CHECK_THAT(explain(softmax_mean(-sqdist(q, s), y)),
             ContainsSubstring("float(100000, 65) is patched"));
}

TEST_CASE("the index of a write may be stored, but never its place") {
  const vector<float> w{1, 5, 2};
  vector<int> x(3);
  loop(3, [&] { x[argmax(w)] += 1; });
  loop(2, [&] { scatter_add(x, argmin<1>(stack(w, -w)), 10); });
  CHECK(to_vector(x) == std::vector{20, 23, 0});
  const vector<float> zeros(100'000);
  // exp(sin(1)) is 2.3.
  loop(2, [&] { scatter_add(x, cast<int>(exp(sin(cos(tanh(zeros))))), 1); });
  CHECK(x[2].value() == 200'000);
  expr<int, 1> index = iota<int>(3), terms = iota<int>(3);
  for (int i = 0; i < 50; ++i) terms = terms + 1;
  for (int i = 0; i < 10; ++i) index = index + 1 - 1;
  x[index] = terms;
  CHECK(to_vector(x) == std::vector{50, 51, 52});
}

TEST_CASE("a pair formula that a loop does not change is stored once") {
  const matrix<float> a = digits(1, 600, 64), b = digits(2, 500, 64);
  const matrix<float> distances = sqdist(a, b);
  vector<float> u(600), expected(600);
  const auto steps = [&](vector<float>& state, const auto& pairs) {
    return [&state, pairs] { loop(3, [&] { state = min<1>(pairs + slice(state, 0, 500)); }); };
  };
  const auto lazy = sqdist(a, b);
  CHECK_THAT(explain(steps(u, lazy)), ContainsSubstring("float(600, 500) is stored"));
  steps(u, lazy)();
  steps(expected, distances)();
  CHECK(to_vector(u) == to_vector(expected));
}

TEST_CASE("a costly choice is computed where its mask holds") {
  needs_suitable_schedule();
  const matrix<float> a = digits(1, 4000, 8), b = digits(2, 9000, 8);
  const vector<bool> wanted = iota(4000) % 1000 == 7;
  vector<float> nearest = full<float>(-1, 4000);
  const auto choice = where(wanted, min<1>(sqdist(a, b) + 1), nearest);
  CHECK_THAT(explain(choice), ContainsSubstring("is patched on demand"));
  nearest = choice;
  CHECK(count(nearest == -1).value() == 3996);
  CHECK(nearest[3007].value() == min(sum<1>(square(b - a[3007]))).value() + 1);
}

TEST_CASE("materialize stores a value that would have been fused") {
  const vector<float> x = iota(100'000);
  vector<float> y;
  CHECK(cost_of([&] { y = (x + 1) * 2; }).launches == 1);
  CHECK(cost_of([&] { y = materialize(x + 1) * 2; }).launches == 2);
  CHECK(y[99'999].value() == 200'000);
  CHECK(cost_of([&] { y = materialize(x) * 3; }).launches == 1);
  CHECK(cost_of([&] { y = materialize(x + 2); }).launches == 1);
  loop(2, [&](auto t) { y += materialize(x * 2) * materialize(t + 1); });
  CHECK(y[10].value() == 12 + 20 + 40);
}

}  // namespace sinew::test::stores
