// error: there is no such axis
#include "sinew/sinew.hpp"

using namespace sinew;

void misuse(const matrix<float>& m) { (void)sum<2>(m); }
