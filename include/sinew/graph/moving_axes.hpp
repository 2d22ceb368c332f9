// Decodes the nodes of a tape that have `moving` extents. The graph gets plain extents, and a
// `prefix` where a reduction or a write must leave out the unused part of an axis.
#pragma once

#include <limits>

#include "sinew/graph/op_table.hpp"

namespace sinew::detail {

/// A value, with the length of each of its axes that moves.
struct moving_value {
  value all;
  values lengths{};  ///< Empty if no axis moves, and otherwise null for those that do not.

  [[nodiscard]] value length(int axis) const { return lengths.empty() ? value() : lengths[axis]; }

  /// The shape as the tape has it.
  [[nodiscard]] dims recorded_shape() const {
    dims shape = all.shape();
    for (int a = 0; a < lengths.count(); ++a) shape[a] = lengths[a] ? moving : shape[a];
    return shape;
  }
};

using moving_values = list<moving_value>;

class moving_decoder {
 public:
  /// `recorded` is a node of the tape, whose operands are `x`.
  moving_decoder(builder& nodes, node recorded, moving_values x)
      : nodes_(nodes), recorded_(std::move(recorded)), x_(std::move(x)) {
    for (moving_value& each : x_) {
      plain_.push_back(each.all);
      each.lengths.resize(static_cast<std::size_t>(each.all.rank()));
    }
  }

  moving_value operator()() {
    moving_value made = decoded();
    if (made.recorded_shape() != recorded_.shape) refuse_moving_range();
    if (!recorded_.shape.contains(moving)) made.lengths.clear();
    return made;
  }

 private:
  moving_value decoded() {
    switch (recorded_.kind) {
      case node_kind::moving_range: {
        const auto how = recorded_.as<op::moving_range>();
        return {how.expand(plain_), with_length(x_[0].lengths, how.axis, how.length(plain_))};
      }
      case node_kind::map:
      case node_kind::cast:
        return like_recorded(broadcast_together(x_));
      case node_kind::range:
      case node_kind::stop_gradient:
        return like_recorded(x_[0]);
      case node_kind::permute:
      case node_kind::reshape:
        return rearranged();
      case node_kind::gather:
        return gathered();
      case node_kind::reduce:
      case node_kind::mean:
      case node_kind::variance:
        return reduction();
      case node_kind::component:
        return component();
      case node_kind::einsum:
        return sum_of_products();
      case node_kind::write:
        return write();
      default:
        refuse_moving_range();
    }
  }

  static values with_length(values lengths, int axis, value length) {
    lengths[axis] = length;
    return lengths;
  }

  /// The recorded operation on the operands as they now are. Its axes move as those of `like` do.
  moving_value like_recorded(const moving_value& like) {
    return like_recorded(like.lengths, like.all.shape());
  }
  moving_value like_recorded(const values& lengths, const dims& room) {
    dims shape = recorded_.shape;
    for (int a = 0; a < shape.count(); ++a) shape[a] = shape[a] == moving ? room[a] : shape[a];
    return {add_like(nodes_, recorded_, plain_, {recorded_.type, shape}), lengths};
  }

  /// `length` if it equals `other`. Otherwise it is 0, and counts as an index out of range.
  static value agreed(value length, value other) {
    return length == other ? length : rows_at(with_unit_axis(length, 0), length - other);
  }

  /// Gives the moving axes of `x` that broadcast together one extent and one length, and makes
  /// them the operands. Returns a value with the shape and the lengths of the result.
  moving_value broadcast_together(moving_values x) {
    int rank = 0;
    for (const moving_value& each : x) rank = std::max(rank, each.all.rank());
    values lengths(static_cast<std::size_t>(rank));
    for (int a = 0; a < rank; ++a) lengths[a] = align(x, a - rank);
    dims shape;
    plain_.clear();
    for (const moving_value& each : x) shape = broadcast(shape, plain_.push_back(each.all).shape());
    double size = 1;
    for (const std::int64_t extent : shape) size *= static_cast<double>(extent);
    require(size <= 0x1p56, "range", "the ranges could cover over 2^56 elements", plain_);
    return {broadcast_to(plain_[0], shape), lengths};
  }

  /// Does that for one axis, which counts from the back, and returns its length if it moves.
  value align(moving_values& x, int from_back) {
    value length;
    std::int64_t room = INT64_MAX;
    list<moving_value*> aligned;
    for (moving_value& each : x) {
      const int a = each.all.rank() + from_back;
      if (a < 0 || (!each.length(a) && each.all.extent(a) == 1)) continue;
      aligned.push_back(&each);
      room = std::min(room, each.all.extent(a));
      if (each.length(a)) length = length ? agreed(length, each.length(a)) : each.length(a);
    }
    for (moving_value* each : length ? aligned : list<moving_value*>()) {
      const int a = each->all.rank() + from_back;
      if (!each->length(a)) length = agreed(length, known_integer(nodes_, each->all.extent(a)));
      each->all = part_of(each->all, a, 0, room);
    }
    return length;
  }

  /// A transpose, or a reshape that only adds or removes axes of 1.
  moving_value rearranged() {
    const dims from = x_[0].recorded_shape();
    values lengths(recorded_.shape.size());
    dims room = recorded_.shape;
    for (int a = 0, next = 0; a < from.count(); ++a) {
      if (from[a] == 1) continue;
      if (recorded_.is(node_kind::permute)) next = recorded_.as<op::permute>().place_of(a);
      while (next < room.count() && recorded_.shape[next] == 1) ++next;
      if (next == room.count() || recorded_.shape[next] != from[a]) refuse_moving_range();
      room[next] = x_[0].all.extent(a);
      lengths[next++] = x_[0].lengths[a];
    }
    return like_recorded(lengths, room);
  }

  moving_value gathered() {
    const auto how = recorded_.as<op::gather>();
    if (how.along || x_[0].length(how.axis)) refuse_moving_range();
    plain_[1] = used_part(x_[1], constant_like(plain_[1], 0));
    return like_recorded(spliced(x_[0].lengths, how.axis, 1, x_[1].lengths),
                         spliced(plain_[0].shape(), how.axis, 1, plain_[1].shape()));
  }

  static value used_part(const moving_value& x, value fill = {}) {
    value part = x.all;
    for (int a = 0; a < x.lengths.count(); ++a) {
      if (!x.lengths[a]) continue;
      part = part.owner->add(op::prefix{a},
                             fill ? values{part, x.lengths[a], fill} : values{part, x.lengths[a]});
    }
    return part;
  }

  /// The element of `type` that changes no reduction of this `kind`.
  value identity_of(reducer_kind kind, element_type type) {
    using enum reducer_kind;
    if (kind == custom) return plain_[1];
    if (kind == sum || kind == norm || kind == product)
      return integer_constant(nodes_, type, kind == product ? 1 : 0);
    if (kind != minimum && kind != maximum && kind != logsumexp) refuse_moving_range();
    return identity_like(integer_constant(nodes_, widened(type), 0),
                         kind == minimum ? write_mode::minimum : write_mode::maximum);
  }

  moving_value reduction() {
    const moving_value& x = x_[0];
    if (recorded_.is(node_kind::mean)) return mean_of(x, recorded_.as<op::mean>().axes);
    if (recorded_.is(node_kind::variance)) return variance_of(recorded_.as<op::variance>().axes);
    const auto how = recorded_.as<op::reduce>();
    const value terms = cast_to(x.all, accumulator_type(how.reducer, x.all.type()));
    plain_[0] = used_part({terms, x.lengths}, identity_of(how.reducer, terms.type()));
    return {nodes_.add(how, plain_), without_axes(x.lengths, how.axes)};
  }

  [[nodiscard]] value length_or_extent(const moving_value& x, int axis) const {
    return x.length(axis) ? x.length(axis) : known_integer(nodes_, x.all.extent(axis));
  }

  moving_value mean_of(const moving_value& x, axis_list axes) {
    value count = integer_constant(nodes_, element_type::i64, 1);
    for (const std::int64_t axis : axes)
      count = count * length_or_extent(x, static_cast<int>(axis));
    const value terms = cast_to(x.all, widened(x.all.type()));
    return {
        nodes_.add(op::mean{axes}, {used_part({terms, x.lengths}, constant_like(terms, 0)), count},
                   {widened(recorded_.type)}),
        without_axes(x.lengths, axes)};
  }

  /// The reducer of a variance counts every element, so this takes two passes.
  moving_value variance_of(axis_list axes) {
    const dims along(axes.begin(), axes.end());
    const value x = plain_[0];
    const value real = is_floating(widened(x.type()))
                           ? cast_to(x, recorded_.type)
                           : offsets_from_first(x, along, recorded_.type);
    dims kept = x.shape();
    for (const std::int64_t axis : axes) kept[static_cast<int>(axis)] = 1;
    const value gaps = real - reshaped(mean_of({real, x_[0].lengths}, axes).all, kept);
    return mean_of({gaps * gaps, x_[0].lengths}, axes);
  }

  /// Positions along several axes count only the elements that are used.
  moving_value component() {
    moving_value made = like_recorded(x_[0]);
    const dims axes = [](axis_list all) {
      return dims(all.begin(), all.end());
    }(plain_[0].data().as<op::reduce>().axes);
    if (!recorded_.as<op::component>().positions) return made;
    value stride = constant_like(made.all, 1), position = constant_like(made.all, 0);
    for (int i = axes.count() - 1; i > 0; --i) {
      const auto axis = static_cast<int>(axes[i]);
      const value room = known_integer(nodes_, plain_[0].operand(0).extent(axis));
      position = position + (made.all - made.all / room * room) * stride;
      made.all = made.all / room;
      stride = stride * length_under(plain_[0].operand(0), axis);
    }
    if (axes.count() > 1) made.all = position + made.all * stride;
    return made;
  }

  /// The length that `used_part` gave `axis` of `x`, or else its extent.
  value length_under(value x, int axis) {
    for (; x.is(node_kind::prefix); x = x.operand(0)) {
      if (x.data().as<op::prefix>().axis == axis) return x.operand(1);
    }
    return known_integer(nodes_, x.extent(axis));
  }

  /// Each operand gets an axis for every label, and the product is summed as a whole.
  moving_value sum_of_products() {
    const auto how = recorded_.as<op::einsum>();
    const int rank = static_cast<int>(std::ranges::max(how.labels)) + 1;
    const std::int64_t* label = how.labels.data();
    for (moving_value& each : x_) {
      const dims places(label, label + each.all.rank());
      label += places.count();
      dims shape = dims::filled(rank, 1);
      values lengths(shape.size());
      for (int a = 0; a < places.count(); ++a) {
        if (places.find(places[a]) != a) refuse_moving_range();
        shape[places[a]] = each.all.extent(a);
        lengths[places[a]] = each.lengths[a];
      }
      each = {
          nodes_.add(op::permute{places}, {cast_to(each.all, recorded_.type)}, {.shape = shape}),
          lengths};
    }
    moving_value terms = broadcast_together(x_);
    for (const value each : plain_.part(1, plain_.count())) terms.all = terms.all * each;
    dims axes;
    for (int a = 0; a < rank; ++a) {
      if ((how.summed & label_bit(a)) != 0) axes.push_back(a);
    }
    if (axes.empty()) return terms;
    return {summed(used_part(terms, constant_like(terms.all, 0)), axes),
            without_axes(terms.lengths, axes)};
  }

  /// If the value has to be stored first, only its used part is.
  moving_value write() {
    if (x_.count() > 3 || x_[0].recorded_shape().contains(moving)) refuse_moving_range();
    const values lengths = broadcast_together({x_[1], x_[2]}).lengths;
    const value place = used_part({plain_[0], lengths});
    const bool varies = x_[2].recorded_shape().contains(moving);
    const value given = fitted(plain_[1], place.type(), place.shape());
    return {nodes_.add(recorded_.as<op::write>(),
                       {x_[0].all, place, varies ? used_part({given, lengths}) : given})};
  }

  builder& nodes_;
  node recorded_;
  moving_values x_;
  values plain_;  ///< The operands without their lengths.
};

}  // namespace sinew::detail
