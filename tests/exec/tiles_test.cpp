// The tile schedule, against plain loops in double. No extent is a multiple of a tile.
#include <algorithm>
#include <cmath>
#include <numeric>
#include <sinew/sinew.hpp>

#include "exec/cost.hpp"
#include "exec/points.hpp"
#include "support/catch.hpp"
#include "support/device.hpp"

using namespace sinew;
using namespace sinew::test;

namespace {

/// `e` runs tiled, and its element at each row-major position is what `expected` gives.
template <class E, class Expected>
void check_tiled(const E& e, const Expected& expected, double tolerance = 1e-5) {
  CHECK_THAT(explain(e), ContainsSubstring("(tile)") || ContainsSubstring("(matrix_tile)"));
  CHECK(worst_error(e, expected) < tolerance);
}

void check_regression(std::int64_t m, std::int64_t n, std::int64_t features, std::int64_t outputs) {
  CAPTURE(m, n, features, outputs);
  points q(1, m, features, 1000);
  const points x(2, n, features, 1000);
  const points y(3, n, outputs, 1);
  // Every weight of the last query underflows.
  q.on_device[m - 1][0] = q.host[q.host.size() - static_cast<std::size_t>(features)] = 1006;
  constexpr double sharpness = 4;
  std::vector<double> weights(static_cast<std::size_t>(n));
  const auto weight = [&](std::int64_t j) -> double& {
    return weights[static_cast<std::size_t>(j)];
  };
  const auto weighted = [&](std::int64_t at) {
    for (std::int64_t j = 0; j < n && at % outputs == 0; ++j)
      weight(j) = std::exp(-sharpness * squared_gap(q, at / outputs, x, j));
    return total_of(n, [&](auto j) { return weight(j) * y(j, at % outputs); }) /
           total_of(n, weight);
  };
  check_tiled(softmax_mean(sqdist(q.on_device, x.on_device) * -sharpness, y.on_device), weighted);
}

void check_neighbours(std::int64_t m, std::int64_t n, std::int64_t features, std::int64_t k) {
  CAPTURE(m, n, features, k);
  const points q(1, m, features);
  const points x(2, n, features);
  const auto nearest = smallest<1>(sqdist(q.on_device, x.on_device), k).indices;
  // A CPU's tile ranks a vector of queries at a time, so it needs half a vector of them.
  if (m >= 8 || current_device_info().kind == "gpu")
    CHECK_THAT(explain(nearest), ContainsSubstring(k <= 32 ? "(tile)" : "select_least"));
  const std::vector<std::int64_t> found = to_vector(nearest);
  std::int64_t wrong = 0;
  for (std::int64_t i = 0; i < m; ++i) {
    std::vector<double> gaps;
    for (std::int64_t j = 0; j < n; ++j) gaps.push_back(squared_gap(q, i, x, j));
    std::partial_sort(gaps.begin(), gaps.begin() + k, gaps.end());
    for (std::int64_t r = 0; r < k; ++r) {
      const double gap = squared_gap(q, i, x, found[static_cast<std::size_t>(i * k + r)]);
      wrong += std::abs(gap / gaps[static_cast<std::size_t>(r)] - 1) < 1e-5 ? 0 : 1;
    }
  }
  CHECK(wrong == 0);
}

void check_product(std::int64_t m, std::int64_t k, std::int64_t n) {
  CAPTURE(m, k, n);
  const points a(1, m, k);
  const points b(2, k, n);
  check_tiled(
      matmul(a.on_device, b.on_device),
      [&](std::int64_t at) {
        return total_of(k, [&](auto i) { return a(at / n, i) * b(i, at % n); });
      },
      1e-6);
}

void check_convolution(std::int64_t images, std::int64_t planes, std::int64_t side,
                       std::int64_t filters, std::int64_t area, std::int64_t stride) {
  CAPTURE(images, planes, side, filters, area, stride);
  const points in(1, images * planes * side, side);
  const points w(2, filters * planes * area, area);
  const std::int64_t margin = area / 2;
  const std::int64_t cells = (side + 2 * margin - area) / stride + 1;
  const auto patches = windows<3, 4>(
      pad<3, 4>(square(reshape(in.on_device, images, 1, planes, side, side)), margin, margin), area,
      stride);
  const auto expected = [&](std::int64_t at) {
    return 1 + total_of(planes * area * area, [&](std::int64_t k) {
             const std::int64_t y = at / cells % cells * stride + k / area % area - margin;
             const std::int64_t x = at % cells * stride + k % area - margin;
             if (std::min(x, y) < 0 || std::max(x, y) >= side) return 0.0;
             const std::int64_t plane = at / cells / cells / filters * planes + k / area / area;
             return std::pow(in(plane * side + y, x), 2) *
                    w(at / cells / cells % filters * planes * area + k / area, k % area);
           });
  };
  check_tiled(1 + sum<2, 5, 6>(patches * reshape(w.on_device, filters, planes, 1, 1, area, area)),
              expected);
}

}  // namespace

TEST_CASE("kernel regression is tiled, and accurate far from the origin") {
  check_regression(301, 1501, 3, 2);
  check_regression(5, 40'009, 4, 1);
}

TEST_CASE("the nearest neighbours are tiled") { check_neighbours(301, 1501, 3, 4); }

TEST_CASE("products and convolutions are tiled", "[oclgrind]") {
  check_product(70, 131, 61);
  check_convolution(2, 3, 19, 37, 5, 2);
}

TEST_CASE("a long product with one short side is tiled") { check_product(1301, 1031, 37); }

TEST_CASE("products whose operands pass a cache are right in every block") {
  check_product(203, 701, 131);
  needs_double();
  const points a(1, 61, 701), b(2, 75, 701);
  const std::vector<double> found =
      to_vector(matmul(matrix<double>(a.on_device), transpose(matrix<double>(b.on_device))));
  std::int64_t wrong = 0;
  for (std::int64_t at = 0; const double each : found) {
    const double expected = total_of(701, [&](auto i) { return a(at / 75, i) * b(at % 75, i); });
    wrong += std::abs(each / expected - 1) < 1e-14 ? 0 : 1;
    ++at;
  }
  CHECK(wrong == 0);
}

TEST_CASE("a covariance takes its long sum in parts") {
  constexpr std::int64_t rows = 3001, cols = 70;
  const points x(1, rows, cols);
  const auto gaps = x.on_device + 0.25F;
  check_tiled(matmul(transpose(gaps), gaps), [&](std::int64_t at) {
    return total_of(
        rows, [&](std::int64_t i) { return (x(i, at / cols) + 0.25) * (x(i, at % cols) + 0.25); });
  });
}

TEST_CASE("a short sum has the same bits in a large product as in one of its rows") {
  const points a(1, 301, 11), b(2, 11, 203);
  const matrix<float> all = matmul(a.on_device, b.on_device);
  for (const std::int64_t row : {0, 300})
    CHECK(to_vector(all[row]) == to_vector(matmul(a.on_device[row], b.on_device)));
}

TEST_CASE("a formula on the rows of a wide product is right, however often it is needed") {
  const points a(1, 23, 70), b(2, 70, 531);
  check_tiled(sum<1>(expand_dims<2>(exp(a.on_device - 1)) * b.on_device), [&](std::int64_t at) {
    return total_of(70, [&](auto i) { return std::exp(a(at / 531, i) - 1) * b(i, at % 531); });
  });
}

TEST_CASE("tiles of many shapes", "[.large]") {
  for (const std::int64_t features : {1, 2, 16, 17, 130, 1000}) {
    check_regression(67, 9001, features, features % 5 + 1);
    check_neighbours(features < 100 ? 1031 : 131, 2003, features, 5);
  }
  check_regression(3, 100'003, 40, 1);
  check_regression(40'009, 19, 5, 1);
  check_regression(257, 1009, 3, 50);
  check_neighbours(3, 200'003, 2, 10);
  check_neighbours(2003, 2203, 2, 70);
  check_product(5003, 300, 3);
  check_product(9, 100'003, 10);
  check_product(33, 20'000, 40);
  check_product(516, 260, 772);
  check_product(20'011, 1031, 37);
  check_convolution(40, 2, 57, 33, 7, 2);
  check_convolution(1, 1, 70, 19, 5, 1);
  check_convolution(9, 33, 15, 54, 3, 1);
  check_convolution(1, 54, 11, 50, 11, 3);
  check_convolution(3, 8, 40, 4, 3, 1);
  check_convolution(2, 4, 12, 200, 7, 1);
}

TEST_CASE("a user's own pair formula gives several results from one pass, and stores no pairs") {
  constexpr std::int64_t m = 1201;
  constexpr std::int64_t n = 301;
  const points a(1, m, 21);
  const points b(2, n, 21);
  const auto gaps = sum<2>(abs(expand_dims<1>(a.on_device) - b.on_device));
  vector<float> spread;
  vector<std::int64_t> nearest;
  const auto both = [&] {
    spread = logsumexp<1>(-gaps);
    nearest = argmin<1>(gaps);
  };
  const std::string plan = explain(both);
  CHECK(plan.find("(tile)") != std::string::npos);
  CHECK(plan.find("(tile)") == plan.rfind("(tile)"));
  CHECK(cost_of([&] { fuse(both); }).extra_bytes < m * n);
  for (std::int64_t i = 0; i < m; ++i) {
    std::vector<double> row;
    for (std::int64_t j = 0; j < n; ++j)
      row.push_back(total_of(21, [&](auto d) { return std::abs(a(i, d) - b(j, d)); }));
    REQUIRE(spread[i].value() == Approx(std::log(total_of(n, [&](auto j) {
                                   return std::exp(-row[static_cast<std::size_t>(j)]);
                                 }))).margin(1e-5));
    REQUIRE(row[static_cast<std::size_t>(nearest[i].value())] ==
            Approx(std::ranges::min(row)).epsilon(1e-6));
  }
}

TEST_CASE("a pair formula has the same bits in each kernel that computes it") {
  const points a(1, 301, 150);
  const points b(2, 503, 150);
  const auto d = sqdist(a.on_device, b.on_device);
  CHECK(count(d == min<0>(d)).value() >= 503);
}

TEST_CASE("the norms of a tile neither overflow nor underflow") {
  for (const std::int64_t features : {3, 20}) {
    const points x(1, 500, features);
    const vector<float> scales = where(iota(500) == 3, 0x1p100, where(iota(500) < 9, 0x1p-100, 1));
    const matrix<float> a = x.on_device * scales.as_column();
    const std::vector<float> scale = to_vector(scales);
    const std::vector<float> found = to_vector(distance<2>(expand_dims<1>(a), a));
    std::int64_t wrong = 0;
    for (std::size_t at = 0; at < found.size(); ++at) {
      const auto i = static_cast<std::int64_t>(at / 500), j = static_cast<std::int64_t>(at % 500);
      const double expected = std::sqrt(total_of(features, [&](auto d) {
        return std::pow(x(i, d) * scale[at / 500] - x(j, d) * scale[at % 500], 2);
      }));
      wrong += std::abs(found[at] - expected) <= 1e-6 * expected ? 0 : 1;
    }
    CHECK(wrong == 0);
  }
}

TEST_CASE("the norms of many rows neither overflow nor underflow") {
  constexpr std::int64_t rows = 600, width = 141;
  const points x(1, rows, width);
  const vector<float> scales =
      where(iota(rows) % 7 == 3, 0x1p100, where(iota(rows) % 7 == 4, 0x1p-100, iota(rows) % 2));
  const std::vector<float> scale = to_vector(scales);
  const std::vector<float> found =
      to_vector(norm<1>(matrix<float>(x.on_device * scales.as_column())));
  std::int64_t wrong = 0;
  for (std::size_t i = 0; i < found.size(); ++i) {
    const double squares =
        total_of(width, [&](auto d) { return std::pow(x(static_cast<std::int64_t>(i), d), 2); });
    const double expected = scale[i] * std::sqrt(squares);
    wrong += std::abs(found[i] - expected) <= 1e-6 * expected ? 0 : 1;
  }
  CHECK(wrong == 0);
}

TEST_CASE("large stored operands go to CLBlast on a GPU, unless its matrix units take them") {
  // The faster the device, the larger a product must be to repay the padding.
  const std::int64_t n = current_device_info().kind == "cpu" ? 1024 : 2048;
  const points a(1, n - 1, n);
  const points b(2, n - 2, n);
  matrix<float> product = full<float>(std::nanf(""), n - 1, n - 2);
  const auto formula = matmul(a.on_device, transpose(b.on_device));
  const char* schedule = std::getenv("SINEW_SCHEDULE");
  const bool gpu = schedule != nullptr ? std::string_view(schedule) == "gpu"
                                       : current_device_info().kind != "cpu";
  const char* tile = has_exact_matrix_units() ? "(matrix_tile)" : "(tile)";
  CHECK_THAT(explain(formula),
             ContainsSubstring(gpu && !has_exact_matrix_units() ? "CLBlast" : tile));
  CHECK_THAT(explain(matmul(a.on_device + 1, transpose(b.on_device))), ContainsSubstring(tile));
  product = formula;
  // Each element of the product counts in one row's sum.
  const std::vector<float> found = to_vector(product);
  std::vector<double> weighted(static_cast<std::size_t>(n));
  for (std::int64_t k = 0; k < n; ++k)
    weighted[static_cast<std::size_t>(k)] =
        total_of(n - 2, [&](auto j) { return b(j, k) * static_cast<double>(j); });
  for (std::int64_t i = 0; i < n - 1; ++i) {
    REQUIRE(total_of(n - 2, [&](auto j) {
              return found[static_cast<std::size_t>(i * (n - 2) + j)] * static_cast<double>(j);
            }) == Approx(total_of(n, [&](auto k) {
                    return a(i, k) * weighted[static_cast<std::size_t>(k)];
                  })).epsilon(1e-6));
  }
}

TEST_CASE("a convolution that padded windows read is stored, and not computed in each window") {
  const std::int64_t side = GENERATE(20, 300);
  const matrix<float> image(side, side);
  const ndarray<float, 3> filters(8, 3, 3);
  const auto framed = [](const auto& e) { return pad<-2, -1>(e, 1, 1); };
  const auto planes =
      dot<-2, -1>(windows<0, 1>(framed(image), 3), expand_dims<1>(expand_dims<1>(filters)));
  const std::string plan = explain(mean_pool<1, 2>(framed(maximum(planes, 0)), 3, 1));
  CHECK_THAT(plan, ContainsSubstring("kernel 2") && !ContainsSubstring("kernel 3"));
}
