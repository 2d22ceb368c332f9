// The C++ side of sinew.estimators.
#pragma once

#include <nanobind/nanobind.h>

namespace sinew::python {

/// Adds the private submodule `_estimators`, whose stub is sinew/estimators/_native.pyi.
void bind_estimators(nanobind::module_& core);

}  // namespace sinew::python
