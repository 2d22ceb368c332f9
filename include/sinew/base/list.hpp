// The containers that the compiler is built from.
#pragma once

#include <cstddef>
#include <cstdint>
#include <iterator>
#include <span>
#include <unordered_map>
#include <vector>

namespace sinew::detail {

/// A vector indexed by signed ids, as all of the compiler's tables are.
template <class T>
class list : public std::vector<T> {
 public:
  // None of these is inlined. They are most of the compiler's code, and a header-only program
  // would spend seconds on optimising their copies.
  list() = default;
  [[gnu::noinline]] list(std::initializer_list<T> values) : std::vector<T>(values) {}
  [[gnu::noinline]] explicit list(std::size_t count, const T& value = T()) : std::vector<T>(count, value) {}
  template <std::input_iterator Iterator>
  [[gnu::noinline]] list(Iterator first, Iterator last) : std::vector<T>(first, last) {}
  [[gnu::noinline]] list(const list&) = default;
  [[gnu::noinline]] list(list&&) noexcept = default;
  [[gnu::noinline]] list& operator=(const list&) = default;
  [[gnu::noinline]] list& operator=(list&&) noexcept = default;
  [[gnu::noinline]] ~list() = default;
  [[gnu::noinline]] void push_back(T value) { this->emplace_back(std::move(value)); }

  static list filled(std::int64_t count, const T& value) {
    return list(static_cast<std::size_t>(count), value);
  }

  T& operator[](std::int64_t i) { return this->data()[i]; }
  const T& operator[](std::int64_t i) const { return this->data()[i]; }
  [[nodiscard]] int count() const { return static_cast<int>(this->size()); }

  /// The position of `value`, or -1.
  [[nodiscard]] int find(const T& value) const {
    for (int i = 0; i < count(); ++i) {
      if ((*this)[i] == value) return i;
    }
    return -1;
  }
  [[nodiscard]] bool contains(const T& value) const { return find(value) >= 0; }

  /// Appends `value` unless it is there already, and gives its position.
  [[gnu::noinline]] int include(const T& value) {
    const int at = find(value);
    if (at >= 0) return at;
    this->push_back(value);
    return count() - 1;
  }
  [[gnu::noinline]] void append(const list& more) { for (const T& each : more) push_back(each); }
  [[nodiscard]] list part(int from, int to) const {
    return list(this->begin() + from, this->begin() + to);
  }
};

/// Shapes, and the keys of every table that compares structure.
using words = list<std::int64_t>;

struct words_hash {
  std::size_t operator()(const words& key) const {
    std::uint64_t hash = 0;
    for (const std::int64_t word : key) {
      hash = ((hash << 5U | hash >> 59U) ^ static_cast<std::uint64_t>(word)) * 0x9e3779b97f4a7c15U;
    }
    return hash ^ hash >> 32U;
  }
};

template <class Value>
using words_map = std::unordered_map<words, Value, words_hash>;

constexpr std::int64_t product(std::span<const std::int64_t> factors) {
  std::int64_t result = 1;
  for (const std::int64_t factor : factors) result *= factor;
  return result;
}

constexpr std::int64_t divide_up(std::int64_t a, std::int64_t b) { return (a + b - 1) / b; }

}  // namespace sinew::detail
