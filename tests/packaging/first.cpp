#include <sinew/algorithms/ubisom.hpp>

#include "app.hpp"

float unit_after_a_constant_stream(float value) {
  sinew::ubisom som(1, {.rows = 1, .cols = 1});
  som.train(sinew::matrix<float>(500, 1).fill(value));
  return som.map()[0][0];
}
