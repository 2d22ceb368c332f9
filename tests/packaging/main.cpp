#include "app.hpp"

// Succeeds only if the part that counts launches shares its runtime with the part that makes them.
int main() { return !has_launched() && sum_of_squares() == 25 && has_launched() ? 0 : 1; }
