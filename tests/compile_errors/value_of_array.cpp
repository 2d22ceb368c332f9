// error: value() reads a single element
#include "sinew/sinew.hpp"

using namespace sinew;

void misuse(const vector<float>& v) { (void)v.value(); }
