// error: the static extents of these operands do not broadcast
#include "sinew/sinew.hpp"

using namespace sinew;

void misuse(const array<float, 3>& a, const array<float, 4>& b) { (void)(a + b); }
