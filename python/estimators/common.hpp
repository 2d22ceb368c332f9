// What the estimators' bindings share: calls without the GIL, and what such a call may use to copy
// arrays between NumPy and the device, and to answer Ctrl-C.
#pragma once

#include <fmt/core.h>
#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <map>
#include <span>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "sinew/row_blocks.hpp"
#include "sinew/sinew.hpp"

namespace sinew::estimators {

namespace nb = nanobind;
using nb::literals::operator""_a;

/// Makes `function` release the GIL, and raise ValueError where an algorithm refuses its input.
template <class Result, class... Arguments>
auto unlocked(Result (*function)(Arguments...)) {
  return [function](Arguments... arguments) -> Result {
    try {
      const nb::gil_scoped_release released;
      return function(std::forward<Arguments>(arguments)...);
    } catch (const error& cause) {
      const bool is_device_fault = dynamic_cast<const device_error*>(&cause) != nullptr ||
                                   dynamic_cast<const out_of_memory*>(&cause) != nullptr;
      if (is_device_fault) throw;
      throw nb::value_error(cause.what());
    }
  };
}

/// An array from Python, which nanobind makes contiguous if it is not.
using input = nb::ndarray<nb::ro, nb::c_contig, nb::device::cpu>;
using output = nb::ndarray<nb::numpy>;
using named_inputs = std::map<std::string, input>;
using named_outputs = std::map<std::string, output>;

template <class T>
std::span<const T> elements_of(const input& from, std::size_t rank) {
  if (from.dtype() != nb::dtype<T>() || from.ndim() != rank) {
    throw shape_error(fmt::format("expected an array of {} axes with elements of {} bits.", rank,
                                  nb::dtype<T>().bits));
  }
  return {static_cast<const T*>(from.data()), from.size()};
}

template <class Container = matrix<float>>
Container to_device(const input& from) {
  const auto elements = elements_of<typename Container::value_type>(from, Container::rank);
  return [&]<std::size_t... Axis>(std::index_sequence<Axis...>) {
    return Container(from.shape(Axis)..., elements);
  }
  (std::make_index_sequence<Container::rank>());
}

/// Rows that stay on the host if the device lacks the room.
inline row_blocks to_row_blocks(const input& from) {
  const auto elements = elements_of<float>(from, 2);
  return {static_cast<std::int64_t>(from.shape(1)), {elements.begin(), elements.end()}};
}

template <element T, std::int64_t... Extents>
output to_numpy(const tensor<T, Extents...>& from) {
  auto elements = detail::host_array<T>(from.size());
  copy_to(from, std::span(elements.get(), static_cast<std::size_t>(from.size())));
  const auto extents = from.shape();
  const std::vector<std::size_t> shape(extents.begin(), extents.end());
  const nb::gil_scoped_acquire gil;
  const nb::capsule owner(elements.get(), [](void* at) noexcept { delete[] static_cast<T*>(at); });
  return {elements.release(), shape.size(), shape.data(), owner, nullptr, nb::dtype<T>()};
}

/// `visit(f)` calls `f(name, container)` for each container of a model's state.
template <class Visit>
named_outputs save_state(const Visit& visit) {
  named_outputs saved;
  visit([&](const std::string& name, const auto& each) { saved[name] = to_numpy(each); });
  return saved;
}

template <class Visit>
void load_state(const named_inputs& saved, const Visit& visit) {
  visit([&]<class Container>(const std::string& name, Container& each) {
    if (!saved.contains(name)) throw error(fmt::format("the saved state has no {}.", name));
    each = to_device<Container>(saved.at(name));
  });
}

/// Throws what Python's signal handlers raise, such as KeyboardInterrupt.
inline void check_signals() {
  const nb::gil_scoped_acquire gil;
  if (PyErr_CheckSignals() != 0) throw nb::python_error();
}

void bind_clusters(nb::module_& module);
void bind_grnn(nb::module_& module);
void bind_maps(nb::module_& module);
void bind_neocognitron(nb::module_& module);
void bind_perceptron(nb::module_& module);

}  // namespace sinew::estimators
