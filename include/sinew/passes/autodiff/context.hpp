// What differentiation needs to know beside the graph.
#pragma once

#include <string>

#include "sinew/base/list.hpp"

namespace sinew::detail {

class graph_rewrite;
struct cost_context;

struct gradient_options {
  /// `differentiate`. Only a program that asks for a gradient refers to it, and compiles it.
  void (*pass)(graph_rewrite&, const cost_context&, const gradient_options&) = nullptr;
  /// The most memory that the values which loops keep for their backward passes may take.
  std::int64_t tape_bytes = INT64_MAX;
  list<std::string> kernel_names{};  ///< Of the user's own kernels, for errors.
};

}  // namespace sinew::detail
