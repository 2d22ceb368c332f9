// error: bit operations take integers
#include "sinew/sinew.hpp"

using namespace sinew;

void misuse(const vector<float>& v) { (void)(v & 1); }
