// The operations that are neither elementwise nor views.
#pragma once

#include "node.hpp"

namespace sinew::detail::lazy {

/// The row-major positions of the true elements. It waits for the device, to learn their number.
node_ref flat_nonzero(const node_ref& mask);

}  // namespace sinew::detail::lazy
