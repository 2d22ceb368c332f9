// A loop that multiplies by a matrix and by its transpose, with its result from the host.
#pragma once

#include <sinew/sinew.hpp>
#include <vector>

namespace sinew::test {

class there_and_back {
 public:
  vector<int> state;

  there_and_back(int rows, int cols)
      : state(iota<int>(cols)), m_(entry(iota<int>(rows).as_column(), iota<int>(cols))) {}

  void operator()() {
    loop(steps, [&](auto t) {
      const vector<int> image = (matmul(m_, state) + t) % 97;
      state = matmul(image, m_) % 89;
    });
  }

  /// The state after one run.
  [[nodiscard]] std::vector<int> expected() const {
    std::vector<int> now = to_vector(iota<int>(m_.cols()));
    for (int t = 0; t < steps; ++t) {
      std::vector<int> next(now.size());
      for (int i = 0; i < m_.rows(); ++i) {
        int image = t;
        for (int j = 0; const int x : now) image += entry(i, j++) * x;
        for (int j = 0; int& x : next) x += image % 97 * entry(i, j++);
      }
      for (int& x : next) x %= 89;
      now = next;
    }
    return now;
  }

 private:
  static constexpr int steps = 3;
  static constexpr auto entry = [](const auto& i, const auto& j) {
    return (i * 31 + j * j + i * j) % 101;
  };

  matrix<int> m_;
};

}  // namespace sinew::test
