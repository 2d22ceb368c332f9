#include "views.hpp"

#include "arithmetic.hpp"
#include "binding.hpp"
#include "sinew/exec/messages.hpp"

namespace sinew::detail::lazy {
namespace {

/// From this size on, a kernel may know that an offset is a multiple of 4, as in C++.
constexpr std::int64_t min_aligned_size = 1 << 20;

node_ref range_of(const node_ref& x, const op::range& how, std::int64_t length, node_ref offset) {
  return make(how, {x->type, with_extent(x->shape, how.axis, length)}, {x, std::move(offset)});
}

void require_elements(const node& x, int axis, const node& index) {
  if (x.shape[axis] == 0 && index.size() > 0)
    throw nb::index_error("an axis without elements cannot be indexed.");
}

}  // namespace

dims common_shape(const char* name, const dims& a, const dims& b) {
  dims both = broadcast(a, b);
  if (!is_valid(both)) {
    refuse_shapes(
        name, "cannot broadcast {} with {}. From the last axis back, extents must be equal or 1.",
        a, b);
  }
  check_shape(name, both);
  return both;
}

node_ref converted(const node_ref& x, element_type type) {
  if (x->type == type) return x;
  if (is_complex(x->type) && !is_complex(type) && type != element_type::boolean) {
    throw nb::type_error(
        "a complex array does not convert to a real one. Use sinew.real(x) or sinew.abs(x).");
  }
  return make(op::cast{}, {type, x->shape}, {x});
}

node_ref broadcast_to(const node_ref& x, const dims& shape) {
  if (x->shape == shape) return x;
  check_shape("broadcast_to", shape);
  if (!can_fill(shape, x->shape))
    refuse_shapes("broadcast_to", "cannot broadcast {} to {}.", x->shape, shape);
  return make(op::cast{}, {x->type, shape}, {x});
}

node_ref reshaped(const node_ref& x, dims shape) {
  const dims wanted = shape;
  const int open = shape.find(dynamic);
  if (open >= 0) shape[open] = 1;
  check_shape("reshape", shape);
  const std::int64_t known = product(shape);
  if (open >= 0 && known > 0) shape[open] = x->size() / known;
  if (product(shape) != x->size() || (open >= 0 && known == 0))
    refuse_shapes("reshape", "cannot make {} into {}.", x->shape, wanted);
  return x->shape == shape ? x : make(op::reshape{}, {x->type, std::move(shape)}, {x});
}

node_ref permuted(const node_ref& x, const dims& order) {
  dims places, shape;
  for (int a = 0; a < x->rank(); ++a) places.push_back(order.find(a));
  if (order.count() != x->rank() || places.contains(-1))
    refuse_shapes("permute_dims", "{} does not name each axis of {} once.", order, x->shape);
  if (std::ranges::is_sorted(order)) return x;
  for (const std::int64_t axis : order) shape.push_back(x->shape[axis]);
  return make(op::permute{places}, {x->type, std::move(shape)}, {x});
}

node_ref strided(const node_ref& x, int axis, std::int64_t first, std::int64_t length,
                 std::int64_t step) {
  if (length <= 1) step = 1;
  if (length == x->shape[axis] && step == 1) return x;
  const std::int64_t last = x->shape[axis] - 1;
  const std::int64_t reach = std::max<std::int64_t>(length - 1, 0) * step;
  const std::int64_t unit = x->size() >= min_aligned_size && first % 4 == 0 ? 4 : 1;
  const op::number bounds{.least = std::max<std::int64_t>(-reach, 0) / unit,
                          .greatest = std::min(last - reach, last) / unit,
                          .unit = unit};
  return range_of(x, {axis, step}, length, number_of(element_type::index, first / unit, bounds));
}

node_ref rolled(const node_ref& x, int axis, std::int64_t by) {
  const std::int64_t extent = x->shape[axis];
  if (extent == 0 || by % extent == 0) return x;
  const op::number bounds{.least = -extent, .greatest = extent, .unit = 1};
  return range_of(x, {axis, 1, border_kind::wrap}, extent,
                  number_of(element_type::index, -(by % extent), bounds));
}

node_ref gathered(const node_ref& x, int axis, const node_ref& index) {
  require_elements(*x, axis, *index);
  const dims shape = spliced(x->shape, axis, 1, index->shape);
  check_shape("take", shape);
  return make(op::gather{axis}, {x->type, shape}, {x, index});
}

node_ref gathered_along(const node_ref& x, int axis, const node_ref& index) {
  if (x->rank() != index->rank()) {
    refuse_shapes("take_along_axis", "an array of shape {} cannot take indices of shape {}.",
                  x->shape, index->shape);
  }
  require_elements(*x, axis, *index);
  const dims shape = common_shape("take_along_axis", with_extent(x->shape, axis, 1), index->shape);
  return make(
      op::gather{axis, true}, {x->type, shape},
      {broadcast_to(x, with_extent(shape, axis, x->shape[axis])), wrapped(index, x->shape[axis])});
}

node_ref wrapped(const node_ref& index, std::int64_t extent) {
  if (!is_integer(index->type)) throw nb::index_error("an array of indices must hold integers.");
  const bool is_counter = index->is == form::parameter && index->word == 1;
  node_ref wide = converted(index, element_type::i64);
  if (is_counter || !is_signed_integer(index->type)) return wide;
  return selected(wide < zero_like(wide), wide + number_of(extent), wide);
}

}  // namespace sinew::detail::lazy
