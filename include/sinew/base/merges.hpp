// How the partial results of two ranks become one. Each merge gives the same bits either way round,
// so all ranks end with the same result.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <span>
#include <type_traits>

namespace sinew::detail {

/// Integers wrap, as on the device.
template <class T>
T merged_sum(T a, T b) {
  if constexpr (std::is_integral_v<T>) {
    return static_cast<T>(static_cast<std::uint64_t>(a) + static_cast<std::uint64_t>(b));
  } else {
    return a + b;
  }
}

template <class T>
struct candidate {
  T value{};
  std::int64_t index = -1;  ///< -1 fills the list of a rank that has too few elements.
};

/// The extremes put NaN first, and `smallest` and `largest` put it last.
struct candidate_order {
  bool descending = false;
  bool nan_first = false;

  template <class T>
  bool operator()(const candidate<T>& a, const candidate<T>& b) const {
    if (a.index < 0 || b.index < 0) return a.index > b.index;
    if (std::isnan(a.value) != std::isnan(b.value)) return std::isnan(a.value) == nan_first;
    if (a.value < b.value || a.value > b.value) return (a.value > b.value) == descending;
    return a.index < b.index;
  }
};

/// Keeps the first of two lists that are in order.
template <class T>
void merge_candidates(std::span<const candidate<T>> from, std::span<candidate<T>> into,
                      candidate_order precedes) {
  for (auto place = into.begin(); place != into.end(); ++place) {
    if (!precedes(from.front(), *place)) continue;
    std::shift_right(place, into.end(), 1);
    *place = from.front();
    from = from.subspan(1);
  }
}

/// A record is the two terms of the logarithm of a weight, and then the means that have it.
template <class T>
void merge_means(std::span<const T> from, std::span<T> into) {
  constexpr T nothing = -std::numeric_limits<T>::infinity();
  if (from[0] + from[1] == nothing) return;
  if (into[0] + into[1] == nothing) return (void)std::ranges::copy(from, into.begin());
  std::span<const T> a = from, b = into;
  if (std::ranges::lexicographical_compare(a, b)) std::swap(a, b);
  const T top = std::max(a[0] + a[1], b[0] + b[1]);
  const auto weight = [&](std::span<const T> of) {
    return std::exp((of[0] == top ? 0 : double{of[0]} - top) + of[1]);
  };
  const double weight_a = weight(a), weight_b = weight(b), total = weight_a + weight_b;
  for (std::size_t j = 2; j < into.size(); ++j)
    into[j] = static_cast<T>(weight_a / total * a[j] + weight_b / total * b[j]);
  into[0] = top;
  into[1] = static_cast<T>(std::log(total));
}

}  // namespace sinew::detail
