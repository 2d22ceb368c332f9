#pragma once

#include <cstddef>

namespace sinew::test {

/// How many times this thread has called `operator new`.
std::size_t heap_allocations();

}  // namespace sinew::test
