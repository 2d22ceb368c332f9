// error: where(mask, a, b) for a mask
#include "sinew/sinew.hpp"

using namespace sinew;

void misuse(const vector<float>& v) { (void)v[v > 0]; }
