// Ranges with a bound on the device. Such an axis has room for its greatest length, and a value
// that says how much of it is used. graph/moving_axes.hpp follows those lengths through a formula.
#pragma once

#include "sinew/graph/ops/indexing.hpp"

namespace sinew::detail::op {

/// (source, length, fill): `source`, of which only the first `length` elements along `axis` are
/// used. The others are not written, and read `fill`, or anything if that is left out.
struct prefix {
  SINEW_OP(prefix, view, hoisted, axis)
  int axis = 0;

  static void coerce(values& x, const signature& /*given*/) {
    if (x.count() > 2) x[2] = cast_to(x[2], x[0].type());
  }
  [[nodiscard]] signature infer(const values& x, const signature& /*given*/) const {
    require(axis < x[0].rank() && x[1].rank() == 0, "prefix", "it takes an axis and one length", x);
    return x[0].data();
  }
  static bool is_weak(const values& x) { return x[0].data().weak; }
};

/// (source, begin, end): every `step`th element from `begin` along `axis`, as many as could lie
/// before `end`. Both are held within the axis.
struct moving_range {
  SINEW_OP(moving_range, shorthand, hoisted, axis, step, from_start, to_end)
  int axis = 0;
  std::int64_t step = 1;
  bool from_start = false;  ///< `begin` is known to be 0, and `step` to be positive.
  bool to_end = false;      ///< `end` is known to be the extent, and `step` to be positive.

  [[nodiscard]] value expand(const values& x) const {
    const dims shape = with_extent(x[0].shape(), axis, divide_up(x[0].extent(axis), stride()));
    const value first =
        from_start ? integer_constant(*x[0].owner, element_type::index, 0) : held(x[0], x[1]);
    return x[0].owner->add(range{axis, step, from_start ? border_kind::none : border_kind::clamp},
                           {x[0], first}, {.shape = shape});
  }

  /// The number of those elements that do lie before `end`.
  [[nodiscard]] value length(const values& x) const {
    const value end = to_end ? known_integer(*x[0].owner, x[0].extent(axis)) : held(x[0], x[2]);
    const value begin = held(x[0], x[1]);
    const value gap = from_start ? end : step > 0 ? end - begin : begin - end;
    const value span =
        from_start || to_end ? gap : mapped(operation::maximum, {gap, constant_like(gap, 0)});
    return stride() == 1 ? span : (span + (stride() - 1)) / stride();
  }

 private:
  [[nodiscard]] std::int64_t stride() const { return std::abs(step); }

  [[nodiscard]] value held(value source, value bound) const {
    const std::int64_t least = step < 0 ? -1 : 0;
    const value limit = known_integer(*source.owner, source.extent(axis) + least);
    return mapped(operation::minimum,
                  {mapped(operation::maximum, {bound, constant_like(limit, least)}), limit});
  }
};

}  // namespace sinew::detail::op
