// Finds the products that a tile will chain with the reductions in their left factor, so that the
// passes need not store that factor.
#pragma once

#include "sinew/base/cost_model.hpp"
#include "sinew/graph/ops/reductions.hpp"

namespace sinew::detail {

enum class chaining : std::uint8_t {
  none,       ///< The tile evaluates the factor again for every few columns.
  in_blocks,  ///< Plain arithmetic evaluates it once, if one block holds all the columns.
  /// The same, but two tiles on matrix units are faster, if the factor can be stored between them.
  in_slow_blocks,
  on_units,  ///< Matrix units evaluate it once for each block of columns.
};

/// Whether a tile that is `chained` shares an evaluation among a block of its `columns`.
constexpr bool shares_evaluations(chaining chained, double columns) {
  return chained == chaining::on_units ||
         (chained != chaining::none && columns <= max_chained_columns);
}

/// The reductions that are in step with the source of `factor`, if that is a broadcast.
inline list<int> reductions_in(const graph& nodes, int factor) {
  if (!nodes[factor].is(node_kind::permute)) return {};
  list<int> reached{nodes[factor].operands[0]};
  for (int next = 0; next < reached.count(); ++next) {
    const node& each = nodes[reached[next]];
    for (const int operand : each.operands) {
      if (is_in_step(each, nodes[operand])) reached.include(operand);
    }
  }
  reached.erase_if([&](int id) { return !nodes[id].is(node_kind::reduce); });
  return reached;
}

/// Matrix units take a long sum inside an exact product only if it is `apart`.
inline chaining chaining_of(const graph& nodes, const node& reduce, const device_traits& traits) {
  const node& terms = nodes[reduce.operands[0]];
  const auto how = reduce.as<op::reduce>();
  if (how.reducer != reducer_kind::sum || how.axes.size() != 1 || !terms.is(node_kind::map) ||
      terms.as<op::map>().function != operation::multiply || !is_floating(terms.type))
    return chaining::none;
  bool holds_shared = false;
  std::int64_t row_bytes = 0;
  for (const int factor : terms.operands) {
    const node& view = nodes[factor];
    if (view.is(node_kind::permute) &&
        view.size() < min_chained_rows * nodes[view.operands[0]].size())
      return chaining::none;
    for (const int id : reductions_in(nodes, factor)) {
      const std::int64_t length = reduced_length(nodes, nodes[id]);
      holds_shared |= !nodes[id].as<op::reduce>().apart && length > max_short_reduction;
      row_bytes += length * bytes_of(terms.type);
    }
  }
  const matrix_format format =
      matrix_format_of(traits, factor_type(nodes, terms.operands[0]),
                       factor_type(nodes, terms.operands[1]), how.products);
  if (format != matrix_format::none)
    return is_exact(format) && holds_shared ? chaining::in_slow_blocks : chaining::on_units;
  // Longer rows pass a core's cache, and their scores cost far more to compute than to store.
  constexpr std::int64_t max_cpu_row_bytes = 2048;
  const bool fits = traits.gpu_schedules || row_bytes <= max_cpu_row_bytes;
  return fits && chains_in_blocks(traits) ? chaining::in_blocks : chaining::none;
}

/// How each of the `live` nodes is chained. One inside another reduction is not.
inline list<chaining> chaining_in(const graph& nodes, const list<int>& live,
                                  const device_traits& traits) {
  list<chaining> found = list<chaining>::filled(nodes.count(), chaining::none);
  list<int> nested = list<int>::filled(nodes.count(), 0);
  for (int id = nodes.count() - 1; id >= 0; --id) {
    const node& each = nodes[id];
    if (live[id] == 0 || each.is_stored()) continue;
    const bool reduces = each.is(node_kind::reduce);
    if (reduces && nested[id] == 0) found[id] = chaining_of(nodes, each, traits);
    for (const int operand : each.operands) nested[operand] |= reduces ? 1 : nested[id];
  }
  return found;
}

}  // namespace sinew::detail
