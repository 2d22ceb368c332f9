// Moves an algorithm's state between the device and a model file. A state is any type whose
// `visit(f)` calls `f(name, container)` for each of its containers.
#pragma once

#include <string>
#include <vector>

#include "common/model_file.hpp"

namespace app {

template <class Container>
std::vector<std::int64_t> extents_of(const Container& container) {
  const auto shape = container.shape();
  return {shape.begin(), shape.end()};
}

template <class State>
void put_state(model_file& file, const State& state) {
  state.visit([&](const std::string& name, const auto& container) {
    file.put_array("state." + name, extents_of(container), to_vector(container));
  });
}

/// Fills `state`, whose containers must already have the shapes that are expected.
template <class State>
void load_state(const model_file& file, State& state) {
  state.visit([&]<class Container>(const std::string& name, Container& container) {
    using element = typename Container::value_type;
    container.assign(file.array<element>("state." + name, extents_of(container)));
  });
}

}  // namespace app
