// error: a reduction takes each axis once
#include "sinew/sinew.hpp"

using namespace sinew;

void misuse(const matrix<float>& m) { (void)sum<1, -1>(m); }
