// The tour's stops on the opt-in headers, against Eigen in double precision.
#include <Eigen/Dense>

#include "sinew/eigen.hpp"
#include "support/catch.hpp"
#include "tour/gaussian_mixture.hpp"
#include "tour/gaussian_process.hpp"
#include "tour/pagerank.hpp"
#if __has_include(<vkFFT.h>)
#include "tour/spectrogram.hpp"
#endif

namespace tour {
namespace {

using Eigen::MatrixXd;
using Eigen::VectorXd;

template <class E>
MatrixXd on_host(const E& e) {
  return to_eigen(e).template cast<double>();
}

}  // namespace

TEST_CASE("the tour's mixture takes the steps of plain expectation and maximisation") {
  const matrix<float> points = normal(1, 2000, 2) + iota(2000).as_column() % 3;
  const mixture guess{{0.5F, 0.5F}, {{-1, 0}, {3, 1}}, broadcast_to(eye(2), 2, 2, 2)};
  const MatrixXd x = on_host(points);
  MatrixXd weights = on_host(guess.weights), means = on_host(guess.means), shares(2000, 2);
  std::vector<MatrixXd> spreads(2, MatrixXd::Identity(2, 2));
  for (int step = 0; step < 5; ++step) {
    for (unsigned k = 0; k < 2; ++k) {
      const MatrixXd d = x.rowwise() - means.row(k);
      const VectorXd distances = (d * spreads[k].inverse()).cwiseProduct(d).rowwise().sum();
      shares.col(k) =
          weights(k) * (-distances / 2).array().exp() / std::sqrt(spreads[k].determinant());
    }
    shares = shares.rowwise().sum().cwiseInverse().eval().asDiagonal() * shares;
    for (unsigned k = 0; k < 2; ++k) {
      const VectorXd pull = shares.col(k) / shares.col(k).sum();
      weights(k) = shares.col(k).mean();
      means.row(k) = pull.transpose() * x;
      const MatrixXd d = x.rowwise() - means.row(k);
      spreads[k] = d.transpose() * pull.asDiagonal() * d;
    }
  }
  const mixture found = fit_mixture(guess, points, 5);
  CHECK(on_host(found.weights).isApprox(weights, 1e-4));
  CHECK(on_host(found.means).isApprox(means, 1e-4));
  CHECK(on_host(found.covariances[1]).isApprox(spreads[1], 1e-4));
}

TEST_CASE("the tour's process finds the likeliest length scale, and predicts with it") {
  const vector<float> places = 6 * uniform<float>(1, 60), at = linspace(0.5, 5.5, 200);
  gaussian_process process{places, sin(2 * places) + 0.1 * normal(3, 60), 0.01F};
  process.fit(100);
  const VectorXd x = on_host(places), y = on_host(process.y);
  const auto similarity = [&](const VectorXd& from, double length) -> MatrixXd {
    const MatrixXd gaps = from.replicate(1, 60).rowwise() - x.transpose();
    return (-(gaps / length).array().square() / 2).exp();
  };
  const auto factors = [&](double length) {
    return (similarity(x, length) + 0.01 * MatrixXd::Identity(60, 60)).ldlt();
  };
  const auto surprise = [&](double length) {
    return y.dot(factors(length).solve(y)) + factors(length).vectorD().array().log().sum();
  };
  const double length = std::exp(process.log_length.value());
  CHECK(surprise(length) < surprise(length * 1.01));
  CHECK(surprise(length) < surprise(length / 1.01));
  CHECK(on_host(process.predict(at))
            .isApprox(similarity(on_host(at), length) * factors(length).solve(y), 1e-3));
}

TEST_CASE("the tour's ranks solve the reader's equations") {
  // One link is there twice, and the last page has none.
  const std::vector<int> from{0, 0, 0, 1, 2, 2, 3}, to{1, 1, 2, 2, 0, 4, 2};
  MatrixXd moves = MatrixXd::Zero(5, 5);
  for (std::size_t i = 0; i < from.size(); ++i) moves(to[i], from[i]) += 1;
  moves.col(4).setOnes();
  moves = moves * moves.colwise().sum().cwiseInverse().eval().asDiagonal();
  const VectorXd ranks =
      (MatrixXd::Identity(5, 5) - 0.85 * moves).inverse() * VectorXd::Constant(5, 0.15 / 5);
  CHECK(on_host(pagerank(5, vector<int>(from), vector<int>(to))).isApprox(ranks, 1e-5));
}

#if __has_include(<vkFFT.h>)
TEST_CASE("the tour's spectrogram has the power of each window") {
  const vector<float> sound = normal(1, 100);
  const MatrixXd samples = on_host(sound), power = on_host(spectrogram(sound, 32, 20));
  REQUIRE((power.rows() == 4 && power.cols() == 17));
  for (int at = 0; at < power.size(); ++at) {
    const int window = at / 17, frequency = at % 17;
    std::complex<double> total;
    for (int i = 0; i < 32; ++i) {
      const double angle = 2 * std::numbers::pi * i / 32;
      total += samples(20 * window + i) * (1 - std::cos(angle)) / 2 *
               std::polar(1.0, -angle * frequency);
    }
    CHECK(power(window, frequency) == Approx(10 * std::log10(std::norm(total))).margin(1e-3));
  }
}
#endif

}  // namespace tour
