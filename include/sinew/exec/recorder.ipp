#pragma once

#include <atomic>
#include <bit>

#include "sinew/base/config.hpp"
#include "sinew/base/error.hpp"
#include "sinew/exec/recorder.hpp"

namespace sinew::detail {

static_assert(std::endian::native == std::endian::little,
              "a bound is passed as its word's first bytes");

SINEW_INLINE std::uint64_t new_identity() {
  static std::atomic<std::uint64_t> last = 0;
  return last.fetch_add(1, std::memory_order_relaxed) + 1;
}

SINEW_INLINE int recorder::add(node_kind kind, element_type type, extents_view shape,
                               std::span<const int> operands, extents_view parameters) {
  tape.push_back(std::bit_cast<std::int64_t>(tape_header{
      kind, static_cast<std::uint8_t>(type), static_cast<std::uint8_t>(shape.size()),
      static_cast<std::uint8_t>(parameters.size()), static_cast<std::uint32_t>(operands.size())}));
  for (const std::int64_t extent : shape) tape.push_back(extent);
  for (const int operand : operands) tape.push_back(operand);
  for (const std::int64_t parameter : parameters) tape.push_back(parameter);
  return nodes_++;
}

SINEW_INLINE int recorder::read(const snapshot& value, element_type type, extents_view shape,
                                bool temporary) {
  if (value.node >= 0 && (value.region != region || value.node >= nodes_)) {
    throw error(
        "an expression from inside fuse, loop or when is used after it. Assign it to a container "
        "that is declared outside.");
  }
  if (value.node >= 0) return add(node_kind::reshape, type, shape, {value.node});
  if (!value.data) {
    return add(node_kind::copy, type, shape, {add(node_kind::constant, type, {}, {}, {0})});
  }
  for (input& known : inputs) {
    if (known.data != value.data) continue;
    known.temporaries += temporary ? 1 : 0;
    return add(node_kind::reshape, type, shape, {known.node});
  }
  const int node = add(node_kind::input, type, shape, {}, {inputs.count()});
  inputs.push_back({value.data, node, temporary ? 1 : 0});
  return node;
}

SINEW_INLINE void recorder::count_temporary(const snapshot& value) {
  for (input& known : inputs) known.temporaries += known.data == value.data ? 1 : 0;
}

SINEW_INLINE int recorder::number(std::uint64_t identity, element_type type, std::int64_t bytes,
                                  extents_view range) {
  for (int i = identities_.count() - 1; i >= 0; --i) {
    if (identities_[i].first == identity) return identities_[i].second;
  }
  const int node = range.empty() ? add(node_kind::number, type, {}, {}, {numbers.count()})
                                 : add(node_kind::number, type, {}, {},
                                       {numbers.count(), range[0], range[1], range[2]});
  numbers.push_back(bytes);
  identities_.push_back({identity, node});
  return node;
}

SINEW_INLINE int recorder::recorded(const void* shared) const {
  for (int i = shared_.count() - 1; i >= 0; --i) {
    if (shared_[i].first == shared) return shared_[i].second;
  }
  return -1;
}

SINEW_INLINE void recorder::rewind(const mark& at) {
  tape.truncate(at.words);
  inputs.truncate(at.inputs);
  numbers.truncate(at.numbers);
  identities_.truncate(at.numbers);
  calls.truncate(at.calls);
  nodes_ = at.nodes;
  shared_.clear();
}

}  // namespace sinew::detail
