#include "bindings.hpp"

#include "common.hpp"

void sinew::python::bind_estimators(nanobind::module_& core) {
  nanobind::module_ module = core.def_submodule("_estimators", "The C++ side of sinew.estimators.");
  module.def("device_kind", estimators::unlocked(+[] { return current_device_info().kind; }));
  estimators::bind_clusters(module);
  estimators::bind_grnn(module);
  estimators::bind_maps(module);
  estimators::bind_neocognitron(module);
  estimators::bind_perceptron(module);
}
