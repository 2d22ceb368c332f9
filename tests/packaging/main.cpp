#include <cmath>

#include "app.hpp"

// Succeeds only if the part that counts launches shares its runtime with the part that makes them.
int main() {
  const bool fresh = !has_launched();
  const bool learnt = std::abs(unit_after_a_constant_stream(0.25F) - 0.25F) < 1e-5F;
  return fresh && learnt && has_launched() ? 0 : 1;
}
