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

/// Whether a long reduction that is not `apart` is in step with `id`.
inline bool holds_shared_reduction(const graph& nodes, int id) {
  list<int> reached{id};
  for (int next = 0; next < reached.count(); ++next) {
    const node& each = nodes[reached[next]];
    if (each.is(node_kind::reduce) && !each.as<op::reduce>().apart &&
        reduced_length(nodes, each) > max_short_reduction)
      return true;
    for (const int operand : each.operands) {
      if (is_in_step(each, nodes[operand])) reached.include(operand);
    }
  }
  return false;
}

/// Matrix units take a long sum inside an exact product only if it is `apart`.
inline chaining chaining_of(const graph& nodes, const node& reduce, const device_traits& traits) {
  const node& terms = nodes[reduce.operands[0]];
  const auto how = reduce.as<op::reduce>();
  if (how.reducer != reducer_kind::sum || how.axes.size() != 1 || !terms.is(node_kind::map) ||
      terms.as<op::map>().function != operation::multiply || !is_floating(terms.type))
    return chaining::none;
  const matrix_format format =
      matrix_format_of(traits, factor_type(nodes, terms.operands[0]),
                       factor_type(nodes, terms.operands[1]), how.products);
  if (format == matrix_format::none)
    return chains_in_blocks(traits) ? chaining::in_blocks : chaining::none;
  const auto holds_shared = [&](int factor) {
    return nodes[factor].is(node_kind::permute) &&
           holds_shared_reduction(nodes, nodes[factor].operands[0]);
  };
  return is_exact(format) && std::ranges::any_of(terms.operands, holds_shared)
             ? chaining::in_slow_blocks
             : chaining::on_units;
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
