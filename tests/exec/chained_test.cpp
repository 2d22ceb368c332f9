// Two products in one kernel, against plain loops in double. No extent is a multiple of a block.
#include <regex>

#include "exec/cost.hpp"
#include "exec/points.hpp"
#include "support/catch.hpp"
#include "support/device.hpp"
#include "support/process.hpp"

using namespace sinew;
using namespace sinew::test;

namespace {

template <class Work>
void check_chained(const Work& work) {
  CHECK_THAT(explain(work),
             (ContainsSubstring("(chained_tile)") || ContainsSubstring("(matrix_tile)")) &&
                 !ContainsSubstring("in chunks"));
}

/// For each row, the sums over the rows `j` of `values`, each times `weight(row, j)`.
template <class Weight>
std::vector<double> weighted_sums(std::int64_t rows, const points& values, const Weight& weight) {
  std::vector<double> sums(static_cast<std::size_t>(rows * values.width));
  for (std::int64_t i = 0; i < rows; ++i) {
    for (std::int64_t j = 0; j < values.on_device.rows(); ++j) {
      const double each = weight(i, j);
      for (std::int64_t c = 0; c < values.width; ++c)
        sums[static_cast<std::size_t>(i * values.width + c)] += each * values(j, c);
    }
  }
  return sums;
}

auto elements_of(const std::vector<double>& all) {
  return [&all](std::int64_t at) { return all[static_cast<std::size_t>(at)]; };
}

void check_wide_regression(std::int64_t rows, std::int64_t keys, std::int64_t features,
                           std::int64_t columns) {
  CAPTURE(rows, keys, features, columns);
  const points x(1, rows, features), y(2, keys, features), values(3, keys, columns);
  const auto e = matmul(exp(-sqdist(x.on_device, y.on_device)), values.on_device);
  check_chained(e);
  const auto expected = weighted_sums(rows, values, [&](std::int64_t i, std::int64_t j) {
    return std::exp(-squared_gap(x, i, y, j));
  });
  CHECK(worst_error(e, elements_of(expected)) < 1e-5);
}

}  // namespace

TEST_CASE("kernel regression with wide values computes its scores in blocks", "[oclgrind]") {
  check_wide_regression(70, 1001, 2, 27);
}

TEST_CASE("a chained product splits its keys where rows are few") {
  check_wide_regression(70, 40'003, 21, 50);
}

TEST_CASE("causal attention stores no score") {
  constexpr std::int64_t n = 603, width = 35;
  const points q(1, n, width), k(2, n, width, -0.5F), v(3, n, width);
  const auto at = iota<int>(n);
  const auto scores = matmul(q.on_device, transpose(k.on_device));
  const auto e = softmax_mean(where(at.as_column() >= at, scores, -INFINITY), v.on_device);
  check_chained(e);
  matrix<float> found;
  CHECK(cost_of([&] { found = e; }).extra_bytes < n * n * 4);
  std::vector<double> totals(n);
  const auto sums = weighted_sums(n, v, [&](std::int64_t i, std::int64_t j) {
    const double score = total_of(width, [&](std::int64_t d) { return q(i, d) * k(j, d); });
    totals[static_cast<std::size_t>(i)] += j <= i ? std::exp(score) : 0;
    return j <= i ? std::exp(score) : 0;
  });
  CHECK(worst_error(found, [&](std::int64_t i) {
          return elements_of(sums)(i) / elements_of(totals)(i / width);
        }) < 1e-5);
}

TEST_CASE("attention with few rows stores its weights, and skips a masked value") {
  constexpr std::int64_t rows = 3, keys = 9001, width = 20;
  const points q(1, rows, width), k(2, keys, width, -0.5F), v(3, keys, width);
  matrix<float> values = v.on_device;
  const auto scores = matmul(q.on_device, transpose(k.on_device));
  const auto attention = [&] {
    return softmax_mean(where(iota<int>(keys) > 0, scores, -INFINITY), values);
  };
  std::vector<double> totals(rows);
  const auto sums = weighted_sums(rows, v, [&](std::int64_t i, std::int64_t j) {
    const double score = total_of(width, [&](std::int64_t d) { return q(i, d) * k(j, d); });
    totals[static_cast<std::size_t>(i)] += j > 0 ? std::exp(score) : 0;
    return j > 0 ? std::exp(score) : 0;
  });
  const auto mean_at = [&](std::int64_t i) {
    return elements_of(sums)(i) / elements_of(totals)(i / width);
  };
  CHECK_THAT(explain(attention()), !ContainsSubstring("chained_tile"));
  CHECK(worst_error(attention(), mean_at) < 1e-5);
  values[0] = INFINITY;
  CHECK(worst_error(attention(), mean_at) < 1e-5);
}

TEST_CASE("the blocks of a chained product fit a small stack, however many operands they have") {
  if (passes_in_child({"SINEW_SCHEDULE=cpu"})) return;
  constexpr std::int64_t n = 4000, features = 512;
  const auto plan_with = [](int operands, std::int64_t length) {
    expr<float, 3> terms = ndarray<float, 3>(1, n, length) - ndarray<float, 3>(n, 1, length);
    for (int i = 1; i < operands; ++i)
      terms = terms * (ndarray<float, 3>(1, n, length) - ndarray<float, 3>(n, 1, length));
    return explain(matmul(tanh(sum<2>(terms)), matrix<float>(n, 64)));
  };
  const std::string plan = plan_with(8, features);
  REQUIRE_THAT(plan, ContainsSubstring("(chained_tile)"));
  const std::regex array(R"(float held\d+\[(\d+)\])");
  std::int64_t floats = 0;
  for (std::sregex_iterator at(plan.begin(), plan.end(), array), end; at != end; ++at)
    floats += std::stoi((*at)[1]);
  CHECK((floats > 0 && floats * 4 <= 1 << 20));
  CHECK_THAT(plan_with(1, 2 * features), !ContainsSubstring("(chained_tile)"));
}

TEST_CASE("a chained product updates in place, and its last key counts once") {
  constexpr std::int64_t rows = 333, keys = 701, columns = 41;
  const points x(1, rows, 3), y(2, keys, 3), values(3, keys, columns), start(4, rows, columns);
  matrix<float> table = values.on_device, found = start.on_device;
  table[keys - 1][columns - 1] = INFINITY;
  const auto update = [&] {
    found += 2 * matmul(1 / (1 + sqdist(x.on_device, y.on_device)), table);
  };
  check_chained(update);
  update();
  CHECK(count(take<1>(found, columns - 1) == INFINITY).value() == rows);
  const auto sums = weighted_sums(rows, values, [&](std::int64_t i, std::int64_t j) {
    return 1 / (1 + squared_gap(x, i, y, j));
  });
  CHECK(worst_error(slice<1>(found, 0, columns - 1), [&](std::int64_t at) {
          const std::int64_t i = at / (columns - 1), c = at % (columns - 1);
          return start(i, c) + 2 * elements_of(sums)(i * columns + c);
        }) < 1e-5);
}

TEST_CASE("chained products of many shapes", "[.large]") {
  check_wide_regression(9, 300'001, 2, 30);
  check_wide_regression(3001, 3001, 40, 11);
  check_wide_regression(100'001, 50, 2, 144);
  check_wide_regression(1001, 10'001, 300, 130);

  constexpr std::int64_t batch = 3, rows = 301, keys = 501, columns = 33;
  const points x(1, batch * rows, 2), y(2, keys, 2), a(3, keys, columns), b(4, keys, columns);
  const auto weights = exp(-sqdist(x.on_device, y.on_device));
  const auto weight = [&](std::int64_t i, std::int64_t j) {
    return std::exp(-squared_gap(x, i, y, j));
  };
  const auto of_a = weighted_sums(batch * rows, a, weight);
  const auto of_b = weighted_sums(batch * rows, b, weight);
  const auto ratio = transpose(matmul(weights, a.on_device) / matmul(weights, b.on_device));
  CHECK(worst_error(ratio, [&](std::int64_t at) {
          const std::int64_t from = at % (batch * rows) * columns + at / (batch * rows);
          return elements_of(of_a)(from) / elements_of(of_b)(from);
        }) < 1e-5);
  const points mixing(5, batch * rows, 90), mixed(6, 90, columns);
  const auto both = matmul(weights, a.on_device) + matmul(mixing.on_device, mixed.on_device);
  check_chained(both);
  CHECK(worst_error(both, [&](std::int64_t at) {
          return elements_of(of_a)(at) + total_of(90, [&](std::int64_t t) {
                   return mixing(at / columns, t) * mixed(t, at % columns);
                 });
        }) < 1e-5);
  const auto batched = matmul(reshape(weights, batch, rows, keys), a.on_device);
  CHECK(worst_error(batched, elements_of(of_a)) < 1e-5);
}

TEST_CASE("a chained product of doubles takes its columns in several blocks", "[.large]") {
  needs_double();
  const points x(1, 501, 20), y(2, 1001, 20), values(3, 1001, 131);
  const auto e = matmul(1 / sqdist(cast<double>(x.on_device), y.on_device), values.on_device);
  const auto expected = weighted_sums(
      501, values, [&](std::int64_t i, std::int64_t j) { return 1 / squared_gap(x, i, y, j); });
  CHECK(worst_error(cast<float>(e), elements_of(expected)) < 1e-7);
}
