// The table of operations, through which code that knows only a node's kind reaches its rules.
#pragma once

#include <array>
#include <string>

#include "sinew/graph/attribute_text.hpp"
#include "sinew/graph/ops.hpp"

namespace sinew::detail {

struct op_row {
  const char* name;
  const char* attribute_names;
  /// Adds the operation whose attributes `from` reads next.
  value (*add)(builder& nodes, attribute_reader& from, const values& x, const signature& given);
  void (*skip)(attribute_reader& from);
  signature (*infer)(const node& made, const values& x);
  void (*print)(const node& made, attribute_printer& to);
};

template <class Op>
struct op_entry {
  static value add(builder& nodes, attribute_reader& from, const values& x,
                   const signature& given) {
    return nodes.add(from.read<Op>(), x, given);
  }
  static void skip(attribute_reader& from) { (void)from.read<Op>(); }
  static signature infer(const node& made, const values& x) {
    return signature_of(made.as<Op>(), x, made);
  }
  static void print(const node& made, attribute_printer& to) { made.as<Op>().visit(to); }

  static constexpr op_row row(const char* name) {
    return {name, Op::attribute_names, add, skip, infer, print};
  }
};

#define SINEW_ROW(name) op_entry<op::name>::row(#name),
inline constexpr std::array op_table{SINEW_PRIMITIVE_NODES(SINEW_ROW)
                                         SINEW_COMPOSITE_NODES(SINEW_ROW)};
#undef SINEW_ROW

inline const op_row& row_of(node_kind kind) { return op_table[static_cast<std::size_t>(kind)]; }

/// Adds the operation of `like`, a node of another graph, with the operands `x`.
inline value add_like(builder& nodes, const node& like, const values& x, const signature& given) {
  attribute_reader attributes{like.attributes.begin()};
  return row_of(like.kind).add(nodes, attributes, x, given);
}

}  // namespace sinew::detail
