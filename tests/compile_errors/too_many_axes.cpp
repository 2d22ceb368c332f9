// error: the right side has more axes than its target
#include "sinew/sinew.hpp"

using namespace sinew;

void misuse(vector<float>& v, const matrix<float>& m) { v = m + 1; }
