#include <sinew/sinew.hpp>

#include "app.hpp"

float sum_of_squares() {
  const sinew::vector<float> sides{3, 4};
  return sum(square(sides)).value();
}
