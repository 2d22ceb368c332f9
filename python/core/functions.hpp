// Functions: pieces of tape with parameters. Python's traced functions, loops, gradients and the
// library's own templates all reach the graph as calls of one.
#pragma once

#include <optional>

#include "sinew/exec/gradients.hpp"
#include "sinew/expr/node.hpp"
#include "subgraph.hpp"

namespace sinew::detail::lazy {

/// Writes a function as a region of the library, which never runs.
class function_writer {
 public:
  /// It takes arguments like these.
  explicit function_writer(const nodes& arguments);

  function made;
  list<int> parameters;

  [[nodiscard]] static recorder& tape() { return statement().tape(); }
  [[nodiscard]] region_scope& region() { return region_; }

  void add_result(int on_tape, const signature& of);
  [[nodiscard]] std::shared_ptr<const function> finish();

  /// A parameter, as an expression for the library's templates.
  template <class T, int Rank>
  [[nodiscard]] auto parameter(int index, const dims& shape) const {
    using shape_type = decltype(as_type<extents::unknown(Rank)>());
    return leaf<shape_type, T>({{}, parameters[index], tape().region}, extents_view(shape));
  }
  template <expression E>
  void add_result(const E& e) {
    const int on_tape = record(e, statement().tape());
    add_result(on_tape, {type_of<value_t<E>>, dims(e.shape().begin(), e.shape().end())});
  }

 private:
  region_scope region_;
  std::optional<function_scope> differentiated_;
};

nodes call(const std::shared_ptr<const function>& callee, nodes arguments);

}  // namespace sinew::detail::lazy
