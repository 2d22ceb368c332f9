// Writes through indices that may repeat. Of equal indices, only the last writes.
#pragma once

#include "sinew/graph/op_table.hpp"

namespace sinew::detail {

/// Whether the chain of views `place` gathers by more than one index.
inline bool may_repeat(value place) {
  for (; place.data().is_view(); place = place.operand(0)) {
    if (place.is(node_kind::gather) && place.operand(1).size() > 1) return true;
  }
  return false;
}

/// The position in its base of each element of `place`. They count from 1, since outside reads 0.
inline value positions_of_place(value place) {  // NOLINT(misc-no-recursion)
  const node view = place.data();
  if (!view.is_view()) return positions_in(*place.owner, view.shape, element_type::i64) + 1;
  values x{positions_of_place(place.operand(0))};
  for (int i = 1; i < view.operands.count(); ++i) x.push_back(place.operand(i));
  return add_like(*place.owner, view, x, view);
}

/// For each of `keys`, the last place that has the same key.
inline value last_by_pairs(value keys) {
  const value same = cast_to(equal(with_unit_axis(keys, 1), keys), element_type::i32);
  const value places = positions_in(*keys.owner, keys.shape(), element_type::i32);
  return reduced(reducer_kind::maximum, {same * places}, {1});
}

/// Whether `place` is whole rows of the array under it, at the indices of one gather.
inline bool chooses_rows(value place) {
  return place.is(node_kind::gather) && place.data().as<op::gather>().axis == 0 &&
         !place.data().as<op::gather>().along && !may_repeat(place.operand(0));
}

/// Whether the write with the operands `x` should take its rows one after another, and so needs no
/// search for the last. A schedule keeps the order along one axis only.
inline bool assigns_in_order(const cost_model& model, const values& x) {
  return chooses_rows(x[1]) && x[1].operand(1).rank() == 1 &&
         scatters_in_order(model, x[1].operand(1), x[2]);
}

/// `x` are the operands of a write that may repeat. If it names most rows of its base, each row had
/// better fetch its last value, which makes a third fewer random accesses. Otherwise gives none.
inline value as_gather(const values& x) {
  const value base = x[0], place = x[1];
  if (!chooses_rows(place) || !place.operand(0).is(node_kind::target)) return {};
  const dims shape = place.operand(0).shape();
  const std::int64_t count = place.operand(1).size();
  if (count <= tiny_size || count > INT32_MAX || 2 * count < shape[0]) return {};
  const value positions = positions_in(*base.owner, place.operand(1).shape(), element_type::i32);
  const value none = base.owner->add(op::copy{-place.id},
                                     {broadcast_to(constant_like(positions, -1), {shape[0]})});
  const value last =
      written(none, rows_at(whole_of(none), place.operand(1)), positions, write_mode::maximum);
  const value rows = reshaped(x[2], with_extent(shape, 0, count));
  const value is_kept =
      reshaped(last < 0, with_extent(dims::filled(shape.count(), 1), 0, shape[0]));
  return reshaped(selected(is_kept, reshaped(base, shape), rows_at(rows, last)), base.shape());
}

/// The condition under which an element of `place`, a view of a base of `size` elements, is the
/// last that goes to its position.
inline value is_last_write(value place, std::int64_t size) {
  const bool by_rows = chooses_rows(place);
  // Any other place is judged element by element.
  const value keys = by_rows ? place.operand(1) : positions_of_place(place);
  const value flat = reshaped(keys, {keys.size()});
  const value last =
      flat.size() <= max_paired_indices
          ? last_by_pairs(flat)
          : last_place_of_each(flat, by_rows ? place.operand(0).extent(0) : size + 1);
  dims shape = keys.shape();
  shape.resize(place.shape().size(), 1);
  return reshaped(equal(last, positions_in(*place.owner, flat.shape(), last.type())), shape);
}

}  // namespace sinew::detail
