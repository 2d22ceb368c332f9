// Matrix products: a call to CLBlast where that is faster, and otherwise a product and a sum.
#pragma once

#include "sinew/base/reducer_kind.hpp"
#include "sinew/graph/graph.hpp"

namespace sinew::detail {

/// CLBlast pads and transposes its operands first, which pays only for large ones. It stores the
/// product, so that must not be far larger than they are, and it sums in one chain, which must not
/// be so long that it drifts.
inline bool suits_blas(std::int64_t m, std::int64_t n, std::int64_t k) {
  return std::min({m, n, k}) >= 1024 && k <= 16384 && m * n <= 4 * k * (m + n);
}

/// The product of the matrices `a` and `b`, which have one element type.
inline int matrix_product(graph& nodes, int scope, int a, int b, bool with_blas) {
  const element_type type = nodes[a].type;
  const std::int64_t m = nodes[a].shape[0];
  const std::int64_t k = nodes[a].shape[1];
  const std::int64_t n = nodes[b].shape[1];
  node call{node_kind::opaque,
            element_type::i32,
            {},
            {},
            {static_cast<int>(library_call::gemm), static_cast<int>(type), m, n, k},
            scope};
  for (int operand : {a, b}) {
    const bool transposed =
        nodes[operand].is(node_kind::permute) && nodes[operand].parameters == words{1, 0};
    if (transposed) operand = nodes[operand].operands[0];
    with_blas &= nodes.lies_in_memory(operand);
    call.operands.push_back(nodes[operand].is(node_kind::reshape) ? nodes[operand].operands[0]
                                                                  : operand);
    call.parameters.push_back(transposed ? 1 : 0);
  }
  if (with_blas && is_floating(type) && suits_blas(m, n, k)) {
    call.operands.push_back(nodes.add({node_kind::undefined, type, {m, n}, {}, {a, b, 0}, scope}));
    return nodes.add({node_kind::result, type, {m, n}, {nodes.add(call), call.operands[2]}, {2}});
  }
  const int terms =
      nodes.map(operation::multiply, nodes.broadcast(nodes.reshape(a, {m, k, 1}), {m, k, n}),
                nodes.broadcast(b, {m, k, n}));
  const int sum = nodes.add({node_kind::reduce,
                             type,
                             {m, n},
                             {terms},
                             {static_cast<int>(reducer_kind::sum), 2, 0},
                             nodes.innermost_when(scope)});
  return nodes.add({node_kind::component, type, {m, n}, {sum}, {0}});
}

}  // namespace sinew::detail
