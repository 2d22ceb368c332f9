// The array workloads as plain OpenMP loops, and in Eigen. Like Sinew, both learn the width at run
// time.
#include <Eigen/Core>
#include <cmath>
#include <limits>

#include "host_loops.hpp"
#include "workloads.hpp"

namespace {

using floats = std::vector<float>;

struct located {
  float value = std::numeric_limits<float>::max();
  std::size_t at = 0;
};

/// The least of each block vectorises, which a loop that tracks the index would not.
std::size_t argmin(const floats& a) {
  constexpr std::size_t block = 1024;
  located best;
#pragma omp parallel
  {
    located mine;
#pragma omp for schedule(static) nowait
    for (std::size_t first = 0; first < a.size(); first += block) {
      float least = a[first];
      for (std::size_t i = first; i < first + block; ++i) least = std::min(least, a[i]);
      if (least < mine.value) mine = {least, first};
    }
#pragma omp critical
    if (mine.value < best.value || (mine.value == best.value && mine.at < best.at)) best = mine;
  }
  while (a[best.at] != best.value) ++best.at;
  return best.at;
}

void row_sums(const floats& m, const floats& x, floats& y) {
#pragma omp parallel for
  for (std::size_t i = 0; i < y.size(); ++i) {
    float total = 0;
    for (std::size_t j = 0; j < x.size(); ++j)
      total += (m[i * x.size() + j] - x[j]) * (m[i * x.size() + j] - x[j]);
    y[i] = total;
  }
}

void column_sums(const floats& m, const floats& x, floats& y) {
  std::ranges::fill(y, 0.0F);
#pragma omp parallel
  {
    floats mine(x.size());
#pragma omp for nowait
    for (std::size_t i = 0; i < m.size() / x.size(); ++i) {
      for (std::size_t j = 0; j < x.size(); ++j)
        mine[j] += (m[i * x.size() + j] - x[j]) * (m[i * x.size() + j] - x[j]);
    }
#pragma omp critical
    std::ranges::transform(y, mine, y.begin(), std::plus());
  }
}

void softmax(const floats& m, floats& y) {
#pragma omp parallel for
  for (std::size_t first = 0; first < y.size(); first += bench::softmax_width) {
    const std::size_t end = first + bench::softmax_width;
    float top = m[first];
    float total = 0;
    for (std::size_t i = first; i < end; ++i) top = std::max(top, m[i]);
    for (std::size_t i = first; i < end; ++i) total += y[i] = std::exp(m[i] - top);
    for (std::size_t i = first; i < end; ++i) y[i] /= total;
  }
}

void stencil(const floats& m, floats& y) {
  constexpr std::size_t across = bench::stencil_width;
  const floats zeros(across);
#pragma omp parallel for
  for (std::size_t first = 0; first < m.size(); first += across) {
    const float* row = &m[first];
    const float* up = first > 0 ? row - across : zeros.data();
    const float* down = first + across < m.size() ? row + across : zeros.data();
    const auto put = [&](std::size_t j, float sides) {
      y[first + j] = row[j] + 0.125F * (up[j] + down[j] + sides - 4 * row[j]);
    };
    put(0, row[1]);
    for (std::size_t j = 1; j < across - 1; ++j) put(j, row[j - 1] + row[j + 1]);
    put(across - 1, row[across - 2]);
  }
}

void openmp(const floats& a, const floats& b) {
  const bench::reporter report{"OpenMP", "host"};
  const auto time = [&](const std::string& name, floats& y, auto run) {
    const double taken = bench::seconds(run);
    report(name, taken, bench::digest(y));
  };
  floats y(a.size());
  time("2*a + b", y, [&] {
#pragma omp parallel for
    for (std::size_t i = 0; i < a.size(); ++i) y[i] = 2 * a[i] + b[i];
  });
  time("stencil", y, [&] { stencil(a, y); });
  y.resize(a.size() / 1024 * bench::softmax_width);
  time("softmax", y, [&] { softmax(a, y); });
  y.resize(1);
  time("sum", y, [&] {
    float total = 0;
#pragma omp parallel for reduction(+ : total)
    for (const float each : a) total += each;
    y[0] = total;
  });
  std::size_t at = 0;
  const double taken = bench::seconds([&] { at = argmin(a); });
  report("argmin", taken, static_cast<double>(at));
  for (const std::int64_t width : bench::widths) {
    const floats x = bench::host_data(width, 3);
    y.resize(a.size() / x.size());
    time(fmt::format("rows {}", width), y, [&] { row_sums(a, x, y); });
    y.resize(x.size());
    time(fmt::format("columns {}", width), y, [&] { column_sums(a, x, y); });
  }
}

/// Eigen's arrays run on one core.
void eigen(const floats& all_a, const floats& all_b) {
  const bench::reporter report{"Eigen", "host"};
  const Eigen::Map<const Eigen::ArrayXf> a(all_a.data(), std::ssize(all_a));
  const Eigen::Map<const Eigen::ArrayXf> b(all_b.data(), std::ssize(all_b));
  Eigen::ArrayXf y;
  const auto time = [&](const std::string& name, auto run) {
    const double taken = bench::seconds(run);
    report(name, taken, bench::digest(y));
  };
  time("2*a + b", [&] { y = 2 * a + b; });
  time("sum", [&] { y.setConstant(1, a.sum()); });
  Eigen::Index at = 0;
  const double taken = bench::seconds([&] { a.minCoeff(&at); });
  report("argmin", taken, static_cast<double>(at));
  for (const std::int64_t width : bench::widths) {
    // Eigen is column-major, so a row here is one of its columns.
    const floats all_x = bench::host_data(width, 3);
    const Eigen::Map<const Eigen::ArrayXf> x(all_x.data(), width);
    const Eigen::Map<const Eigen::ArrayXXf> m(a.data(), width, a.size() / width);
    time(fmt::format("rows {}", width), [&] { y = (m.colwise() - x).square().colwise().sum(); });
    time(fmt::format("columns {}", width), [&] { y = (m.colwise() - x).square().rowwise().sum(); });
  }
}

}  // namespace

int main(int count, char** arguments) {
  const bench::request asked(count, arguments);
  if (asked.group == "loops") return bench::host_loops(), 0;
  if (asked.group == "pairs") return bench::host_pairs(asked.size), 0;
  const floats a = bench::host_data(asked.size, 1);
  const floats b = bench::host_data(asked.size, 2);
  openmp(a, b);
  eigen(a, b);
}
