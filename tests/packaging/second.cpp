#include <sinew/sinew.hpp>

#include "app.hpp"

bool has_launched() { return sinew::profiler::number_launches() > 0; }
