// Brings in the compiler: graph/, kernel/ and plan/. It runs once for each new statement, so a
// header-only program does not spend its own build on optimising it.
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
#include <numeric>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "sinew/base/error.hpp"
#include "sinew/base/list.hpp"

#if defined(__OPTIMIZE__) && !defined(__clang__) && !defined(SINEW_SEPARATE_COMPILATION)
#define SINEW_LIGHTLY_OPTIMISED
#pragma GCC push_options
#pragma GCC optimize("Og", "no-inline")
#endif

#include "sinew/graph/decode.hpp"
#include "sinew/plan/planner.hpp"

#ifdef SINEW_LIGHTLY_OPTIMISED
#undef SINEW_LIGHTLY_OPTIMISED
#pragma GCC pop_options
#endif
