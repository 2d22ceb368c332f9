// In a loop, makes a write to a box of an array a choice over the whole array, where that saves a
// launch. The choice is an ordinary formula, so it fuses, and the loop alternates between two
// buffers for it.
#pragma once

#include "sinew/passes/rewrite.hpp"

namespace sinew::detail {

class box_write {
 public:
  /// `x` are the operands of a `write` that assigns.
  explicit box_write(const values& x) : nodes_(*x[0].owner), base_(x[0]), value_(x[2]) {
    value place = nodes_[nodes_.nodes.under_reshape(x[1].id)];
    value_ = reshaped(value_, place.shape());
    for (; is_plain_range(place); place = place.operand(0)) ranges_.insert(0, place);
    is_box_ = nodes_[nodes_.nodes.under_reshape(place.id)].is(node_kind::target);
    root_shape_ = place.shape();
  }

  /// Returns the array after the write as a formula, or none if the write is better left in place.
  value as_choice() {
    if (!is_box_ || base_.size() <= tiny_size) return {};
    const value old = reshaped(base_, root_shape_);
    // The base has yet to be computed, so its kernel can as well put the number in.
    const value number = repeated_scalar(value_);
    if (number && !lies_in_memory(base_) && base_.data().scope == nodes_.scope)
      return reshaped(selected(box_mask(), number, old), base_.shape());
    if (2 * value_.size() <= base_.size() || !has_constant_offsets() ||
        (!number && !reads_neighbours(old)))
      return {};
    const value yes = integer_constant(nodes_, element_type::boolean, 1);
    return reshaped(selected(padded(broadcast_to(yes, value_.shape())), padded(value_), old),
                    base_.shape());
  }

 private:
  static int axis_of(value range) { return range.data().as<op::range>().axis; }

  static bool is_plain_range(value view) {
    if (!view.is(node_kind::range)) return false;
    const auto range = view.data().as<op::range>();
    return range.step == 1 && range.border == border_kind::none &&
           view.operand(1).type() == element_type::index;
  }

  [[nodiscard]] bool has_constant_offsets() const {
    return std::ranges::all_of(
        ranges_, [](value range) { return range.operand(1).is(node_kind::constant); });
  }

  /// Whether the value reads elements of `old` other than those that it replaces. It would then
  /// have to be stored before it is copied in.
  bool reads_neighbours(value old) {
    for (const value range : ranges_)
      old = part_from(old, axis_of(range), range.operand(1), range.extent(axis_of(range)));
    list<int> reached{value_.id};
    for (int i = 0; i < reached.count(); ++i) {
      const node& each = nodes_.nodes[reached[i]];
      if (reached[i] == old.id) continue;
      if (reached[i] == base_.id) return true;
      // A reduction to fewer elements has a kernel of its own in any case.
      const bool ends_kernel =
          each.is_stored() || (each.is(node_kind::reduce) && each.size() < value_.size());
      if (ends_kernel || each.scope != base_.data().scope) continue;
      for (const int operand : each.operands) reached.include(operand);
    }
    return false;
  }

  /// Returns `x`, which has the shape of the box, with zeros around it.
  value padded(value x) {
    for (int i = ranges_.count() - 1; i >= 0; --i) {
      const int axis = axis_of(ranges_[i]);
      const std::int64_t first = ranges_[i].operand(1).data().as<op::constant>().word;
      x = part_of(x, axis, -first, ranges_[i].operand(0).extent(axis), border_kind::constant);
    }
    return x;
  }

  /// Returns whether each element lies in the box. Border tests would do too, but
  /// a stencil in the same kernel would then never be in its interior.
  value box_mask() {
    const element_type type = base_.size() <= INT32_MAX ? element_type::i32 : element_type::i64;
    value mask = integer_constant(nodes_, element_type::boolean, 1);
    values index;
    for (int axis = 0; axis < root_shape_.count(); ++axis) {
      const dims ones = dims::filled(root_shape_.count(), 1);
      index.push_back(positions_in(nodes_, with_extent(ones, axis, root_shape_[axis]), type));
    }
    for (const value range : ranges_) {
      value& at = index[axis_of(range)];
      at = at - cast_to(range.operand(1), type);
      const value length = cast_to(known_integer(nodes_, range.extent(axis_of(range))), type);
      mask = both(mask, both(negation(at < 0), at < length));
    }
    return mask;
  }

  builder& nodes_;
  value base_;
  value value_;
  values ranges_;  ///< They cut the box from the root, in this order.
  dims root_shape_;
  bool is_box_ = false;
};

inline bool is_assignment_in_loop(const node& each) {
  return each.is(node_kind::write) && each.scope != 0 && each.operands.count() == 3 &&
         each.as<op::write>().mode == write_mode::assign;
}

inline void make_writes_whole(graph_rewrite& pass) {
  pass.run([&](int id, const values& x) {
    return is_assignment_in_loop(pass.from[id]) ? box_write(x).as_choice() : value();
  });
}

}  // namespace sinew::detail
