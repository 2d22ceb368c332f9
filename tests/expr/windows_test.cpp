#include "support/expect.hpp"

using namespace sinew;
using namespace sinew::test;

TEST_CASE("pad fills, repeats or wraps", "[oclgrind]") {
  const vector<int> v{1, 2, 3};
  const matrix<int> m{{1, 2}, {3, 4}};
  together([&](expectations& expect) {
    expect(pad<0>(v, 1, 2), {0, 1, 2, 3, 0, 0});
    expect(pad<0>(v, 2, 1, border::clamp), {1, 1, 1, 2, 3, 3});
    expect(pad<0>(v, 4, 4, border::wrap), {3, 1, 2, 3, 1, 2, 3, 1, 2, 3, 1});
    expect(pad<0, -1>(m, {1, 0}, {0, 1}, border::constant(9)), {9, 9, 9, 1, 2, 9, 3, 4, 9});
    expect(pad<0>(vector<int>(), 1, 1, border::constant(5)), {5, 5});
  });
  CHECK_THROWS_WITH(pad<0>(v, -1, 0), ContainsSubstring("Use slice"));
  CHECK_THROWS_AS(pad<0>(vector<int>(), 1, 0, border::wrap), shape_error);
}

TEST_CASE("windows append their axes, and correlate and pool over them", "[oclgrind]") {
  const vector<int> v{1, 2, 3, 4, 5, 6};
  const matrix<int> m{{1, 2, 3, 4}, {5, 6, 7, 8}, {9, 10, 11, 12}};
  const ndarray<int, 3> cube = reshape(iota<int>(27), 3, 3, 3);
  CHECK(windows<-2, -1>(m, {2, 3}).shape() == std::array<std::int64_t, 4>{2, 2, 2, 3});
  together([&](expectations& expect) {
    expect(windows<0>(v, 3, 2), {1, 2, 3, 3, 4, 5});
    expect(windows<0, 1>(m, 2, {2, 2}), {1, 2, 5, 6, 3, 4, 7, 8});
    expect(correlate(m, vector<int>{1, 10}, 2), {21, 43, 65, 87, 109, 131});
    expect(correlate(m, matrix<int>{{1, 0}, {0, -1}}), {-5, -5, -5, -5, -5, -5});
    expect(max_pool<0, 1>(m, 2), {6, 8});
    expect(mean_pool<1>(m, 3, 1), {2, 3, 6, 7, 10, 11});
    expect(max_pool<0, 1, 2>(cube, 2, 1), {13, 14, 16, 17, 22, 23, 25, 26});
  });
  CHECK_THROWS_WITH(windows<0>(v, 7), ContainsSubstring("a window of 7 does not fit an axis of 6"));
  CHECK_THROWS_AS(windows<0>(v, 2, 0), shape_error);
}

TEST_CASE("a large filter is right in its interior and at each kind of border") {
  constexpr int rows = 130, cols = 520;
  const matrix<int> image = reshape(vector<int>(integers(1, 0, 1000, rows * cols)), rows, cols);
  const matrix<int> weights{{1, 2, 3, 4, 5}, {-6, 7, 8, 9, 10}, {11, 12, 13, -14, 15}};
  const std::vector<int> pixels = to_vector(image), w = to_vector(weights);
  const auto check = [&](const auto& padded, const auto& place) {
    const auto filtered = correlate(flip<1>(padded), weights);
    std::vector<std::int64_t> expected(pixels.size());
    for (std::size_t i = 0; i < pixels.size() * w.size(); ++i) {
      const int at = static_cast<int>(i / w.size()), tap = static_cast<int>(i % w.size());
      const int y = place(at / cols + tap / 5 - 1, rows);
      const int x = place(cols + 1 - at % cols - tap % 5, cols);
      const int pixel = std::min(x, y) < 0 ? 7 : pixels.begin()[y * cols + x];
      expected[i / w.size()] += pixel * w[i % w.size()];
    }
    CHECK((to_vector(filtered) == expected));
  };
  const auto padded = [&](auto border) { return pad<0, 1>(image, {1, 2}, {1, 2}, border); };
  check(padded(border::constant(7)), [](int i, int n) { return i < n ? i : -1; });
  check(padded(border::clamp), [](int i, int n) { return std::clamp(i, 0, n - 1); });
  check(padded(border::wrap), [](int i, int n) { return (i + n) % n; });
}

TEST_CASE("overlapping windows are added to every row once, whatever rows are left over") {
  // Large enough for a work-item of a GPU to take several rows.
  const std::int64_t images = current_device_info().compute_units, cols = 191;
  const auto [rows, stride] = GENERATE(std::pair{29, 1}, std::pair{57, 2});
  const ndarray<int, 3> in =
      reshape(vector<int>(integers(1, 0, 1000, images * rows * cols)), images, rows, cols);
  const std::int64_t made = (rows - 1) / stride + 1;
  ndarray<int, 3> out = full<int>(1, images, made, cols);
  out += cast<int>(sum<3>(windows<1>(pad<1>(in, 2, 2), 5, stride) * vector<int>{1, 2, 3, 4, 5}));
  const std::vector<int> pixels = to_vector(in);
  std::vector<int> expected;
  for (std::int64_t at = 0; at < out.size(); ++at) {
    int& total = expected.emplace_back(1);
    for (int tap = 0; tap < 5; ++tap) {
      const std::int64_t y = at / cols % made * stride + tap - 2;
      if (y >= 0 && y < rows)
        total += (tap + 1) * pixels.begin()[(at / cols / made * rows + y) * cols + at % cols];
    }
  }
  CHECK((to_vector(out) == expected));
}

TEST_CASE("large stencils of two arrays fit a kernel's arguments") {
  const matrix<float> a(1006, 1007), b(1006, 1100);
  const matrix<float> w(GENERATE(4, 5, 7), 7);
  CHECK_NOTHROW(explain(correlate(a, w) + correlate(slice<1>(b, 0, 1007), w)));
}

TEST_CASE("a function of a convolution is stored before windows read it, and a view is not") {
  const matrix<float> x(300, 300), w(3, 3);
  const auto c = correlate(x, w);
  const std::string padded = explain(correlate(pad<0, 1>(c, 1, 1), w));
  CHECK(padded.find("kernel void", padded.find("kernel void") + 1) == padded.rfind("kernel void"));
  const std::string bent = explain(correlate(c, w) + correlate(tanh(c), w));
  CHECK(bent.rfind("tanh(") < bent.rfind("kernel void"));
}
