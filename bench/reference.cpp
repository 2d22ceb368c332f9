// The right answers of the array workloads, by plain loops in double. Nothing here is timed.
#include <cmath>
#include <numeric>

#include "reference.hpp"
#include "workloads.hpp"

int main(int count, char** arguments) {
  const bench::request asked(count, arguments);
  if (asked.group == "pairs") return bench::reference_pairs(asked.size), 0;
  const bench::reporter report{"reference", "host"};
  const std::vector<float> a = bench::host_data(asked.size, 1);
  std::vector<float> b = bench::host_data(asked.size, 2);

  std::ranges::transform(a, b, b.begin(), [](float x, float y) { return 2 * x + y; });
  report("2*a + b", 0, bench::digest(b));
  constexpr std::size_t across = bench::stencil_width;
  for (std::size_t i = 0; i < a.size(); ++i) {
    const double around =
        double{i < across ? 0 : a[i - across]} + (i + across < a.size() ? a[i + across] : 0) +
        (i % across > 0 ? a[i - 1] : 0) + (i % across < across - 1 ? a[i + 1] : 0);
    b[i] = static_cast<float>(a[i] + 0.125 * (around - 4.0 * a[i]));
  }
  report("stencil", 0, bench::digest(b));
  report("sum", 0, std::accumulate(a.begin(), a.end(), 0.0));
  report("argmin", 0, static_cast<double>(std::ranges::min_element(a) - a.begin()));

#pragma omp parallel for schedule(dynamic)
  for (const std::int64_t width : bench::widths) {
    const std::vector<float> x = bench::host_data(width, 3);
    std::vector<double> rows(a.size() / x.size());
    std::vector<double> columns(x.size());
    for (std::size_t i = 0; i < rows.size(); ++i) {
      for (std::size_t j = 0; j < x.size(); ++j) {
        const double gap = static_cast<double>(a[i * x.size() + j]) - x[j];
        rows[i] += gap * gap;
        columns[j] += gap * gap;
      }
    }
    report(fmt::format("rows {}", width), 0, bench::digest(rows));
    report(fmt::format("columns {}", width), 0, bench::digest(columns));
  }

  b.resize(static_cast<std::size_t>(asked.size / 1024 * bench::softmax_width));
#pragma omp parallel for
  for (std::size_t first = 0; first < b.size(); first += bench::softmax_width) {
    double total = 0;
    for (std::size_t i = first; i < first + bench::softmax_width; ++i)
      total += std::exp(double{a[i]});
    for (std::size_t i = first; i < first + bench::softmax_width; ++i)
      b[i] = static_cast<float>(std::exp(double{a[i]}) / total);
  }
  report("softmax", 0, bench::digest(b));
}
