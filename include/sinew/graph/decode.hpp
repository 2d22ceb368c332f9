// From a tape to a graph. The builder makes conversions and broadcasts explicit on the way.
#pragma once

#include <bit>
#include <span>

#include "sinew/graph/moving_axes.hpp"

namespace sinew::detail {

class decoder {
 public:
  /// `numbers` is the count of the statement's numbers.
  graph operator()(std::span<const std::int64_t> tape, std::span<const tape_output> outputs,
                   int numbers) {
    nodes_.tracks_weak_floats = true;
    nodes_.nodes.statement_numbers = numbers;
    attribute_reader cursor{tape.data()};
    while (cursor.next != tape.data() + tape.size()) {
      const auto header = std::bit_cast<tape_header>(*cursor.next++);
      const signature given{header.type, dims(cursor.next, cursor.next + header.rank)};
      cursor.next += header.rank;
      moving_values operands;
      values x;
      bool moves = header.kind == node_kind::moving_range;
      for (std::uint32_t i = 0; i < header.operands; ++i) {
        moves |= !operands.push_back(decoded_[*cursor.next]).lengths.empty();
        x.push_back(visible(*cursor.next++));
      }
      // The positions of a reduction depend on the lengths under it.
      moves |= header.kind == node_kind::component && x[0].operand(0).is(node_kind::prefix);
      const moving_value& made = decoded_.push_back(
          moves ? moving_decoder(nodes_, recorded(header.kind, cursor, given), operands)()
                : moving_value{add(header.kind, cursor, x, given)});
      require(made.all.type() == given.type && made.recorded_shape() == given.shape,
              row_of(header.kind).name, "the recorded type or shape is not what the rule gives", x);
    }
    for (const tape_output& each : outputs) {
      if (!decoded_[each.node].lengths.empty()) refuse_moving_range();
      nodes_.nodes.outputs.push_back(
          {visible(each.node).id, each.replaces < 0 ? -1 : decoded_[each.replaces].all.id});
    }
    return std::move(nodes_.nodes);
  }

 private:
  [[nodiscard]] value visible(std::int64_t on_tape) const {
    const value found = decoded_[on_tape].all;
    if (nodes_.nodes.encloses(found.data().scope, nodes_.scope)) return found;
    throw error(
        "an expression from inside a loop or when is used after it. Assign it to a container that "
        "is declared outside.");
  }

  /// The node whose attributes `cursor` reads next.
  static node recorded(node_kind kind, attribute_reader& cursor, const signature& given) {
    node made{given, kind};
    const std::int64_t* first = cursor.next;
    row_of(kind).skip(cursor);
    made.attributes = {first, cursor.next};
    return made;
  }

  value add(node_kind kind, attribute_reader& cursor, const values& x, const signature& given) {
    attribute_reader ahead = cursor;
    if (kind == node_kind::counter) nodes_.open_scope(ahead.read<op::counter>().conditional);
    if (kind == node_kind::loop) nodes_.close_scope();
    nodes_.awaits_differentiation |= kind == node_kind::independent;
    // A container may first be touched in a deeper loop than one that carries it.
    int scope = nodes_.scope;
    if (kind == node_kind::variable) {
      const int depth = ahead.read<op::variable>().depth;
      while (nodes_.nodes.scopes[scope].depth > depth) scope = nodes_.nodes.scopes[scope].parent;
    }
    const scope_switch own(nodes_, scope);
    return row_of(kind).add(nodes_, cursor, x, given);
  }

  builder nodes_;
  moving_values decoded_;  ///< For each node of the tape.
};

}  // namespace sinew::detail
