// What the everyday workloads share. peers/everyday/ has the same workloads under the same names.
#pragma once

#include <cmath>
#include <functional>

#include "../sinew_bench.hpp"

namespace bench::everyday {

using namespace sinew;

/// Numbers in [0, 1).
template <class... Extents>
ndarray<float, sizeof...(Extents)> unit(std::uint32_t salt, Extents... extents) {
  return reshape(device_data((std::int64_t{1} * ... * extents), salt), extents...);
}

/// Numbers in [-1, 1).
template <class... Extents>
ndarray<float, sizeof...(Extents)> centred(std::uint32_t salt, Extents... extents) {
  return reshape(2 * device_data((std::int64_t{1} * ... * extents), salt) - 1, extents...);
}

/// Integers in [0, bound), for a bound of at most 2^24.
template <class T = int, class... Extents>
ndarray<T, sizeof...(Extents)> below(std::int64_t bound, std::uint32_t salt, Extents... extents) {
  const auto words = cast<int>(device_data((std::int64_t{1} * ... * extents), salt) * 0x1p24);
  return reshape(words % static_cast<int>(bound), extents...);
}

/// `digest`, with a hashed sign on each element. Errors then add up as their 2-norm does, so they
/// neither cancel nor hide behind the mean.
template <class T>
double signed_digest(const std::vector<T>& values) {
  double total = 0;
  for (std::size_t i = 0; i < values.size(); ++i) {
    const int sign = 2 * static_cast<int>(host_element(i, 0) >= 0.5F) - 1;
    total += static_cast<double>(values[i]) * (sign * static_cast<int>(i % 7 + 1));
  }
  return total;
}

/// One run of a workload: its sizes, its clock and its report.
class trial {
 public:
  trial(std::string name, std::int64_t size, bool differentiates)
      : name_(std::move(name)), size_(size), differentiates_(differentiates) {}

  /// An extent that is `n` at the full size, where the work grows as that extent, as its square or
  /// as its cube.
  [[nodiscard]] std::int64_t linear(std::int64_t n) const {
    return std::max<std::int64_t>(n * size_ / full_size, 1);
  }
  [[nodiscard]] std::int64_t squared(std::int64_t n) const {
    return std::llround(static_cast<double>(n) * std::sqrt(share()));
  }
  [[nodiscard]] std::int64_t cubed(std::int64_t n) const {
    return 16 * std::llround(static_cast<double>(n) * std::cbrt(share()) / 16);
  }

  /// Times `compute(x...)`, which returns a container, and reports the digest of its last result.
  /// `x` are the operands in which it has a gradient.
  template <class Compute, class... X>
  void time(const Compute& compute, const X&... x) const {
    if constexpr (sizeof...(X) > 0) {
      if (differentiates_) return time_gradient(compute, x...);
    }
    decltype(compute(x...)) result;
    measure([&] { result = compute(x...); }, [&] { return signed_digest(to_vector(result)); });
  }

  /// Times `add`, which adds to `totals` in place, and reports the digest of one run from zeros.
  void time_accumulation(matrix<float>& totals, const std::function<void()>& add) const {
    measure(add, [&] {
      totals = 0;
      add();
      return signed_digest(to_vector(totals));
    });
  }

 private:
  static constexpr std::int64_t full_size = std::int64_t{1} << 28;

  [[nodiscard]] double share() const { return static_cast<double>(size_) / full_size; }
  void measure(const std::function<void()>& run, const std::function<double()>& result) const;

  /// Times a weighted sum of the results, alone and with its gradient in all of `x`. In place of a
  /// digest, it reports how far the gradient is from forward mode's slope along it.
  template <class Compute, class... X>
  void time_gradient(const Compute& compute, const X&... x) const {
    auto weights = compute(x...);
    weights = std::apply([](auto... extents) { return centred(9, extents...); }, weights.shape());
    const auto loss = [&](const auto&... at) { return dot(compute(at...), weights); };
    decltype(value_and_grad(loss, x...)) found;
    report(
        "value", [&] { fuse([&] { std::get<0>(found) = loss(x...); }); }, [] { return 0; });
    const auto error = [&](const auto& /*value*/, const X&... slope) {
      const auto moved = [&](const auto& step) { return loss(X(x + step * slope)...); };
      return std::abs(jvp(moved, 0.0F, 1).value() / (0.0 + ... + sum(square(slope)).value()) - 1);
    };
    report(
        "gradient", [&] { found = value_and_grad(loss, x...); },
        [&] { return std::apply(error, found); });
  }

  void report(const char* peer, const std::function<void()>& run,
              const std::function<double()>& result) const;

  std::string name_;
  std::int64_t size_;
  bool differentiates_;
};

struct workload {
  std::string name;
  std::function<void(const trial&)> run;
};

class suite {
 public:
  void add(std::string name, std::function<void(const trial&)> run) {
    workloads_.push_back({std::move(name), std::move(run)});
  }
  [[nodiscard]] const std::vector<workload>& workloads() const { return workloads_; }

 private:
  std::vector<workload> workloads_;
};

void add_products(suite& all);
void add_order(suite& all);
void add_indexing(suite& all);
void add_normalisations(suite& all);
void add_maps(suite& all);
void add_pairs(suite& all);
void add_convolutions(suite& all);
void add_stencils(suite& all);
void add_solvers(suite& all);
void add_recurrences(suite& all);

}  // namespace bench::everyday
