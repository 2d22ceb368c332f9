// Products in each precision. In place of a digest, a row reports its error as a share of the norm:
// against double on the host, or for an algorithm, against its own result in plain float.
#include <cmath>
#include <sinew/algorithms/kmeans.hpp>

#include "faces.hpp"

using namespace sinew;

namespace bench {
namespace {

/// The rows of a product that are checked.
constexpr std::size_t sampled_rows = 8;

constexpr std::array modes{std::pair{"float", precision::exact},
                           std::pair{"tf32x3", precision::tf32x3},
                           std::pair{"tf32", precision::tf32}};

using numbers = std::vector<double>;

template <class E>
numbers on_host(const E& e) {
  const auto values = to_vector(e);
  return {values.begin(), values.end()};
}

template <class T>
matrix<T> centred(std::int64_t rows, std::int64_t cols, std::uint32_t salt) {
  return 2 * device_matrix(rows, cols, salt) - 1;
}

/// The first rows of `a` times `b`, which has `cols` columns.
numbers host_product(const numbers& a, const numbers& b, std::size_t cols) {
  const std::size_t inner = b.size() / cols;
  numbers product(sampled_rows * cols);
  for (std::size_t i = 0; i < sampled_rows * inner; ++i) {
    for (std::size_t j = 0; j < cols; ++j)
      product[i / inner * cols + j] += a[i] * b[i % inner * cols + j];
  }
  return product;
}

/// Times `compute`, whose result should start with `expected`.
template <class Compute>
void time_row(const std::string& name, precision products, const numbers& expected,
              const Compute& compute) {
  decltype(compute()) result;
  const double taken = with_math({.products = products},
                                 [&] { return device_seconds([&] { result = compute(); }); });
  const numbers found = on_host(result);
  double error = 0, size = 0;
  for (std::size_t i = 0; i < expected.size(); ++i) {
    error += std::pow(found[i] - expected[i], 2);
    size += std::pow(expected[i], 2);
  }
  on_device()(name, taken, std::sqrt(error / size));
}

template <class T>
void time_products(const char* mode, precision products, std::int64_t size) {
  using total = typename decltype(matmul(matrix<T>(), matrix<T>()))::value_type;
  const double share = static_cast<double>(size) / (1 << 28);
  const std::int64_t n = 16 * std::llround(256 * std::cbrt(share));
  const matrix<T> a = centred<T>(n, n, 1), b = centred<T>(n, n, 2), b_rows = transpose(b);
  const numbers product = host_product(on_host(a), on_host(b), static_cast<std::size_t>(n));
  time_row(fmt::format("A B, {}", mode), products, product,
           [&]() -> matrix<total> { return matmul(a, b); });
  time_row(fmt::format("A B^T, {}", mode), products, product,
           [&]() -> matrix<total> { return matmul(a, transpose(b_rows)); });

  constexpr std::int64_t width = 64;
  const std::int64_t keys = std::llround(16384 * std::sqrt(share));
  const auto length = static_cast<std::size_t>(keys);
  const matrix<T> q = centred<T>(keys, width, 1), k = centred<T>(keys, width, 2),
                  v = centred<T>(keys, width, 3);
  numbers weights = host_product(on_host(q), on_host(transpose(k)), length), totals(sampled_rows);
  for (std::size_t i = 0; i < weights.size(); ++i)
    totals[i / length] += weights[i] = std::exp(weights[i]);
  for (std::size_t i = 0; i < weights.size(); ++i) weights[i] /= totals[i / length];
  time_row(fmt::format("attention, {}", mode), products, host_product(weights, on_host(v), width),
           [&]() -> matrix<total> { return softmax_mean(matmul(q, transpose(k)), v); });
}

template <class Compute>
void time_algorithm(const char* name, const Compute& compute) {
  const numbers exact = on_host(compute());
  for (const auto& [mode, products] : modes)
    time_row(fmt::format("{}, {}", name, mode), products, exact, compute);
}

}  // namespace

void sinew_precision(std::int64_t size) {
  for (const auto& [mode, products] : modes) time_products<float>(mode, products, size);
  time_products<bfloat16>("bfloat16", precision::exact, size);
  if (current_device_info().has_double) time_products<double>("double", precision::exact, size);

  const neocognitron net = ten_people();
  const ndarray<float, 3> images = random_images(net, size >> 16);
  time_algorithm("faces", [&] { return net.recognise(images).scores; });

  const matrix<float> points = device_matrix(size >> 8, 128, 1);
  time_algorithm("k-means", [&] {
    matrix<float> centers = slice(points, 0, 256);
    kmeans_iteration(points, centers);
    return centers;
  });
}

}  // namespace bench
