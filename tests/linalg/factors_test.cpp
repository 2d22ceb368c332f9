// Each factorisation, by its residuals and against Eigen, on both sides of each change of method.
#include "linalg/hard_matrices.hpp"

using namespace sinew;
using namespace sinew::test;

namespace {

template <class T>
void check_cholesky(std::int64_t n) {
  CAPTURE(n);
  const auto a = uploaded<T>(with_spectra<T>(n, n, hard_spectra<T>(n, false), true));
  const exacts given = downloaded(a), l = downloaded(linalg::cholesky(tril(a)));
  for (std::size_t b = 0; b < l.size(); ++b) {
    CAPTURE(b);
    CHECK(l[b].isLowerTriangular(0));
    check_residual<T>("L L^H - A", l[b] * l[b].adjoint() - given[b], size_of(given[b]));
  }
  check_residual<T>("against Eigen", l[0] - exact(given[0].llt().matrixL()), size_of(l[0]));
}

template <class T>
void check_solve(std::int64_t n, std::int64_t sides) {
  CAPTURE(n, sides);
  const auto a = uploaded<T>(with_spectra<T>(n, n, hard_spectra<T>(n, false)));
  const auto y = uploaded<T>({random_matrix<T>(n, sides, 3)});
  const exacts given = downloaded(a), x = downloaded(linalg::solve(a, y));
  for (std::size_t b = 0; b < x.size(); ++b) {
    CAPTURE(b);
    check_residual<T>("A X - B", given[b] * x[b] - downloaded(y)[0],
                      size_of(given[b]) * size_of(x[b]));
  }
  const auto [sign, size] = linalg::slogdet(a);
  const std::complex<double> found =
      static_cast<std::complex<double>>(sign[0].value()) * std::exp(double{size[0].value()});
  CHECK(std::abs(found / given[0].determinant() - 1.0) < 30 * static_cast<double>(n) * rounding<T>);
}

template <class T>
void check_qr(std::int64_t m, std::int64_t n) {
  CAPTURE(m, n);
  const auto a = uploaded<T>(with_spectra<T>(m, n, hard_spectra<T>(std::min(m, n), true)));
  const auto factors = linalg::qr(a);
  const exacts given = downloaded(a), q = downloaded(factors.q), r = downloaded(factors.r);
  for (std::size_t b = 0; b < q.size(); ++b) {
    CAPTURE(b);
    CHECK(r[b].isUpperTriangular(0));
    check_orthonormal<T>(q[b]);
    check_residual<T>("Q R - A", q[b] * r[b] - given[b], size_of(given[b]));
  }
}

template <class T>
void check_eigh(std::int64_t n) {
  CAPTURE(n);
  std::vector<Eigen::VectorXd> spectra = hard_spectra<T>(n, true);
  spectra.emplace_back(spectra[0].array() - 1.5);
  const auto a = uploaded<T>(with_spectra<T>(n, n, spectra, true));
  const auto found = linalg::eigh(tril(a));
  const exacts given = downloaded(a), w = downloaded(found.values.as_column()),
               v = downloaded(found.vectors);
  for (std::size_t b = 0; b < w.size(); ++b) {
    CAPTURE(b);
    const double size = size_of(given[b]);
    check_orthonormal<T>(v[b]);
    check_residual<T>("A V - V W", given[b] * v[b] - v[b] * exact(w[b].col(0).asDiagonal()), size);
    check_residual<T>("the values",
                      (w[b] - spectra[b].reverse().cast<std::complex<double>>()).transpose(), size);
  }
}

template <class T>
void check_svd(std::int64_t m, std::int64_t n) {
  CAPTURE(m, n);
  const std::vector<Eigen::VectorXd> spectra = hard_spectra<T>(std::min(m, n), true);
  const auto a = uploaded<T>(with_spectra<T>(m, n, spectra));
  const auto found = linalg::svd(a);
  const exacts given = downloaded(a), u = downloaded(found.u), s = downloaded(found.s.as_column()),
               vh = downloaded(found.vh);
  for (std::size_t b = 0; b < u.size(); ++b) {
    CAPTURE(b);
    const double size = size_of(given[b]);
    check_orthonormal<T>(u[b]);
    check_orthonormal<T>(vh[b].adjoint());
    check_residual<T>("U S V^H - A", u[b] * exact(s[b].col(0).asDiagonal()) * vh[b] - given[b],
                      size);
    check_residual<T>("the values", (s[b] - spectra[b].cast<std::complex<double>>()).transpose(),
                      size);
  }
}

template <class T>
void check_all(std::int64_t n) {
  if (sizeof(detail::part_t<T>) == 8) needs_double();
  check_cholesky<T>(n);
  check_solve<T>(n, 2);
  check_qr<T>(n + 2, n);
  check_eigh<T>(n);
  check_svd<T>(n, n);
}

}  // namespace

TEST_CASE("small matrices are factored") { check_all<float>(4); }

// PoCL 3.1 takes minutes to build the GPU schedules of these, so Oclgrind runs those.
TEST_CASE("middling matrices take a group each", "[oclgrind]") {
  CHECK_THAT(explain(linalg::cholesky(ndarray<float, 3>(5, 13, 13))),
             ContainsSubstring("per group"));
  check_cholesky<float>(13);
  check_eigh<float>(13);
}

TEST_CASE("large matrices are factored in panels") {
  check_cholesky<float>(65);
  check_solve<float>(65, 2);
}

TEST_CASE("complex matrices are factored") {
  needs_double();
  check_svd<std::complex<double>>(3, 3);
}

TEST_CASE("matrices of every shape and type are factored", "[.large]") {
  for (const int n : {1, 2, 5, 13, 64, 65, 130}) check_all<float>(n);
  for (const int n : {3, 5, 70}) check_all<std::complex<double>>(n);
  for (const int n : {4, 40, 200}) check_all<double>(n);
  check_solve<float>(5, 300);
  check_qr<float>(3, 70);
  check_svd<float>(3, 70);
  check_svd<double>(300, 20);
}
