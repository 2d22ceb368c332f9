// Factorisations, Fourier transforms and sparse products. In place of a digest, a row reports its
// residual as a share of the operand's norm. peers/linalg.py has the same work.
#include <sinew/fft.hpp>
#include <sinew/linalg.hpp>
#include <sinew/sparse.hpp>

#include "sinew_bench.hpp"

using namespace sinew;

namespace bench {
namespace {

using matrices = ndarray<float, 3>;

matrices centred_batch(std::int64_t count, std::int64_t rows, std::int64_t cols) {
  return reshape(2 * device_data(count * rows * cols, 1) - 1, count, rows, cols);
}

auto transposes(const auto& a) { return permute<0, 2, 1>(a); }

matrices positive_batch(std::int64_t count, std::int64_t n) {
  const matrices a = centred_batch(count, n, n);
  return a + transposes(a) + 2 * n * eye(n);
}

class linalg_rows {
 public:
  explicit linalg_rows(const request& asked) : asked_(asked) {}

  void factorisations() const {
    for (const auto& [count, n] : {of(1 << 20, 4), of(1 << 16, 16), of(4096, 64), of(1, 4096)}) {
      const matrices a = positive_batch(count, n), general = centred_batch(count, n, n);
      const matrix<float> b = device_matrix(count, n, 2);
      time(
          name("cholesky", count, n), [&]() -> matrices { return linalg::cholesky(a); },
          [&](const auto& l) { return norm(matmul(l, transposes(l)) - a) / norm(a); });
      time(
          name("solve", count, n), [&]() -> matrix<float> { return linalg::solve(general, b); },
          [&](const auto& x) {
            return max(norm<1>(dot<2>(general, expand_dims<1>(x)) - b) /
                       (norm<1, 2>(general) * norm<1>(x)));
          });
    }
    for (const auto& [count, n] : {of(1 << 14, 3), of(1 << 14, 16), of(1, 1024)}) {
      const matrices a = centred_batch(count, n, n), symmetric = a + transposes(a);
      time(
          name("eigh", count, n), [&] { return linalg::eigh(symmetric); },
          [&](const auto& e) {
            return norm(matmul(e.vectors * expand_dims<1>(e.values), transposes(e.vectors)) -
                        symmetric) /
                   norm(symmetric);
          });
      time(
          name("svd", count, n), [&] { return linalg::svd(a); },
          [&](const auto& f) {
            return norm(matmul(f.u * expand_dims<1>(f.s), f.vh) - a) / norm(a);
          });
    }
    const matrices tall = centred_batch(1, asked_.size >> 12, 64);
    time(
        "qr, tall", [&] { return linalg::qr(tall); },
        [&](const auto& f) { return norm(matmul(f.q, f.r) - tall) / norm(tall); });
  }

  void transforms() const {
    using spectra = matrix<std::complex<float>>;
    for (const std::int64_t n : {256, 1000, 1009, 4096, 1 << 20}) {
      const std::int64_t rows = std::max<std::int64_t>(asked_.size / 8 / n, 1);
      const spectra z =
          make_complex(device_matrix(rows, n, 1) - 0.5, device_matrix(rows, n, 2) - 0.5);
      time(
          fmt::format("fft, rows of {}", n), [&]() -> spectra { return fft(z); },
          [&](const auto& y) { return norm(ifft(y) - z) / norm(z); });
    }
  }

  /// The residual is that of y.(A x) against the same sum over the entries.
  void sparse_products() const {
    const std::int64_t n = asked_.size >> 8;
    const vector<float> values = device_data(16 * n, 1), spread = device_data(16 * n, 3);
    const vector<int> cols = cast<int>(device_data(16 * n, 2) * 0x1p24) % n,
                      even = iota(16 * n) / 16, skewed = square(square(spread)) * (n - 1);
    const auto rows = [&](const char* pattern, const vector<int>& index) {
      const sparse_matrix<float> a(n, n, index, cols, values);
      const auto product = [&]<class Dense>(const char* side, const Dense& x) {
        time(
            fmt::format("sparse, {} rows, {}", pattern, side),
            [&]() -> Dense { return matmul(a, x); },
            [&](const auto& y) {
              return abs(sum(y * x) / sum(transpose(x[index] * x[cols]) * values) - 1);
            });
      };
      product("a vector", vector<float>(device_data(n, 4)));
      product("64 columns", device_matrix(n, 64, 4));
    };
    rows("even", even);
    rows("skewed", skewed);
  }

 private:
  /// A batch shrinks with the size, and a single matrix with its cube root.
  [[nodiscard]] std::pair<std::int64_t, std::int64_t> of(std::int64_t count, std::int64_t n) const {
    const double share = static_cast<double>(asked_.size) / (1 << 28);
    if (count > 1) return {std::llround(static_cast<double>(count) * share), n};
    return {1, 16 * std::llround(static_cast<double>(n) * std::cbrt(share) / 16)};
  }

  static std::string name(const char* work, std::int64_t count, std::int64_t n) {
    return fmt::format("{}, {} of {} x {}", work, count, n, n);
  }

  void time(const std::string& name, const auto& compute, const auto& residual) const {
    if (name.find(asked_.detail) == std::string::npos) return;
    decltype(compute()) result;
    const double taken = device_seconds([&] { result = compute(); });
    on_device()(name, taken, residual(result).value());
  }

  const request& asked_;
};

}  // namespace

void sinew_linalg(const request& asked) {
  const linalg_rows rows(asked);
  rows.factorisations();
  rows.transforms();
  rows.sparse_products();
}

}  // namespace bench
