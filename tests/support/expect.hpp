// Compares expressions with their elements, many in one region: each kernel costs a compilation.
#pragma once

#include <cmath>
#include <functional>
#include <limits>
#include <memory>
#include <vector>

#include "sinew/sinew.hpp"
#include "support/catch.hpp"

namespace sinew::test {

inline constexpr float inf = std::numeric_limits<float>::infinity();
inline constexpr float not_a_number = std::numeric_limits<float>::quiet_NaN();

/// Whether the expression type `E` has elements of type `T`.
template <class E, class T>
inline constexpr bool gives = std::is_same_v<typename E::value_type, T>;

class expectations {
 public:
  template <class E>
  using elements = std::vector<typename E::value_type>;

  /// `e` has these elements in row-major order. NaN matches NaN.
  template <expression E>
  void operator()(const E& e, const elements<E>& expected, int line = __builtin_LINE()) {
    add<typename E::value_type>(reshape(e, e.size()), expected, 0, line);
  }

  /// As above, to about five digits.
  template <expression E>
  void near(const E& e, const elements<E>& expected, int line = __builtin_LINE()) {
    add<typename E::value_type>(reshape(e, e.size()), expected, 1e-5, line);
  }

  void check() const {
    for (const auto& each : checks_) each();
  }

 private:
  template <class T>
  void add(vector<T> computed, const std::vector<T>& expected, double tolerance, int line) {
    const auto kept = std::make_shared<vector<T>>(std::move(computed));
    checks_.emplace_back([=] {
      const auto agree = [&](T a, T b) {
        const auto x = static_cast<double>(a);
        const auto y = static_cast<double>(b);
        return a == b || (std::isnan(x) && std::isnan(y)) ||
               std::abs(x - y) < tolerance * std::min(1 + std::abs(x), 1 + std::abs(y));
      };
      const std::vector<T> found = to_vector(*kept);
      CAPTURE(line, found, expected);
      CHECK(std::equal(found.begin(), found.end(), expected.begin(), expected.end(), agree));
    });
  }

  std::vector<std::function<void()>> checks_;
};

/// Calls `body(expect)` inside `fuse`, and then checks all that it expected.
inline void together(const std::function<void(expectations&)>& body) {
  expectations expect;
  fuse([&] { body(expect); });
  expect.check();
}

}  // namespace sinew::test
