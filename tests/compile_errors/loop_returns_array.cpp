// error: use any(e) or all(e)
#include "sinew/sinew.hpp"

using namespace sinew;

void misuse(const vector<float>& v) {
  loop(3, [&] { return v > 0; });
}
