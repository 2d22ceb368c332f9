// Between the host and the device: data types, numbers, uploads and downloads.
#include <fmt/core.h>
#include <nanobind/ndarray.h>

#include "binding.hpp"
#include "views.hpp"

namespace sinew::detail::lazy {
namespace {

/// In the order of `element_type`. The standard has no half floats.
constexpr std::array dtype_names{"bool",    "int8",   "uint8", "int16",     "uint16",
                                 "int32",   "uint32", "int64", "uint64",    "float32",
                                 "float64", "",       "",      "complex64", "complex128"};

/// They are set as the module loads, and never freed.
std::array<nb::handle, dtype_names.size()> dtypes;
nb::handle numpy_array, numpy_scalar, array_type;

using host_array = nb::ndarray<nb::c_contig, nb::device::cpu>;

node_ref upload(nb::handle object) {
  const element_type type = element_type_of(object.attr("dtype").attr("newbyteorder")("="));
  const nb::object plain = from_numpy("asarray")(object, dtype_of(type), "C");
  const auto elements = nb::cast<nb::ndarray<nb::ro, nb::c_contig, nb::device::cpu>>(plain);
  if (elements.ndim() == 0 && !is_complex(type)) {
    std::int64_t bytes = 0;
    std::memcpy(&bytes, elements.data(), elements.nbytes());
    return number_of(type, bytes);
  }
  storage_ref data;
  {
    const nb::gil_scoped_release others_run;
    data = uploaded_storage(elements.data(), elements.nbytes());
  }
  return stored_node({type, dims(elements.shape_ptr(), elements.shape_ptr() + elements.ndim())},
                     std::move(data));
}

nb::tuple shape_tuple(array& x) {
  PyObject* const extents = PyTuple_New(x.value()->rank());
  for (int a = 0; extents != nullptr && a < x.value()->rank(); ++a)
    PyTuple_SetItem(extents, a, PyLong_FromLongLong(x.value()->shape[a]));
  return nb::steal<nb::tuple>(extents);
}

nb::object download(array& x) {
  const node_ref value = x.value();
  nb::object copy = from_numpy("empty")(shape_tuple(x), dtype_of(value->type));
  read(value, nb::cast<host_array>(copy).data());
  return copy;
}

double real_of(double converted) {
  if (converted == -1 && PyErr_Occurred() != nullptr) throw nb::python_error();
  return converted;
}

}  // namespace

nb::object from_numpy(const char* name) { return nb::module_::import_("numpy").attr(name); }

nb::handle dtype_of(element_type type) { return dtypes.at(static_cast<std::size_t>(type)); }

const char* dtype_name(element_type type) { return dtype_names.at(static_cast<std::size_t>(type)); }

element_type element_type_of(nb::handle dtype) {
  for (std::size_t i = 0; i < dtypes.size(); ++i) {
    if (dtypes[i].is(dtype)) return static_cast<element_type>(i);
  }
  const nb::object named = from_numpy("dtype")(dtype);
  for (std::size_t i = 0; i < dtypes.size(); ++i) {
    if (dtypes[i].is_valid() && dtypes[i].equal(named)) return static_cast<element_type>(i);
  }
  throw nb::type_error(fmt::format("Sinew has no data type {}. It has bool, integers, float32, "
                                   "float64, complex64 and complex128.",
                                   nb::str(named).c_str())
                           .c_str());
}

array* as_array(nb::handle object) {
  return object.type().is(array_type) && nb::inst_ready(object) ? nb::inst_ptr<array>(object)
                                                                : nullptr;
}

nb::object as_scalar(nb::handle object) {
  PyObject* const raw = object.ptr();
  if (as_array(object) != nullptr) return {};
  if (PyFloat_Check(raw) || PyLong_Check(raw) || PyComplex_Check(raw)) return nb::borrow(object);
  if (!nb::isinstance(object, numpy_scalar)) return {};
  const nb::object item = object.attr("item")();
  return nb::isinstance(item, numpy_scalar) ? nb::object(nb::float_(item)) : as_scalar(item);
}

bool is_operand(nb::handle object) {
  return as_array(object) != nullptr || as_scalar(object).is_valid() ||
         nb::isinstance(object, numpy_array);
}

node_ref node_of(nb::handle object) {
  if (array* given = as_array(object)) return given->value();
  if (nb::isinstance(object, numpy_array) || nb::isinstance(object, numpy_scalar))
    return upload(object);
  if (as_scalar(object).is_valid()) return scalar_as(object, scalar_type(object));
  throw nb::type_error(fmt::format("expected an array, not {}. Convert it with sinew.asarray.",
                                   nb::inst_name(object).c_str())
                           .c_str());
}

nodes nodes_of(nb::handle objects) {
  nodes all;
  for (const nb::handle each : objects) all.push_back(node_of(each));
  return all;
}

element_type scalar_type(nb::handle scalar) {
  using enum element_type;
  if (PyBool_Check(scalar.ptr())) return boolean;
  return PyLong_Check(scalar.ptr()) ? i64 : PyFloat_Check(scalar.ptr()) ? f32 : c64;
}

bool fits(nb::handle scalar, element_type type) {
  int overflow = 0;
  const std::int64_t value = PyLong_AsLongLongAndOverflow(scalar.ptr(), &overflow);
  if (type == element_type::u64) return overflow > 0 ? scalar <= nb::int_(UINT64_MAX) : value >= 0;
  return overflow == 0 && value >= integer_limit(type, false) && value <= integer_limit(type, true);
}

node_ref scalar_as(nb::handle scalar, element_type type) {
  PyObject* const raw = scalar.ptr();
  const auto real = [&](double value) {
    return part_type(type) == element_type::f64 ? number_of(value)
                                                : number_of(static_cast<float>(value));
  };
  if (type == element_type::boolean) return number_of(PyObject_IsTrue(raw) == 1);
  if (PyComplex_Check(raw) && is_complex(type)) {
    return make(op::make_complex{}, {type},
                {real(PyComplex_RealAsDouble(raw)), real(PyComplex_ImagAsDouble(raw))});
  }
  if (is_floating(part_type(type))) return converted(real(real_of(PyFloat_AsDouble(raw))), type);
  const nb::int_ whole(scalar);
  if (!fits(whole, type)) {
    throw std::overflow_error(
        fmt::format("the integer {} does not fit {}.", nb::str(whole).c_str(), dtype_name(type)));
  }
  return number_of(type, static_cast<std::int64_t>(PyLong_AsUnsignedLongLongMask(whole.ptr())));
}

void bind_host(nb::module_& module, array_class& arrays) {
  for (std::size_t i = 0; i < dtypes.size(); ++i) {
    if (*dtype_names[i] != 0) dtypes[i] = from_numpy("dtype")(dtype_names[i]).release();
  }
  numpy_array = from_numpy("ndarray").release();
  numpy_scalar = from_numpy("generic").release();
  array_type = arrays;

  arrays.def_prop_ro("shape", shape_tuple)
      .def_prop_ro("ndim", [](array& x) { return x.value()->rank(); })
      .def_prop_ro("size", [](array& x) { return x.value()->size(); })
      .def_prop_ro("dtype", [](array& x) { return dtype_of(x.value()->type); })
      .def_prop_ro("_is_traced", [](array& x) { return x.value()->trace != 0; });
  module.def("download", download)
      .def(
          "copy", [](node_ref x) { return x; }, recorded())
      .def("checked_dtype", [](nb::handle dtype) { return dtype_of(element_type_of(dtype)); });
}

}  // namespace sinew::detail::lazy
