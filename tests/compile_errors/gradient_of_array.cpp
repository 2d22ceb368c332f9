// error: gives a scalar
#include "sinew/sinew.hpp"

using namespace sinew;

vector<float> slopes(const vector<float>& x) {
  return grad([](const auto& v) { return square(v); }, x);
}
