// error: no match for 'operator='
#include "sinew/sinew.hpp"

using namespace sinew;

void misuse(const matrix<float>& m) { m[0][1] = 9; }
