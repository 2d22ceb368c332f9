#include <nanobind/nanobind.h>

#include "sinew/base/config.hpp"

#if __has_include("../estimators/bindings.hpp")
#include "../estimators/bindings.hpp"
#endif

NB_MODULE(_core, module) {
  module.attr("__version__") = sinew::version.data();
#if __has_include("../estimators/bindings.hpp")
  sinew::python::bind_estimators(module);
#endif
}
