// error: when takes a single condition
#include "sinew/sinew.hpp"

using namespace sinew;

void misuse(vector<float>& v) {
  when(v > 0, [&] { v = 0; });
}
