#include "subscripts.hpp"

#include <fmt/core.h>

namespace sinew::detail::lazy {
namespace {

Py_ssize_t integer_of(nb::handle given) {
  const Py_ssize_t index = PyNumber_AsSsize_t(given.ptr(), PyExc_IndexError);
  if (index == -1 && PyErr_Occurred() != nullptr) throw nb::python_error();
  return index;
}

/// Anything that NumPy makes an array of.
subscript from_host(nb::handle item) {
  using enum subscript::kind;
  const nb::object given = from_numpy("asarray")(item);
  const char dtype_kind = *nb::str(given.attr("dtype").attr("kind")).c_str();
  if (dtype_kind == 'b') return {mask, node_of(given)};
  if (nb::cast<std::int64_t>(given.attr("size")) == 0)
    return {indices, node_of(given.attr("astype")("int64"))};
  if (dtype_kind != 'i' && dtype_kind != 'u') {
    throw nb::index_error(fmt::format("an index is an integer, a slice, None, ..., or an array of "
                                      "integers or of bool, and not {}.",
                                      nb::repr(item).c_str())
                              .c_str());
  }
  if (nb::cast<int>(given.attr("ndim")) == 0) return {integer, {}, integer_of(given)};
  return {.is = indices,
          .values = node_of(given),
          .start = integer_of(given.attr("min")()),
          .stop = integer_of(given.attr("max")()),
          .is_from_host = true};
}

subscript subscript_of(nb::handle item) {
  using enum subscript::kind;
  if (PyLong_CheckExact(item.ptr())) return {integer, {}, integer_of(item)};
  if (PySlice_Check(item.ptr())) {
    subscript made{slice};
    if (PySlice_Unpack(item.ptr(), &made.start, &made.stop, &made.step) != 0)
      throw nb::python_error();
    return made;
  }
  if (item.is_none()) return {new_axis};
  if (item.is(nb::ellipsis())) return {ellipsis};
  array* const index = as_array(item);
  if (index == nullptr) return from_host(item);
  return {index->value()->type == element_type::boolean ? mask : indices, index->value()};
}

}  // namespace

list<subscript> subscripts_of(nb::handle key) {
  if (!PyTuple_Check(key.ptr())) return {subscript_of(key)};
  list<subscript> all;
  for (const nb::handle item : nb::borrow<nb::tuple>(key)) all.push_back(subscript_of(item));
  return all;
}

lookup_key words_of(const list<subscript>& key) {
  lookup_key words{key.count()};
  for (const subscript& each : key) {
    const auto serial =
        static_cast<Py_ssize_t>(each.values.get() != nullptr ? each.values->serial : 0);
    for (const Py_ssize_t word :
         {static_cast<Py_ssize_t>(each.is), serial, each.start, each.stop, each.step})
      words.push_back(word);
  }
  return words;
}

}  // namespace sinew::detail::lazy
