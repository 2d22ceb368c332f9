// Shapes, failures, loops and gradients of the factorisations.
#include "gradients/differences.hpp"
#include "sinew/linalg.hpp"
#include "support/process.hpp"

using namespace sinew;
using namespace sinew::test;

TEST_CASE("right sides are vectors or matrices, and batches broadcast") {
  const matrix<int> a{{0, 2}, {4, 1}};
  const vector<float> b{2, 9};
  CHECK(doubles_of(linalg::solve(a, b)) == std::vector{2.0, 1.0});
  const auto both = linalg::solve(stack(a, 2 * a), b);
  CHECK(both.shape() == std::array<std::int64_t, 2>{2, 2});
  CHECK(doubles_of(both) == std::vector{2.0, 1.0, 1.0, 0.5});
  CHECK(doubles_of(linalg::inv(a)) == std::vector{-0.125, 0.25, 0.5, 0.0});
  CHECK(linalg::det(a).value() == -8);
  const matrix<float> u{{2, 1}, {NAN, 3}};
  CHECK(doubles_of(linalg::solve_triangular(u, b, linalg::triangle::upper)) ==
        std::vector{-0.5, 3.0});

  CHECK_THROWS_WITH(linalg::solve(a, ones(3)),
                    ContainsSubstring("(2, 2) do not fit right sides of shape (3)"));
  CHECK_THROWS_WITH(linalg::cholesky(ones(4, 2, 3)),
                    ContainsSubstring("(4, 2, 3) are not a square"));
}

TEST_CASE("least squares give the shortest solution") {
  const matrix<float> line{{1, 0}, {1, 1}, {1, 2}}, twice{{1, 1}, {2, 2}, {2, 2}};
  const vector<float> y{6, 0, 0};
  check_close(doubles_of(linalg::lstsq(line, y)), {5, -3}, 1e-5);
  check_close(doubles_of(linalg::lstsq(twice, y)), {1.0 / 3, 1.0 / 3}, 1e-5);
  check_close(doubles_of(18 * linalg::pinv(transpose(twice))), {1, 1, 2, 2, 2, 2}, 1e-5);
}

TEST_CASE("matrices of no elements and of one are factored") {
  const matrix<float> none(0, 0), one{{4}};
  const ndarray<float, 3> no_batch(0, 2, 2);
  CHECK(linalg::det(none).value() == 1);
  CHECK(to_vector(linalg::cholesky(no_batch)).empty());
  CHECK(to_vector(linalg::solve(none, vector<float>())).empty());
  CHECK(linalg::eigh(none).values.empty());
  CHECK(linalg::qr(matrix<float>(3, 0)).q.rows() == 3);
  CHECK(linalg::svd(no_batch).s.cols() == 2);
  CHECK(doubles_of(linalg::lstsq(matrix<float>(0, 2), vector<float>())) == std::vector{0.0, 0.0});
  CHECK(linalg::cholesky(one)(0, 0).value() == 2);
  CHECK(linalg::eigh(one).values[0].value() == 4);
  CHECK(linalg::svd(-one).s[0].value() == 4);
}

TEST_CASE("a failure gives NaN in its own matrix, and SINEW_CHECK reports it") {
  if (!is_child()) {
    const std::string output = child_process({"SINEW_CHECK=1"}).join();
    CHECK(output.find("a factorisation failed") > output.find("<sound>"));
    CHECK_THAT(output,
               ContainsSubstring("a factorisation failed") && !ContainsSubstring("device index"));
    return;
  }
  const matrix<float> sound{{4, 2}, {2, 2}}, singular{{1, 2}, {2, 4}}, spoilt{{1, 0}, {NAN, 1}};
  const auto failures = [](const auto& x) { return to_vector(count<1, 2>(isnan(x))); };
  using counts = std::vector<std::int64_t>;
  CHECK(failures(linalg::cholesky(stack(sound, sound, sound))) == counts{0, 0, 0});
  std::fputs("<sound>\n", stderr);
  const ndarray<float, 3> a = stack(singular, sound, spoilt);
  CHECK(failures(linalg::cholesky(a)) == counts{4, 0, 4});
  CHECK(failures(linalg::inv(a)) == counts{4, 0, 4});
  CHECK(failures(linalg::eigh(a).vectors) == counts{0, 0, 4});
  CHECK(failures(linalg::svd(a).vh) == counts{0, 0, 4});
  const auto [sign, size] = linalg::slogdet(a);
  CHECK(sign[0].value() == 0);
  CHECK(size[0].value() == -INFINITY);
  CHECK(std::isnan(size[2].value()));
}

TEST_CASE("small and middling systems share one launch with the work around them") {
  for (const int n : {3, 12}) {
    const ndarray<float, 3> a = normal(1, 5000, n, n) + 2 * n * eye(n);
    const matrix<float> x = normal(2, 5000, n), b = dot<2>(a, expand_dims<1>(x));
    const std::int64_t before = profiler::number_launches();
    const matrix<float> miss = linalg::solve(2 * a, b) * 2 - x;
    CHECK(profiler::number_launches() - before == 1);
    CHECK(max(abs(miss)).value() < 1e-5);
  }
}

TEST_CASE("a factorisation runs inside a loop") {
  const matrix<float> a{{2, 1}, {1, 2}};
  matrix<float> root = a;
  loop(6, [&] { root = (root + linalg::solve(root, a)) / 2; });
  const double sum = (std::sqrt(3.0) + 1) / 2;
  check_close(doubles_of(root), {sum, sum - 1, sum - 1, sum});
}

TEST_CASE("solvers have their slopes") {
  needs_double();
  const matrix<double> m = sample(3, 3) + 2 * eye<double>(3);
  CHECK_SLOPES(m, linalg::cholesky(x + transpose(x) + eye<double>(3)));
  CHECK_SLOPES(m, linalg::solve(x, sin(x)) + linalg::solve_triangular(x, x[0]));
  const matrix<double> singular{{1, 2}, {2, 4}};
  check_close(doubles_of(grad([](const auto& x) { return linalg::det(x); }, singular)),
              {4, -2, -2, 1});
}

TEST_CASE("every factorisation has its slopes, of complex matrices too", "[.large]") {
  needs_double();
  const auto parts = [](const auto& z) {
    return concatenate(reshape(real(z), -1), reshape(imag(z), -1));
  };
  const auto check_in = [&](const char* name, std::int64_t m, std::int64_t n, const auto& f) {
    check_slopes(
        name,
        [&](const auto& x) {
          return parts(f(matrix<std::complex<double>>(make_complex(x[0], x[1]))));
        },
        sample(2, m, n));
  };
  check_in("cholesky", 3, 3, [](const auto& z) {
    return linalg::cholesky(z + conj(transpose(z)) + 6 * eye<double>(3));
  });
  check_in("solve", 3, 3, [](const auto& z) {
    const auto [sign, size] = linalg::slogdet(z);
    return linalg::solve(z, z * z) + linalg::inv(z) * linalg::det(z) + sign * size;
  });
  for (const auto& [m, n] : {std::pair(4, 2), std::pair(2, 3)}) {
    check_in("qr", m, n, [](const auto& z) {
      const auto [q, r] = linalg::qr(z);
      return matmul(sin(q), r * r);
    });
    check_in("svd", m, n, [](const auto& z) {
      const auto [u, s, vh] = linalg::svd(z);
      return matmul(u * exp(s), vh);
    });
    check_in("pinv", m, n, [](const auto& z) {
      return linalg::pinv(z) + linalg::lstsq(z, z(range(), 0) * z(range(), 1)).as_column();
    });
  }
  check_in("eigh", 3, 3, [](const auto& z) {
    const auto [w, v] = linalg::eigh(z + conj(transpose(z)));
    return matmul(v * exp(w), conj(transpose(v)));
  });
  const auto size = [](const auto& x) {
    return linalg::slogdet(x).logabsdet + sum(square(linalg::qr(x).r[0]));
  };
  CHECK_SLOPES(sample(2, 2), grad(size, x));
}
