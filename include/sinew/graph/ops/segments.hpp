// Reductions of the rows that share a key. Sorted keys are segments, which one scan reduces.
#pragma once

#include "sinew/graph/ops/control.hpp"
#include "sinew/graph/ops/scatter.hpp"

namespace sinew::detail::op {

/// (keys, terms): for each of `segments` keys, the reduction of the rows of `terms` with that key,
/// or the identity. Other keys are dropped.
struct segment_reduce {
  SINEW_OP(segment_reduce, composite, pinned, mode, segments)
  write_mode mode = write_mode::add;
  std::int64_t segments = 0;

  void coerce(values& x, const signature& /*given*/) const {
    x[0] = cast_to(x[0], element_type::i64);
    x[1] = cast_to(x[1], reduced_type(reducer_of(mode), x[1].type()));
  }
  [[nodiscard]] signature infer(const values& x, const signature& /*given*/) const {
    require(x[0].rank() == 1 && x[1].rank() > 0 && x[1].extent(0) == x[0].size(), "segment_reduce",
            "there must be a key for each row of terms", x);
    return {x[1].type(), with_extent(x[1].shape(), 0, segments)};
  }

  [[nodiscard]] value expand(const values& x, const signature& result) const {
    const value identity = identity_like(x[1], mode);
    if (result.size() == 0 || x[0].size() == 0) return broadcast_to(identity, result.shape);
    const std::int64_t width = result.size() / segments;
    const value keys = x[0], terms = reshaped(x[1], {keys.size(), width});
    const value empty = broadcast_to(identity, {segments, width});
    const auto scattered = [&](value table) { return row_scatter(keys, mode).into(table, terms); };
    if (row_scatter(keys, mode).sums_in_order(terms) || !order_would_pay(terms))
      return reshaped(scattered(empty), result.shape);
    const value is_sorted = equal(summed(keys < neighbours(keys, -1), {0}), 0);
    const value if_sorted = only_if(
        is_sorted, empty, [&](value table) { return segments_into(table, keys, terms, mode); });
    return reshaped(only_if(negation(is_sorted), if_sorted, scattered), result.shape);
  }

 private:
  /// Finding out whether the keys are sorted takes a pass over them. Few terms cannot repay it, nor
  /// can bins that are private to a core, or that only count.
  [[nodiscard]] bool order_would_pay(value terms) const {
    constexpr std::int64_t min_terms = 1 << 18;
    const device_traits& traits = terms.owner->target->context.model.traits;
    const std::int64_t entries = segments * terms.extent(1);
    const bool is_private =
        pays_for_private_bins(traits, terms.size(), entries, terms.extent(1), 8 * entries);
    return terms.size() >= min_terms &&
           !(is_private && (!traits.gpu_schedules || repeated_scalar(terms)));
  }
};

}  // namespace sinew::detail::op
