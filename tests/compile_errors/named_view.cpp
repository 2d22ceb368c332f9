// error: deleted
#include "sinew/sinew.hpp"

using namespace sinew;

void misuse(matrix<float>& m, const vector<float>& v) {
  auto row = m[0];
  row = v;
}
