// Brings in the builder and every operation. Only the attributes are used by a warm statement, so
// a header-only program does not spend its own build on optimising the rest.
#pragma once

// All that those headers include from elsewhere comes first, and keeps the program's options.
#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include <optional>
#include <string>
#include <utility>

#include "sinew/base/callback.hpp"
#include "sinew/base/config.hpp"
#include "sinew/base/error.hpp"
#include "sinew/base/key_map.hpp"
#include "sinew/base/matrix_units.hpp"
#include "sinew/base/shape_text.hpp"
#include "sinew/graph/shape.hpp"
#include "sinew/graph/tape.hpp"
#include "sinew/graph/types.hpp"

#ifdef SINEW_SPARES_OPTIMISER
#pragma GCC push_options
#pragma GCC optimize("O0")
#endif

#include "sinew/graph/ops/complex.hpp"
#include "sinew/graph/ops/compress.hpp"
#include "sinew/graph/ops/contract.hpp"
#include "sinew/graph/ops/control.hpp"
#include "sinew/graph/ops/conv.hpp"
#include "sinew/graph/ops/einsum.hpp"
#include "sinew/graph/ops/elementwise.hpp"
#include "sinew/graph/ops/gradients.hpp"
#include "sinew/graph/ops/indexing.hpp"
#include "sinew/graph/ops/layout.hpp"
#include "sinew/graph/ops/memory.hpp"
#include "sinew/graph/ops/moving.hpp"
#include "sinew/graph/ops/order.hpp"
#include "sinew/graph/ops/random.hpp"
#include "sinew/graph/ops/reductions.hpp"
#include "sinew/graph/ops/scan.hpp"
#include "sinew/graph/ops/scatter.hpp"
#include "sinew/graph/ops/segments.hpp"
#include "sinew/graph/ops/softmax.hpp"
#include "sinew/graph/ops/sources.hpp"
#include "sinew/graph/ops/statistics.hpp"

#ifdef SINEW_SPARES_OPTIMISER
#pragma GCC pop_options
#endif
