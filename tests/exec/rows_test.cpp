// Rows that a formula needs in several passes, against plain loops in double.
#include <algorithm>
#include <cmath>
#include <sinew/sinew.hpp>

#include "support/catch.hpp"

using namespace sinew;

namespace {

/// The exponentials of random scores, and their totals, on the host.
struct weighed_rows {
  matrix<float> scores;
  std::vector<double> weights, totals;
  double everything = 0;

  weighed_rows(std::int64_t rows, std::int64_t cols)
      : scores(reshape(vector<float>(8 * uniform<float>(1, rows * cols)), rows, cols)) {
    for (const float score : to_vector(scores)) {
      if (std::ssize(weights) % cols == 0) totals.push_back(0);
      totals.back() += weights.emplace_back(std::exp(double{score}));
      everything += weights.back();
    }
  }

  /// The largest relative error of `found`, given `expected(weight, its row's total)`.
  template <class Expected>
  [[nodiscard]] double worst_of(const matrix<float>& found, const Expected& expected) const {
    const std::vector<float> values = to_vector(found);
    double worst = 0;
    for (std::size_t i = 0; i < weights.size() && !std::isnan(worst); ++i) {
      const double wanted = expected(weights[i], totals[i * totals.size() / weights.size()]);
      worst = std::max(std::abs(values.at(i) / wanted - 1), worst);
    }
    return worst;
  }
};

}  // namespace

TEST_CASE("a softmax is right in place, at widths that a CPU keeps and past them", "[oclgrind]") {
  const std::int64_t cols = GENERATE(12, 17, 1003, 16'385);
  weighed_rows given((cols > 16 ? 20'000 : 70'000) / cols + 2, cols);
  matrix<float>& m = given.scores;
  const auto weights = exp(m - max<1>(m).as_column());
  m = weights / sum<1>(weights).as_column();
  CAPTURE(cols);
  CHECK(given.worst_of(m, [](double weight, double total) { return weight / total; }) < 2e-6);
}

TEST_CASE("one formula may be summed along its row and over all rows") {
  const weighed_rows given(70, 90);
  const auto weights = exp(given.scores);
  const matrix<float> found = weights / sum<1>(weights).as_column() + weights / sum(weights);
  CHECK(given.worst_of(found, [&](double weight, double total) {
    return weight / total + weight / given.everything;
  }) < 2e-6);
}

TEST_CASE("short runs at loaded offsets are summed and searched") {
  constexpr int count = 7001, size = 50'000;
  const auto start_of = [](const auto& i) { return i * 7919 % (size + 9) - 4; };
  const auto value_of = [](const auto& at) { return at * 31 % 101 + 1; };
  const vector<int> starts = start_of(iota<int>(count)), values = value_of(iota<int>(size));
  for (const int length : {11, 16}) {
    std::vector<std::int64_t> sums(count), peaks(count);
    for (std::size_t i = 0; i < count; ++i) {
      for (int k = 0, greatest = 0; k < length; ++k) {
        const int at = start_of(static_cast<int>(i)) + k;
        const int value = at >= 0 && at < size ? value_of(at) : 0;
        sums[i] += value;
        if (value > greatest) greatest = value, peaks[i] = k;
      }
    }
    const auto runs = values[starts.as_column() + iota<int>(length)];
    CHECK(to_vector(cast<std::int64_t>(sum<1>(runs))) == sums);
    CHECK(to_vector(argmax<1>(runs)) == peaks);
  }
}

TEST_CASE("a CPU computes each exponential of a softmax once") {
  const matrix<float> m(300, 50);
  const auto weights = exp(m - max<1>(m).as_column());
  const std::string plan = explain(weights / sum<1>(weights).as_column());
  if (plan.find("float16") == std::string::npos || current_device_info().kind != "cpu")
    SKIP("only a CPU's own schedules keep rows");
  CHECK(plan.find("= inline_float16_exp(v") != std::string::npos);
  CHECK(plan.find("= inline_float16_exp(v") == plan.rfind("= inline_float16_exp(v"));
}

TEST_CASE("many wide rows reduce to their columns") {
  constexpr std::int64_t rows = 1203;
  for (const std::int64_t cols : {1031, 6203}) {
    const matrix<int> m = reshape(iota(rows * cols) * 7919 % 1009, rows, cols);
    vector<std::int64_t> sums, firsts;
    vector<float> means;
    fuse([&] { sums = sum<0>(m), firsts = argmax<0>(m), means = mean<0>(cast<float>(m)); });
    const std::vector<std::int64_t> found_sums = to_vector(sums), found_firsts = to_vector(firsts);
    const std::vector<float> found_means = to_vector(means);
    for (std::size_t j = 0; j < found_sums.size(); ++j) {
      const auto element = [&](std::int64_t i) {
        return (i * cols + static_cast<std::int64_t>(j)) * 7919 % 1009;
      };
      std::int64_t total = 0, first = 0;
      for (std::int64_t i = 0; i < rows; ++i) {
        total += element(i);
        if (element(i) > element(first)) first = i;
      }
      REQUIRE(found_sums[j] == total);
      REQUIRE(found_firsts[j] == first);
      REQUIRE(found_means[j] == Approx(static_cast<double>(total) / rows).epsilon(1e-6));
    }
  }
}
