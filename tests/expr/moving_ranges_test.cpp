// Ranges with a bound on the device.
#include "support/device.hpp"
#include "support/expect.hpp"
#include "support/host_array.hpp"
#include "support/process.hpp"

using namespace sinew;
using namespace sinew::test;

namespace {

/// The elements that `range(begin, end, step)` takes from `all`, with bounds that never wrap.
std::vector<int> part_of(const std::vector<int>& all, int begin, int end, int step) {
  const int size = static_cast<int>(all.size());
  std::vector<int> part;
  for (int at = step > 0 ? std::max(begin, 0) : std::min(begin, size - 1);
       step > 0 ? at < std::min(end, size) : at > std::max(end, -1); at += step)
    part.push_back(all[static_cast<std::size_t>(at)]);
  return part;
}

/// Factors `a` in place into a unit lower and an upper triangle.
void factor(matrix<double>& a) {
  loop(a.rows(), [&](auto t) {  // LU factors, in place
    const auto rest = range(t + 1, {});
    a(rest, t) /= a(t, t);
    a(rest, rest) -= outer(a(rest, t), a(t, rest));
  });
}

void check_factors(int n) {
  CAPTURE(n);
  matrix<double> a = uniform(1, n, n) + n * eye<double>(n);
  std::vector<double> expected = to_vector(a);
  const auto at = [&](int i, int j) -> double& {
    return expected[static_cast<std::size_t>(std::int64_t{i} * n + j)];
  };
  for (int t = 0; t < n; ++t) {
    for (int i = t + 1; i < n; ++i) {
      at(i, t) /= at(t, t);
      for (int j = t + 1; j < n; ++j) at(i, j) -= at(i, t) * at(t, j);
    }
  }
  factor(a);
  CHECK(to_vector(a) == expected);
}

}  // namespace

TEST_CASE("a range on the device is held within its axis, and never wraps", "[oclgrind]") {
  std::vector<int> all(37);
  std::iota(all.begin(), all.end(), 100);
  const vector<int> v = iota<int>(37) + 100;
  for (const int step : {1, -3}) {
    for (const auto& [begin, end] :
         {std::pair{3, 30}, {30, 3}, {-5, 99}, {99, -5}, {7, 7}, {-1, -1}, {37, 36}}) {
      CAPTURE(begin, end, step);
      const scalar<int> from = begin, to = end;
      const std::vector<int> part = part_of(all, begin, end, step);
      CHECK(sum(v(range(from, to, step))).value() == std::reduce(part.begin(), part.end()));
      vector<int> written = v;
      written(range(from, to, step)) *= -1;
      std::vector<int> expected = all;
      for (const int each : part) expected[static_cast<std::size_t>(each - 100)] = -each;
      CHECK(to_vector(written) == expected);
    }
  }
  const scalar<int> ten = 10;
  CHECK(count(v(range(ten, -2))).value() == 25);
  CHECK(max(v(range(-30, ten))).value() == 109);
}

TEST_CASE("every reduction takes only what a range covers") {
  needs_double();
  const matrix<float> m = reshape(vector<float>{9, 9, 9, 9, 9, 3, 1, -9, 9, 2, 6, -9}, 3, 4);
  const scalar<int> one = 1, three = 3;
  const auto part = m(range(one, {}), range(one, three));
  vector<float> found(9);
  fuse([&] {
    found = stack(prod(part), min(part), max(part), mean(part), variance(part), norm(part),
                  logsumexp(part), argmax(part), all(part > 0));
  });
  const double exponentials = std::exp(3.0) + std::exp(1.0) + std::exp(2.0) + std::exp(6.0);
  const std::vector<double> expected{36, 1, 6, 3, 3.5, std::sqrt(50), std::log(exponentials), 3, 1};
  CHECK_THAT(host_array(found).elements, Catch::Matchers::Approx(expected));
  const vector<std::int64_t> large{1, (1LL << 40) + 1, (1LL << 40) + 2, 7};
  CHECK(scalar<double>(mean(large(range(one, three)))).value() == 0x1p40 + 1.5);
  CHECK(std::isnan(mean(m(range(three, {}))).value()));
  CHECK(argmin(m(range(three, {}))).value() == 0);
}

TEST_CASE("triangular algorithms run in a loop") {
  needs_double();
  check_factors(21);
  check_factors(300);

  const int n = 200;
  const matrix<float> lower = tril(small_numbers(1, n, n), -1) + eye<float>(n);
  const vector<float> wanted = small_numbers(2, n), b = matmul(lower, wanted);
  vector<float> by_rows(n), by_columns = b;
  loop(n, [&](auto t) {
    by_rows[t] = b[t] - dot(lower(t, range(0, t)), by_rows(range(0, t)));
    by_columns(range(t + 1, {})) -= lower(range(t + 1, {}), t) * by_columns[t];
  });
  CHECK(to_vector(by_rows) == to_vector(wanted));
  CHECK(to_vector(by_columns) == to_vector(wanted));
}

TEST_CASE("products and gathers take ranges that move") {
  const int n = 700;
  const auto a = small_numbers(1, n, n + 5);
  const vector<float> x = small_numbers(2, n + 50);
  const host_array rows(a), column(x);
  for (const int t : {0, 301, n}) {
    CAPTURE(t);
    const scalar<int> at = t;
    vector<float> y = full<float>(-1, n);
    y(range(at, {})) = matmul(a(range(at, {}), range(5, at + 5)), x(range(0, at)));
    std::vector<float> expected(n, -1);
    for (int i = t; i < n; ++i) {
      double total = 0;
      for (int j = 0; j < t; ++j) total += rows({i, j + 5}) * column({j});
      expected[static_cast<std::size_t>(i)] = static_cast<float>(total);
    }
    CHECK(to_vector(y) == expected);
  }
  const vector<int> starts{0, 2, 2, 5}, places{3, 0, 1, 3, 3, 99};
  vector<int> sums(3), marks(4);
  loop(3, [&](auto row) {
    const auto chosen = places(range(starts[row], starts[row + 1]));
    sums[row] = sum((10 * iota<int>(4))[chosen]);
    marks[chosen] = row + 1;
  });
  CHECK(to_vector(sums) == std::vector{30, 0, 70});
  CHECK(to_vector(marks) == std::vector{1, 3, 0, 3});
}

TEST_CASE("a range that moves combines only with what has its length") {
  const vector<int> v = iota<int>(8), weights{1, 10, 100};
  const scalar<int> two = 2;
  CHECK(dot(v(range(two, two + 3)), weights).value() == 432);
  vector<int> w(8);
  w(range(two, two + 3)) = weights;
  w(range(5, {})) = v(range(two + 3, {}));
  w(range(two, {})) = v(range(0, two));
  CHECK(to_vector(w) == std::vector{0, 0, 1, 10, 100, 5, 6, 7});
}

TEST_CASE("a range that moves has no shape, and cannot be stored") {
  vector<float> v(8);
  const scalar<int> two = 2;
  const auto part = v(range(two, {})) + 1;
  const auto is_refused = ContainsSubstring("bound on the device has no shape");
  CHECK_THROWS_WITH(part.shape(), is_refused);
  CHECK_THROWS_WITH(part.size(), is_refused);
  CHECK_THROWS_WITH(vector<float>(part), is_refused);
  CHECK_THROWS_WITH(to_vector(part), is_refused);
  CHECK_THROWS_WITH(v += part, is_refused);
  CHECK_THROWS_WITH(explain(part), is_refused);
  CHECK_THROWS_WITH(sum(sort(part)).value(), is_refused);
  CHECK_THROWS_WITH(sum(cumsum(part)).value(), is_refused);
  CHECK_THROWS_WITH(part[0].value(), is_refused);
  CHECK_THROWS_WITH(sum(materialize(part)).value(), is_refused);
  CHECK_THROWS_WITH(range(two, {}, 0), ContainsSubstring("step cannot be 0"));
}

TEST_CASE("a range that moves costs what it covers") {
  // A pass over all of either would take hours.
  const std::int64_t n = std::int64_t{1} << 40;
  const scalar<std::int64_t> middle = n / 2;
  CHECK(sum(iota(n)(range(middle, middle + 3)) - n / 2).value() == 3);
}
