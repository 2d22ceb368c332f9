// Views that choose elements along one axis, and the concatenation that is made of them.
#pragma once

#include "sinew/graph/ops/elementwise.hpp"

namespace sinew::detail {
namespace op {

/// (source, offset, fill): `source[offset + step * i]` along `axis`, for the given length. Only a
/// constant border reads `fill`, which is 0 if it is left out.
struct range {
  SINEW_OP(range, view, hoisted, axis, step, border)
  int axis = 0;
  std::int64_t step = 1;
  border_kind border = border_kind::none;

  static void coerce(values& x, const signature& /*given*/) {
    if (x.count() > 2) x[2] = cast_to(x[2], x[0].type());
  }
  [[nodiscard]] value fold(const values& x, const signature& given) const {
    const bool whole = step == 1 && given.shape[axis] == x[0].extent(axis) && is_zero(x[1].data());
    return whole ? x[0] : value();
  }
  [[nodiscard]] signature infer(const values& x, const signature& given) const {
    require(axis < x[0].rank() && x[1].rank() == 0, "range", "it takes an axis and one offset", x);
    return {x[0].type(), with_extent(x[0].shape(), axis, given.shape[axis])};
  }

 private:
  /// A slice of everything stays a slice, so that it shares the kernel of other bounds.
  [[nodiscard]] bool is_zero(const node& offset) const {
    if (offset.is(node_kind::constant)) return offset.as<constant>().word == 0;
    return border != border_kind::none && offset.is(node_kind::number) &&
           offset.type == element_type::index && offset.as<number>().least == 0 &&
           offset.as<number>().greatest == 0;
  }
};

/// `source[stride * i + j]` along `axis`, where `j` is a new last axis of `size`.
struct windows {
  SINEW_OP(windows, view, hoisted, axis, size, stride)
  int axis = 0;
  std::int64_t size = 1;
  std::int64_t stride = 1;

  [[nodiscard]] signature infer(const values& x, const signature& /*given*/) const {
    require(axis < x[0].rank() && size <= x[0].extent(axis) && stride > 0, "windows",
            "a window must fit its axis", x);
    return {x[0].type(), windowed(x[0].shape(), axis, size, stride)};
  }
};

/// (source, index): the elements at `index` along `axis`. An index outside the axis reads 0.
struct gather {
  SINEW_OP(gather, view, hoisted, axis, along)
  int axis = 0;
  /// The index has the result's shape. Otherwise its axes take the place of `axis`.
  bool along = false;

  void coerce(values& x, const signature& /*given*/) const {
    x[1] = cast_to(x[1], element_type::i64);
    if (along) x[1] = broadcast_to(x[1], with_extent(x[0].shape(), axis, x[1].extent(axis)));
  }
  [[nodiscard]] signature infer(const values& x, const signature& /*given*/) const {
    require(axis < x[0].rank() && x[1].type() == element_type::i64, "gather",
            "it takes an axis and integer indices", x);
    return {x[0].type(), along ? x[1].shape() : spliced(x[0].shape(), axis, 1, x[1].shape())};
  }
};

}  // namespace op

/// `length` elements along `axis` from `first`, which is a value.
inline value part_from(value x, int axis, value first, std::int64_t length,
                       border_kind border = border_kind::none) {
  return x.owner->add(op::range{axis, 1, border}, {x, first},
                      {.shape = with_extent(x.shape(), axis, length)});
}

/// `length` elements along `axis` from `first`.
inline value part_of(value x, int axis, std::int64_t first, std::int64_t length,
                     border_kind border = border_kind::none) {
  return part_from(x, axis, integer_constant(*x.owner, element_type::index, first), length, border);
}

/// The slice at `index` along `axis`, without that axis.
inline value slice_at(value x, int axis, std::int64_t index) {
  return reshaped(part_of(x, axis, index, 1), spliced(x.shape(), axis, 1, {}));
}

inline value rows_at(value x, value index) { return x.owner->add(op::gather{}, {x, index}); }

namespace op {

/// Its operands end to end along `axis`.
struct concat {
  SINEW_OP(concat, composite, hoisted, axis)
  int axis = 0;

  static void coerce(values& x, const signature& /*given*/) {
    element_type type = x[0].type();
    for (const value each : x) type = common_type(type, each.type());
    for (value& each : x) each = cast_to(each, type);
  }
  /// Nested concatenations become one, whose parts each clamp their index only once.
  [[nodiscard]] value fold(const values& x, const signature& /*given*/) const {
    constexpr int max_parts = 64;
    values parts;
    for (const value each : x) {
      const bool nests = each.is(node_kind::concat) && each.data().as<concat>().axis == axis;
      if (!nests) parts.push_back(each);
      for (int i = 0; nests && i < each.data().operands.count(); ++i)
        parts.push_back(each.operand(i));
    }
    return parts.count() > x.count() && parts.count() <= max_parts ? x[0].owner->add(*this, parts)
                                                                   : value();
  }
  [[nodiscard]] signature infer(const values& x, const signature& /*given*/) const {
    std::int64_t length = 0;
    for (const value each : x) {
      require(with_extent(each.shape(), axis, 0) == with_extent(x[0].shape(), axis, 0), "concat",
              "the other extents must be equal", x);
      length += each.extent(axis);
    }
    return {x[0].type(), with_extent(x[0].shape(), axis, length)};
  }

  /// Every operand is stretched over the whole axis, and the position chooses among them.
  [[nodiscard]] value expand(const values& x, const signature& result) const {
    builder& nodes = *x[0].owner;
    const std::int64_t length = result.shape[axis];
    const value always = integer_constant(nodes, element_type::boolean, 1);
    // A border test, unlike a comparison, tells the planner where the ranges end.
    const auto is_before = [&](std::int64_t end) {
      const dims along = with_extent(dims::filled(result.shape.count() - axis, 1), 0, end);
      return part_of(broadcast_to(always, along), 0, 0, length, border_kind::constant);
    };
    values parts;
    dims ends{0};
    for (const value each : x) {
      parts.push_back(part_of(each, axis, -ends.back(), length, border_kind::clamp));
      ends.push_back(ends.back() + each.extent(axis));
    }
    const auto joined = [&](const auto& self, int from, int to) -> value {
      const int middle = (from + to) / 2;
      if (middle == from) return parts[from];
      const value left = self(self, from, middle), right = self(self, middle, to);
      return selected(is_before(ends[middle]), left, right);
    };
    return joined(joined, 0, x.count());
  }
};

}  // namespace op
}  // namespace sinew::detail
