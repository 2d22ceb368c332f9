// error: this one is an integer
#include "sinew/sinew.hpp"

using namespace sinew;

vector<float> slopes(const vector<int>& x) {
  return grad([](const auto& v) { return mean(v); }, x);
}
