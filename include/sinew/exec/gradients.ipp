#pragma once

#include <bit>

#include "sinew/base/config.hpp"
#include "sinew/exec/compiler.hpp"
#include "sinew/exec/gradients.hpp"
#include "sinew/exec/region.hpp"

namespace sinew::detail {

struct recording {
  lookup_key tape;
  list<snapshot> inputs;
  list<std::int64_t> numbers;
  list<std::shared_ptr<const opaque_call>> calls;
  int result = 0;
};

SINEW_INLINE function_scope::function_scope()
    : enclosing_(std::exchange(open_region->function, new_identity())) {
  open_region->tape.differentiate = differentiate;
}

SINEW_INLINE function_scope::~function_scope() { open_region->function = enclosing_; }

SINEW_INLINE std::shared_ptr<const recording> recording_of(int result) {
  const recorder& from = open_region->tape;
  auto made =
      std::make_shared<recording>(recording{from.tape, {}, from.numbers, from.calls, result});
  for (const recorder::input& each : from.inputs)
    made->inputs.push_back({storage_ref(each.data.operator->())});
  return made;
}

SINEW_INLINE int record_again(const recording& earlier, recorder& tape, bool temporary) {
  return record_call(earlier, tape, {}, temporary)[earlier.result];
}

SINEW_INLINE list<int> record_call(const recording& earlier, recorder& tape,
                                   std::span<const int> arguments, bool temporary) {
  tape.differentiate = differentiate;
  return tape.append(earlier, open_region == nullptr ? 0 : open_region->counters.count(), temporary,
                     arguments);
}

SINEW_INLINE list<int> recorder::append(const recording& earlier, int depth, bool temporary,
                                        std::span<const int> arguments) {
  const mark before = here();
  numbers.append(earlier.numbers);
  own_numbers_ += earlier.numbers.count();
  calls.append(earlier.calls);
  list<int> moved, operands;
  for (attribute_reader cursor{earlier.tape.begin()}; cursor.next != earlier.tape.end();) {
    const auto header = std::bit_cast<tape_header>(*cursor.next++);
    const extents_view shape(cursor.next, header.rank);
    cursor.next += header.rank;
    operands.clear();
    for (std::uint32_t i = 0; i < header.operands; ++i) operands.push_back(moved[*cursor.next++]);
    const auto again = [&](const auto& how) {
      moved.push_back(add(how, header.type, shape, operands));
    };
    if (header.kind == node_kind::input) {
      const int slot = cursor.read<op::input>().slot;
      moved.push_back(slot < 0 ? arguments[static_cast<std::size_t>(-1 - slot)]
                               : read(earlier.inputs[slot], header.type, shape, temporary));
    } else if (header.kind == node_kind::number) {
      auto how = cursor.read<op::number>();
      how.slot += before.numbers;
      if (how.double_slot >= 0) how.double_slot += before.numbers;
      again(how);
    } else if (header.kind == node_kind::variable) {
      const auto how = cursor.read<op::variable>();
      again(op::variable{how.assigned, how.identity + before.nodes, how.depth + depth});
    } else if (header.kind == node_kind::independent) {
      again(op::independent{{}, cursor.read<op::independent>().identity + before.nodes});
    } else if (header.kind == node_kind::kernel_call) {
      again(op::kernel_call{cursor.read<op::kernel_call>().index + before.calls, true});
    } else if (header.kind == node_kind::linear_call) {
      const auto how = cursor.read<op::linear_call>();
      again(op::linear_call{how.index + before.calls, how.adjoint + before.calls, how.gain});
    } else {
      const std::int64_t* attributes = cursor.next;
      row_of(header.kind).skip(cursor);
      moved.push_back(
          add_packed(header.kind, header.type, shape, operands, {attributes, cursor.next}));
    }
  }
  return moved;
}

}  // namespace sinew::detail
