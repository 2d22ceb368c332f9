// The module `sinew._core`.
#include <nanobind/stl/string.h>

#include "../estimators/bindings.hpp"
#include "binding.hpp"
#include "libraries.hpp"
#include "sinew/runtime/devices.hpp"
#include "sinew/runtime/profiler.hpp"

namespace sinew::detail::lazy {
namespace {

/// Any other error of the library is a `RuntimeError`.
void translate(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const shape_error& failure) {
    PyErr_SetString(PyExc_ValueError, failure.what());
  } catch (const out_of_memory& failure) {
    PyErr_SetString(PyExc_MemoryError, failure.what());
  }
}

void bind_libraries(nb::module_& module) {
  const auto factor = [](const std::string& name, nb::handle matrices) {
    return factored(name, nodes_of(matrices));
  };
  module.def("factor", factor, recorded());
#ifdef SINEW_HAS_VKFFT
  module.def("fft", fourier_transform, recorded());
#endif
}

void bind_device(nb::module_& module) {
  module.def("device_name", [] { return current_device_info().name; })
      .def("has_double", [] { return current_device_info().has_double; })
      .def("finish", finish, nb::call_guard<nb::gil_scoped_release>(),
           "Waits for all that is queued on the device. Only timing needs it.")
      .def("number_launches", profiler::number_launches)
      .def("number_compiles", profiler::number_compiles)
      .def("bytes_in_use", profiler::bytes_in_use)
      .def("peak_bytes", profiler::peak_bytes)
      .def("reset_peak", profiler::reset_peak);
}

void bind_all(nb::module_& module) {
  nb::set_leak_warnings(false);
  nb::register_exception_translator(translate);
  module.attr("__version__") = std::string(version);

  array_class arrays(module, "Array", "An array on the device, which is computed when it is read.",
                     nb::is_final(), nb::is_weak_referenceable());
  bind_host(module, arrays);
  bind_elementwise(module, arrays);
  bind_indexing(module, arrays);
  bind_operations(module, arrays);
  bind_functions(module);
  bind_libraries(module);
  bind_device(module);
  module.def("evaluate", [](nb::handle all) { evaluate(nodes_of(all)); })
      .def("explain", [](nb::handle all, bool graphs) { return explain(nodes_of(all), graphs); });
}

}  // namespace
}  // namespace sinew::detail::lazy

NB_MODULE(_core, module) {
  sinew::detail::lazy::bind_all(module);
  sinew::python::bind_estimators(module);
}
