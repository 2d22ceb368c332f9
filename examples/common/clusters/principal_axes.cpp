#include "common/clusters/principal_axes.hpp"

#include "sinew/linalg.hpp"

namespace app {
namespace {

// Where the axes are still turning after these, their choice hardly matters.
constexpr int rounds = 60;
// A smaller share of the variance is what rounding has left of the first axis.
constexpr double least_share = 1e-10;
// Rows are padded to a multiple of this, so that most tables share their kernels.
constexpr std::size_t width_step = 32;

/// Evenly spaced rows, as many as take a sixteenth of the device's memory.
sinew::matrix<float> sample_of(std::span<const std::vector<double>> rows) {
  const std::size_t width = (rows.front().size() + width_step - 1) / width_step * width_step;
  const auto room = static_cast<std::size_t>(sinew::memory_budget()) / 16 / sizeof(float) / width;
  const std::size_t count = std::min(rows.size(), std::max<std::size_t>(room, 3));
  std::vector<double> values(count * width);
  for (std::size_t i = 0; i < count; ++i)
    std::ranges::copy(rows[i * rows.size() / count], &values[i * width]);
  return sinew::matrix<float>(count, width, values);
}

}  // namespace

// Orthogonal iteration needs no matrix of width by width, so a table may be very wide.
principal_axes::principal_axes(std::span<const std::vector<double>> rows) {
  using namespace sinew;
  matrix<float> x = sample_of(rows), axes;
  vector<float> centre, shares;
  fuse([&] {
    centre = mean<0>(x);
    x = (x - centre) / norm(x - centre);
    axes = normal(1, x.cols(), 2);
    loop(rounds, [&] { axes = linalg::qr(matmul(transpose(x), matmul(x, axes))).q; });
    shares = sum<0>(square(matmul(x, axes)));
    axes = where(shares > least_share, axes, 0);
    shares = where(shares > least_share, shares, 0);
  });
  mean_ = to_vector(centre);
  axes_ = to_vector(axes);
  copy_to(shares, shares_);
}

double principal_axes::along(std::size_t axis, std::span<const double> row) const {
  double total = 0;
  for (std::size_t j = 0; j < row.size(); ++j) total += (row[j] - mean_[j]) * axes_[2 * j + axis];
  return total;
}

}  // namespace app
