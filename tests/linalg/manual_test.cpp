// The code in docs/linalg.md, docs/sparse.md and docs/fft.md, as it stands there.
#include <numbers>

#include "sinew/linalg.hpp"
#include "sinew/sparse.hpp"
#include "support/catch.hpp"
#if __has_include(<vkFFT.h>)
#include "sinew/fft.hpp"
#endif

namespace sinew::test {

TEST_CASE("the manual's factorisations") {
  const ndarray<float, 3> covariances = expand_dims<0>(matrix<float>{{2, 1}, {1, 2}});
  const matrix<float> offsets{{3, 3}};
  const ndarray<float, 3> l = linalg::cholesky(covariances);
  const vector<float> distances = sum<1>(square(linalg::solve_triangular(l, offsets)));
  const auto [values, vectors] = linalg::eigh(covariances);
  CHECK(distances[0].value() == Approx(6));
  CHECK(values(0, 1).value() == Approx(3));
  CHECK(prod(vectors(0, range(), 1)).value() == Approx(0.5));
}

TEST_CASE("the manual's sparse product") {
  const vector<float> x{1, 10, 100, 1000};
  const sparse_matrix<float> a(3, 4, {2, 0, 2}, {1, 3, 1}, {1, 2, 4});  // rows, columns, values
  const vector<float> y = matmul(a, x);
  CHECK(to_vector(y) == std::vector<float>{2000, 0, 50});
}

#if __has_include(<vkFFT.h>)
TEST_CASE("the manual's transforms") {
  constexpr int n = 32;
  const vector<float> slow = sin(2 * std::numbers::pi / n * iota(n)), signal = slow + iota(n) % 2;
  const matrix<float> image = ones(4, 4);
  const vector<float> smooth = irfft(where(rfftfreq(n) < 0.1, rfft(signal), 0), n);
  const matrix<std::complex<float>> centred = fftshift<0, 1>(fft<0, 1>(image));
  CHECK(max(abs(smooth - slow - 0.5)).value() < 1e-5);
  CHECK(centred(2, 2).value() == 16.0F);
}
#endif

}  // namespace sinew::test
