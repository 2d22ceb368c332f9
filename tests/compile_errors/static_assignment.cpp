// error: the static extents of the right side do not fit its target
#include "sinew/sinew.hpp"

using namespace sinew;

void misuse(array<float, 3>& a, const array<float, 4>& b) { a = b; }
