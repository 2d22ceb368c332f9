// Fourier transforms, against their definition.
#include "sinew/fft.hpp"

#include <clocale>
#include <numbers>

#include "gradients/differences.hpp"

using namespace sinew;
using namespace sinew::test;

namespace {

using spectrum = std::vector<std::complex<double>>;

template <class E>
spectrum spectrum_on_host(const E& e) {
  const auto all = to_vector(e);
  return {all.begin(), all.end()};
}

/// The transform along an axis of `n` elements that lie `stride` apart, at about 200 places.
void check_transform(const spectrum& found, const spectrum& x, std::size_t n, std::size_t stride,
                     double tolerance) {
  REQUIRE(found.size() == x.size());
  double worst = 0;
  for (std::size_t at = 0; at < x.size(); at += x.size() / 199 + 1) {
    const std::size_t k = at / stride % n, first = at - k * stride;
    std::complex<double> sum;
    for (std::size_t j = 0; j < n; ++j) {
      const double turns = static_cast<double>(j * k % n) / static_cast<double>(n);
      sum += x[first + j * stride] * std::polar(1.0, -2 * std::numbers::pi * turns);
    }
    const double miss = std::abs(found[at] - sum);
    worst = miss <= worst ? worst : std::isnan(miss) ? INFINITY : miss;
  }
  CHECK(worst <= tolerance * std::sqrt(static_cast<double>(n)));
}

template <class Real>
void check_length(std::size_t outer, std::size_t n, std::size_t inner) {
  CAPTURE(outer, n, inner);
  const double tolerance = sizeof(Real) == 4 ? 2e-5 : 1e-13;
  const ndarray<std::complex<Real>, 3> z =
      make_complex(normal<Real>(1, outer, n, inner), normal<Real>(2, outer, n, inner));
  const spectrum given = spectrum_on_host(z);
  check_transform(spectrum_on_host(fft<1>(z)), given, n, inner, tolerance);
  check_transform(given, spectrum_on_host(ifft<1>(z)), n, inner,
                  tolerance / std::sqrt(static_cast<double>(n)));
  CHECK(spectrum_on_host(z) == given);
}

}  // namespace

TEST_CASE("a transform takes any length, axis and batch") {
  check_length<float>(3, 1, 1);
  check_length<float>(3, 60, 1);
  check_length<float>(2, 17, 5);
}

TEST_CASE("a transform takes long, awkward and strided axes", "[.large]") {
  for (const std::size_t n : {2U, 7U, 256U, 1000U, 1009U, 4096U, 65537U, 1U << 20U})
    check_length<float>(3, n, 1);
  for (const std::size_t n : {2U, 64U, 1009U, 16384U}) check_length<float>(2, n, 6);
  check_length<float>(70000, 4, 3);
  needs_double();
  check_length<double>(2, 1009, 1);
  check_length<double>(1, 360, 17);
}

TEST_CASE("real transforms keep half of the spectrum, and return") {
  const matrix<float> x{{1, 2, 0, -1}, {3, 0, 1, 0}};
  const auto half = rfft<0, 1>(x);
  check_close(doubles_of(real(half)), {6, 3, 4, -2, -1, -4}, 1e-5);
  check_close(doubles_of(imag(half)), {0, -3, 0, 0, -3, 0}, 1e-5);
  check_close(doubles_of(irfft<0, 1>(half, 4)), doubles_of(x), 1e-5);
  const vector<float> odd{1, 5, 2};
  check_close(doubles_of(irfft(rfft(odd), 3)), doubles_of(odd), 1e-5);

  check_close(doubles_of(fftshift(fftfreq(5, 0.1))), {-4, -2, 0, 2, 4});
  check_close(doubles_of(ifftshift(iota(5))), {2, 3, 4, 0, 1});
  check_close(doubles_of(rfftfreq(4)), {0, 0.25, 0.5});
  CHECK(to_vector(fft(matrix<float>(0, 4))).empty());
  CHECK_THROWS_WITH(fft(matrix<float>(4, 0)), ContainsSubstring("(4, 0) has no elements"));
}

TEST_CASE("transforms have slopes, also in a loop, and leave the locale alone") {
  needs_double();
  REQUIRE(std::setlocale(LC_ALL, "C.UTF-8") != nullptr);
  check_slopes(
      "a filter",
      [](const auto& x) {
        vector<double> y = x;
        loop(2, [&] { y = irfft(rfft(y) * rfft(sin(x)), 6); });
        return y;
      },
      sample(6));
  CHECK(std::string(std::setlocale(LC_ALL, nullptr)) == "C.UTF-8");
  std::setlocale(LC_ALL, "C");
}
