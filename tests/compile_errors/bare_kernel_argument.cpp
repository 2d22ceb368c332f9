// error: pass an array to a kernel as in(a)
#include "sinew/sinew.hpp"

using namespace sinew;

void misuse(const kernel& k, vector<float>& v) { k.launch(1, 1, v); }
