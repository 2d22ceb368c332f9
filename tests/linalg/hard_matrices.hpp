// Batches of matrices that are hard to factor, and LAPACK's scaled residuals.
#pragma once

#include <Eigen/Dense>
#include <random>

#include "sinew/linalg.hpp"
#include "support/device.hpp"

namespace sinew::test {

/// The reference works in this type, whatever the device does.
using exact = Eigen::MatrixXcd;
using exacts = std::vector<exact>;

template <class T>
exact random_matrix(std::int64_t rows, std::int64_t cols, unsigned seed) {
  std::mt19937 bits(seed);
  const auto draw = [&] { return static_cast<double>(bits()) * 0x1p-31 - 1; };
  exact m(rows, cols);
  for (auto& each : m.reshaped()) each = {draw(), detail::is_complex_number<T> ? draw() : 0};
  return m;
}

/// Orthonormal columns, by Gram and Schmidt's method taken twice.
template <class T>
exact random_basis(std::int64_t rows, std::int64_t cols, unsigned seed) {
  exact q = random_matrix<T>(rows, cols, seed);
  for (std::int64_t j = 0; j < 2 * cols; ++j) {
    const exact before = q.leftCols(j / 2);
    const exact own = q.col(j / 2);
    q.col(j / 2) = (own - before * (before.adjoint() * own)).normalized();
  }
  return q;
}

template <class T>
inline constexpr double rounding = std::numeric_limits<detail::part_t<T>>::epsilon();

/// Spectra that descend: even, ill-conditioned, repeated, huge, tiny and, if `singular`, of half
/// rank and all zero.
template <class T>
std::vector<Eigen::VectorXd> hard_spectra(std::int64_t n, bool singular) {
  const double huge = std::pow(std::numeric_limits<detail::part_t<T>>::max(), 0.7);
  const Eigen::VectorXd even = Eigen::VectorXd::LinSpaced(n, 2, 1);
  const Eigen::VectorXd graded =
      Eigen::VectorXd::LinSpaced(n, 0, std::log(rounding<T>) * 0.6).array().exp();
  const Eigen::VectorXd repeated = even.array().round();
  std::vector<Eigen::VectorXd> all{even, graded, repeated, even * huge, even / huge};
  if (singular) all.insert(all.end(), {repeated.array() - 1, even * 0});
  return all;
}

/// A matrix with each of `spectra` as its singular values, or as its eigenvalues if it is
/// `hermitian`.
template <class T>
exacts with_spectra(std::int64_t rows, std::int64_t cols,
                    const std::vector<Eigen::VectorXd>& spectra, bool hermitian = false) {
  const std::int64_t k = std::min(rows, cols);
  const exact left = random_basis<T>(rows, k, 1),
              right = hermitian ? left : random_basis<T>(cols, k, 2);
  exacts all;
  for (const Eigen::VectorXd& each : spectra)
    all.emplace_back(left * exact(each.cast<std::complex<double>>().asDiagonal()) *
                     right.adjoint());
  return all;
}

template <class T>
ndarray<T, 3> uploaded(const exacts& all) {
  ndarray<T, 3> made(all.size(), all[0].rows(), all[0].cols());
  return made.fill([&](std::int64_t b, std::int64_t i, std::int64_t j) {
    const std::complex<double> each = all[static_cast<std::size_t>(b)](i, j);
    if constexpr (detail::is_complex_number<T>) {
      return each;
    } else {
      return each.real();
    }
  });
}

template <class E>
exacts downloaded(const E& e) {
  const auto elements = to_vector(e);
  exacts all(static_cast<std::size_t>(e.rows()), exact(e.cols(), e.shape()[2]));
  auto next = elements.begin();
  for (exact& each : all) {
    for (auto& element : each.reshaped<Eigen::RowMajor>())
      element = static_cast<std::complex<double>>(*next++);
  }
  return all;
}

/// The largest column sum.
inline double size_of(const exact& m) {
  return m.size() == 0 ? 0 : m.cwiseAbs().colwise().sum().maxCoeff();
}

/// LAPACK's tests accept a residual of 30 roundings for each row, beside the size of the terms.
template <class T>
void check_residual(const char* what, const exact& residual, double size) {
  INFO(what);
  const auto order = static_cast<double>(std::max(residual.rows(), residual.cols()));
  CHECK(residual.allFinite());
  CHECK(size_of(residual) <= 30 * order * rounding<T> * size);
}

template <class T>
void check_orthonormal(const exact& q) {
  check_residual<T>("orthonormal", q.adjoint() * q - exact::Identity(q.cols(), q.cols()), 1);
}

}  // namespace sinew::test
