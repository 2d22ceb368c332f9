#include <sinew/sinew.hpp>

int main() {
  const sinew::matrix<float> map = sinew::uniform<float>(1, 800, 4);
  const sinew::vector<float> x{0.1F, 0.2F, 0.3F, 0.4F};
  const sinew::vector<float> distances = sinew::sum<1>(square(map - x));
  const auto winner = argmin(distances);
  fmt::print("unit {} is at {}\n", winner, map[winner]);
}
