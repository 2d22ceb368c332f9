// Brings in the compiler: graph/, passes/, kernel/, schedule/ and plan/. It runs once for each new
// statement, so a header-only program does not spend its own build on optimising it.
#pragma once

// All that those folders include from elsewhere comes first, and keeps the program's options.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <climits>
#include <cmath>
#include <cstdint>
#include <iterator>
#include <limits>
#include <memory>
#include <numbers>
#include <numeric>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "sinew/base/config.hpp"
#include "sinew/base/error.hpp"
#include "sinew/base/key_map.hpp"
#include "sinew/base/list.hpp"
#include "sinew/graph/ops.hpp"

#ifdef SINEW_SPARES_OPTIMISER
#pragma GCC push_options
#pragma GCC optimize("O0")
#endif

#include "sinew/graph/decode.hpp"
#include "sinew/passes/differentiate.hpp"
#include "sinew/plan/planner.hpp"

#ifdef SINEW_SPARES_OPTIMISER
#pragma GCC pop_options
#endif
