// The conversions between Python's objects and the graph's, and the parts of the module.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/stl/detail/nb_list.h>

#include "array.hpp"
#include "evaluate.hpp"

namespace sinew::detail::lazy {

namespace nb = nanobind;

using array_class = nb::class_<array>;
/// For the functions that add to the graph.
using recorded = nb::call_guard<bound_pending_work>;

nb::object from_numpy(const char* name);
/// NumPy's dtype, and its name.
nb::handle dtype_of(element_type type);
const char* dtype_name(element_type type);
/// Throws `TypeError` unless `dtype` names one of the standard's types.
element_type element_type_of(nb::handle dtype);

/// The array that `object` is, or null.
array* as_array(nb::handle object);
/// The value of an array, a NumPy array or a number.
node_ref node_of(nb::handle object);
nodes nodes_of(nb::handle objects);
/// Whether `node_of` takes `object`.
bool is_operand(nb::handle object);

/// `object` if it is a number of Python's, the same for one of NumPy's, and otherwise null.
nb::object as_scalar(nb::handle object);
/// The default type for a number of Python's.
element_type scalar_type(nb::handle scalar);
/// Whether the Python integer `scalar` is a value of the integer `type`.
bool fits(nb::handle scalar, element_type type);
/// Throws `OverflowError` for an integer that does not fit.
node_ref scalar_as(nb::handle scalar, element_type type);

void bind_host(nb::module_& module, array_class& arrays);
void bind_elementwise(nb::module_& module, array_class& arrays);
void bind_indexing(nb::module_& module, array_class& arrays);
void bind_operations(nb::module_& module, array_class& arrays);
void bind_functions(nb::module_& module);

}  // namespace sinew::detail::lazy

namespace nanobind::detail {

/// It converts only once the call is made, where it may throw an error that names the cause.
template <>
struct type_caster<sinew::detail::lazy::node_ref> {
  using Value = sinew::detail::lazy::node_ref;
  static constexpr auto Name = const_name("Array");
  template <class>
  using Cast = Value;
  template <class>
  static constexpr bool can_cast() {
    return true;
  }

  bool from_python(handle given, std::uint32_t /*flags*/, cleanup_list* /*cleanup*/) noexcept {
    source = given;
    return true;
  }
  explicit operator Value() const { return sinew::detail::lazy::node_of(source); }

  static handle from_cpp(Value value, rv_policy /*policy*/, cleanup_list* cleanup) noexcept {
    using sinew::detail::lazy::array;
    return make_caster<array>::from_cpp(array(std::move(value)), rv_policy::move, cleanup);
  }

  handle source;
};

template <class T>
struct type_caster<sinew::detail::list<T>> : list_caster<sinew::detail::list<T>, T> {};

}  // namespace nanobind::detail
