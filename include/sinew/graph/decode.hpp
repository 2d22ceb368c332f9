// From a tape to a graph. The builder makes conversions and broadcasts explicit on the way.
#pragma once

#include <bit>
#include <span>

#include "sinew/graph/complex_decoder.hpp"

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
      node recorded{{header.type, dims(cursor.next, cursor.next + header.rank)}, header.kind};
      cursor.next += header.rank;
      list<decoded_value> x;
      for (std::uint32_t i = 0; i < header.operands; ++i) x.push_back(visible(*cursor.next++));
      const std::int64_t* first = cursor.next;
      row_of(header.kind).skip(cursor);
      recorded.attributes = {first, cursor.next};
      decoded_.push_back(decoded(recorded, x));
    }
    for (const tape_output& each : outputs) {
      nodes_.nodes.outputs.push_back({packed(visible(each.node)).id,
                                      each.replaces < 0 ? -1 : packed(decoded_[each.replaces]).id});
    }
    return std::move(nodes_.nodes);
  }

 private:
  [[nodiscard]] const decoded_value& visible(std::int64_t on_tape) const {
    const decoded_value& found = decoded_[on_tape];
    const auto is_visible = [&](value x) {
      return !x || nodes_.nodes.encloses(x.data().scope, nodes_.scope);
    };
    if (is_visible(found.re.all) && is_visible(found.im.all)) return found;
    throw error(
        "an expression from inside a loop or when is used after it. Assign it to a container that "
        "is declared outside.");
  }

  decoded_value decoded(const node& recorded, const list<decoded_value>& x) {
    bool has_complex = is_complex(recorded.type);
    moving_values reals;
    values plain;
    for (const decoded_value& each : x) {
      has_complex |= each.is_complex;
      plain.push_back(reals.push_back(each.re).all);
    }
    decoded_value made = has_complex ? complex_decoder(nodes_, recorded, x)()
                                     : decoded_value{{decoded_real(nodes_, recorded, reals)}};
    require(made.re.all.type() == part_type(recorded.type) &&
                made.re.recorded_shape() == recorded.shape,
            row_of(recorded.kind).name, "the recorded type or shape is not what the rule gives",
            plain);
    return made;
  }

  builder nodes_;
  list<decoded_value> decoded_;  ///< For each node of the tape.
};

}  // namespace sinew::detail
