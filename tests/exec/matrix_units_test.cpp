// Products on matrix units, or on their portable twin where a device has none.
#include "support/device.hpp"
#include "support/expect.hpp"
#include "support/host_array.hpp"
#include "support/process.hpp"

using namespace sinew;
using namespace sinew::test;

namespace {

template <class Body>
auto under(precision products, const Body& body) {
  return with_math({.products = products}, body);
}

bool takes_units(const std::string& plan) {
  return plan.find("(matrix_tile)") != std::string::npos;
}

/// Unless the device has matrix units for every type, the test runs in a process that emulates
/// them.
bool passes_emulated() {
  return !has_exact_matrix_units() &&
         passes_in_child({"SINEW_EMULATE_MATRIX_UNITS=1", "SINEW_SCHEDULE=gpu"});
}

template <class A, class B>
host_array product_of(const A& a, const B& b) {
  const host_array x(a), y(b);
  const auto m = static_cast<std::size_t>(a.rows()), k = static_cast<std::size_t>(b.rows()),
             n = static_cast<std::size_t>(b.cols());
  host_array all({a.rows(), b.cols()});
  for (std::size_t i = 0; i < m * n; ++i) {
    for (std::size_t t = 0; t < k; ++t)
      all.elements[i] += x.elements[i / n * k + t] * y.elements[t * n + i % n];
  }
  return all;
}

/// The 2-norm of the error, as a share of the reference's.
double error_of(const host_array& found, const host_array& expected) {
  REQUIRE(found.shape == expected.shape);
  double error = 0, size = 0;
  for (std::size_t i = 0; i < found.elements.size(); ++i) {
    error += std::pow(found.elements[i] - expected.elements[i], 2);
    size += std::pow(expected.elements[i], 2);
  }
  return std::sqrt(error / size);
}

/// Small whole numbers are exact in every format.
template <class T>
void check_exact(int m, int k, int n, bool transposes, precision products = precision::exact) {
  CAPTURE(m, k, n, transposes, sizeof(T), products);
  const auto check = [&](const auto& a, const auto& b) {
    const auto product = under(products, [&] { return matmul(a, b); });
    CHECK(takes_units(explain(product)));
    CHECK(error_of(host_array(product), product_of(a, b)) == 0);
  };
  if (transposes)
    return check(transpose(small_numbers<T>(1, k, m)), transpose(small_numbers<T>(2, n, k)));
  check(small_numbers<T>(1, m, k), small_numbers<T>(2, k, n));
}

template <class T>
void check_attention(int queries, int keys, int width, precision products, double tolerance) {
  CAPTURE(queries, keys, width, sizeof(T));
  const matrix<T> q = normal(1, queries, width) / 4, k = normal(2, keys, width),
                  v = normal(3, keys, width);
  const auto attended = under(products, [&] {
    return softmax_mean(
        where(iota(keys) <= iota(queries).as_column() * 9, matmul(q, transpose(k)), -inf), v);
  });
  const std::string plan = explain(attended);
  CHECK(takes_units(plan));
  CHECK_THAT(plan, !ContainsSubstring("stored"));
  const host_array scores = product_of(q, transpose(k)), values(v);
  host_array expected({queries, width});
  for (std::int64_t i = 0; i < queries; ++i) {
    double total = 0;
    for (std::int64_t j = 0; j <= std::min<std::int64_t>(i * 9, keys - 1); ++j)
      total += std::exp(scores({i, j}));
    for (std::int64_t j = 0; j <= std::min<std::int64_t>(i * 9, keys - 1); ++j) {
      const double weight = std::exp(scores({i, j})) / total;
      for (std::int64_t c = 0; c < width; ++c)
        expected.elements[static_cast<std::size_t>(i * width + c)] +=
            weight * values.elements[static_cast<std::size_t>(j * width + c)];
    }
  }
  CHECK(error_of(host_array(attended), expected) < tolerance);
}

}  // namespace

TEST_CASE("a device without matrix units computes every precision exactly") {
  const matrix<float> a = uniform(1, 96, 96);
  const auto product = under(precision::tf32, [&] { return matmul(a, a); });
  if (takes_units(explain(product))) SKIP("this device has matrix units");
  CHECK(to_vector(product) == to_vector(matmul(a, a)));
}

TEST_CASE("matrix units take half floats and doubles") {
  needs_double();
  if (passes_emulated()) return;
  check_exact<bfloat16>(40, 600, 24, false);
  check_exact<double>(33, 901, 19, true);
  const matrix<float> x(200, 200);
  const matrix<float16> a(1024, 64), b(64, 512), c(64, 384);
  CHECK_NOTHROW(explain(max<1>(matmul(a, b)) + max<1>(matmul(a, c))));
  CHECK_THAT(explain(matmul(cast<float16>(x), cast<bfloat16>(x))),
             !ContainsSubstring("= mma_f16(") && !ContainsSubstring("= mma_bf16("));
  CHECK(takes_units(explain(under(precision::tf32, [&] { return dot<2>(expand_dims<1>(x), x); }))));
}

TEST_CASE("stored factors are copied to the matrix units as they lie") {
  needs_double();
  if (passes_emulated()) return;
  const auto a = small_numbers<float16>(1, 24, 1000), b = small_numbers<float16>(2, 40, 1000);
  CHECK(host_array(matmul(a, transpose(b))) == product_of(a, transpose(b)));
  check_exact<double>(34, 902, 18, true);
}

TEST_CASE("plain floats are summed in double, unless two uses must agree") {
  needs_double();
  if (passes_emulated()) return;
  const matrix<float> a = normal(1, 32, 1024), b = normal(2, 1024, 20);
  CHECK(takes_units(explain(matmul(a, b))));
  CHECK(error_of(host_array(matmul(a, b)), product_of(a, b)) < 1e-7);
  const matrix<float> x(65536, 32);
  const auto pairs = matmul(x, transpose(x));
  CHECK(takes_units(explain(max<1>(pairs))));
  CHECK(!takes_units(explain(count<0>(pairs == max<1>(pairs, keepdims)))));
}

TEST_CASE("tf32x3 has the accuracy of float, and keeps infinities") {
  if (passes_emulated()) return;
  matrix<float> a = normal(1, 32, 1024), b = normal(2, 1024, 20);
  const auto product = [&](precision products) {
    return host_array(under(products, [&] { return matmul(a, b); }));
  };
  CHECK(error_of(product(precision::tf32x3), product_of(a, b)) < 4e-7);
  CHECK(error_of(product(precision::tf32), product_of(a, b)) == Approx(3e-4).margin(1e-4));
  a[0][0] = inf;
  slice(b[0], 0, 4) = vector<float>{1.001F, -2, -inf, 0};
  const host_array special = product(precision::tf32x3);
  CHECK((special({0, 0}) == inf && special({0, 1}) == -inf && special({0, 2}) == -inf));
  CHECK(std::isnan(special({0, 3})));
}

TEST_CASE("two products on matrix units share one kernel") {
  if (passes_emulated()) return;
  const auto q = small_numbers<bfloat16>(1, 64, 24), k = small_numbers<bfloat16>(2, 24, 1100);
  const auto v = small_numbers<bfloat16>(3, 1100, 20);
  const auto both = matmul(cast<bfloat16>(maximum(matmul(q, k), 0)), v);
  CHECK_THAT(explain(both), Catch::Matchers::StartsWith("kernel 1 (matrix_tile)") &&
                                !ContainsSubstring("kernel 2 (matrix_tile)"));
  host_array hidden = product_of(q, k);
  for (double& each : hidden.elements) each = std::max(each, 0.0);
  CHECK(host_array(both) == product_of(matrix<float>(64, 1100, hidden.elements), v));
}

TEST_CASE("matrix units take every layout and extent", "[.large]") {
  if (passes_emulated()) return;
  for (const bool transposes : {false, true}) {
    for (const auto& [m, k, n] : {std::array{512, 192, 256},
                                  {301, 77, 135},
                                  {17, 4000, 40},
                                  {296, 1000, 200},
                                  {3000, 24, 20}}) {
      check_exact<float16>(m, k, n, transposes);
      check_exact<float>(m, k, n, transposes, transposes ? precision::tf32 : precision::tf32x3);
      check_exact<float>(m, k, n, transposes);
      check_exact<double>(m, k, n, transposes);
    }
  }
}

TEST_CASE("attention on matrix units stores no score", "[.large]") {
  if (passes_emulated()) return;
  // A CPU's driver takes many minutes to build the twin of a wide tile.
  const int scale = current_device_info().kind == "gpu" ? 5 : 1;
  check_attention<bfloat16>(64 * scale, 1100, 24 * scale, precision::exact, 3e-3);
  check_attention<float16>(60 * scale, 1200, 19 * scale, precision::exact, 5e-4);
  check_attention<float>(50 * scale, 1401, 20 * scale, precision::tf32x3, 2e-6);
  check_attention<float>(50 * scale, 1401, 20 * scale, precision::exact, 1e-6);
  check_attention<double>(50 * scale, 1401, 20 * scale, precision::exact, 1e-14);
}

TEST_CASE("matrix units fuse with what feeds and follows them", "[.large]") {
  if (passes_emulated()) return;
  const auto check = [](const auto& formula) {
    const auto fast = under(precision::tf32, formula);
    CHECK(takes_units(explain(fast)));
    CHECK(error_of(host_array(fast), host_array(formula())) == 0);
  };
  const auto x = small_numbers(1, 900, 40), w = small_numbers(2, 40, 150),
             v = small_numbers(3, 40, 150);
  const auto images = small_numbers(4, 3, 8, 20, 21), filters = small_numbers(5, 24, 8, 3, 3);
  const auto batch = small_numbers(6, 5, 70, 40);
  check([&] { return maximum(matmul(abs(x) - 1, w) + w[0], 0); });
  check([&] { return matmul(x, w) * matmul(x, v); });
  check([&] { return argmin<1>(matmul(x, w)); });
  check([&] { return matmul(maximum(matmul(x, w), 0), transpose(v)); });
  check([&] { return matmul(minimum(sqdist(slice<1>(x, 0, 3), slice<1>(x, 3, 6)), 9), x); });
  check([&] { return conv(images, filters, {.padding = 1}); });
  check([&] { return einsum<"bik,bjk->bij">(batch, batch); });
}
