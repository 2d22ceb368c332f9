// Decodes the nodes of a tape that have complex numbers, as pairs of real nodes. So every pass and
// every schedule serves them, and the gradient of a real loss is PyTorch's.
#pragma once

#include "sinew/graph/complex_math.hpp"

namespace sinew::detail {

/// A node of a tape. One that is real has only its real part.
struct decoded_value : complex_math::pair {
  bool is_complex = false;
  /// Both parts along a last axis of 2, as they lie in memory. It is null until something needs it.
  value packed{};
};

/// The array that holds `z`.
inline value packed(const decoded_value& z) {
  if (!z.re.lengths.empty()) refuse_moving_range();
  if (!z.is_complex || z.packed) return z.is_complex ? z.packed : z.re.all;
  const int last = z.re.all.rank();
  return z.re.all.owner->add(
      op::concat{last}, {with_unit_axis(z.re.all, last), with_unit_axis(z.whole().im.all, last)});
}

class complex_decoder {
 public:
  /// `recorded` is a node of the tape, whose operands are `x`.
  complex_decoder(builder& nodes, const node& recorded, const list<decoded_value>& x)
      : nodes_(nodes), recorded_(recorded), of_part_(recorded), x_(x) {
    of_part_.type = part_type(recorded.type);
  }

  decoded_value operator()() {
    using enum node_kind;
    // clang-format off
    switch (recorded_.kind) {
      case constant:     return made({decoded_real(nodes_, of_part_, {})});
      case make_complex: return made({converted(x_[0], of_part_.type).re,
                                      converted(x_[1], of_part_.type).re});
      case complex_part: return {{recorded_.as<op::complex_part>().imaginary ? x_[0].whole().im
                                                                              : x_[0].re}};
      case cast:         return cast_of(x_[0]);
      case map:          return mapped_pairs();
      case component:    return x_[0];
      case reduce:       return reduction();
      case scan:         return running();
      case write:        return written_parts();
      case einsum: case conv:
        return multilinear();
      case reshape:
        return x_[0].packed ? in_memory() : linear({0});
      case permute: case windows: case gather: case moving_range: case mean: case stop_gradient:
        return linear({0});
      case range:          return linear({0, 2});
      case compress:       return linear({1});
      case concat:         return linear({});
      case scatter_reduce: return linear_if(recorded_.as<op::scatter_reduce>().mode, {0, 2});
      case segment_reduce: return linear_if(recorded_.as<op::segment_reduce>().mode, {1});
      case input: case target: case variable: case loop: case result: case kernel_call:
      case linear_call: case materialize: case independent: case custom_gradient: case pullback:
      case pushforward:
        return in_memory();
      default: refuse();
    }
    // clang-format on
  }

 private:
  using part = complex_math::part;
  using pair = complex_math::pair;

  [[noreturn]] void refuse() const {
    throw error(std::string(row_of(recorded_.kind).name) +
                " takes no complex numbers here, since they have no order. Use abs(e) or real(e).");
  }

  /// Gives both parts the whole shape.
  [[nodiscard]] decoded_value made(const pair& z) const {
    if (!is_complex(recorded_.type) || !z.im.all) return {{z.re}, is_complex(recorded_.type)};
    return {{complex_math::spread(z.re, z.im), complex_math::spread(z.im, z.re)}, true};
  }

  static pair converted(const pair& z, element_type type) {
    const auto each = [&](const part& x) {
      return x.all ? decoded_real(op::cast{.implicit = true}, {type, x.recorded_shape()}, {x}) : x;
    };
    return {each(z.re), each(z.im)};
  }

  [[nodiscard]] decoded_value cast_of(const decoded_value& z) const {
    if (recorded_.type == element_type::boolean) {
      const part zero = complex_math::number(z.re, 0);
      const part is_set = complex_math::applied(operation::not_equal, {z, {zero}}).re;
      return {{decoded_real(nodes_, recorded_, {is_set})}};
    }
    if (!is_complex(recorded_.type))
      throw error("a complex number does not convert to a real one. Use real(e) or abs(e).");
    const auto each = [&](const part& x) {
      return x.all ? decoded_real(nodes_, of_part_, {x}) : x;
    };
    const pair cast{each(z.re), each(z.im)};
    return z.is_complex && cast.re.all == z.re.all && cast.im.all == z.im.all ? z : made(cast);
  }

  [[nodiscard]] decoded_value mapped_pairs() const {
    const operation function = recorded_.as<op::map>().function;
    element_type type = element_type::c64;
    for (const decoded_value& each : x_) type = common_type(type, each.re.all.type());
    list<pair> x;
    for (const decoded_value& each : x_)
      x.push_back(function == operation::select && x.empty() ? pair(each)
                                                             : converted(each, part_type(type)));
    return made(complex_math::applied(function, x));
  }

  /// The operation on whole arrays, whose last axis holds the parts.
  [[nodiscard]] decoded_value in_memory() const {
    node whole = of_part_;
    if (is_complex(recorded_.type)) whole.shape.push_back(2);
    moving_values x;
    for (const decoded_value& each : x_) x.push_back({packed(each)});
    const value all = decoded_real(nodes_, whole, x).all;
    if (recorded_.is(node_kind::variable) && all == x[0].all) return x_[0];
    return is_complex(recorded_.type) ? unpacked(all) : decoded_value{{{all}}};
  }

  static decoded_value unpacked(value all) {
    const int last = all.rank() - 1;
    return {{{slice_at(all, last, 0)}, {slice_at(all, last, 1)}}, true, all};
  }

  /// The operation on each part of the operands `data`, or of them all.
  [[nodiscard]] decoded_value linear(const list<int>& data) const {
    moving_values re, im;
    for (int i = 0; i < x_.count(); ++i) {
      const bool is_data = data.empty() || data.contains(i);
      const pair z = is_data && is_complex(recorded_.type) ? converted(x_[i], of_part_.type).whole()
                                                           : pair(x_[i]);
      re.push_back(z.re);
      im.push_back(is_data ? z.im : z.re);
    }
    const auto each = [&](const moving_values& x) {
      const part found = decoded_real(nodes_, of_part_, x);
      return recorded_.is(node_kind::reduce) ? decoded_real(op::component{}, of_part_, {found})
                                             : found;
    };
    return made({each(re), is_complex(recorded_.type) ? each(im) : part()});
  }

  [[nodiscard]] decoded_value linear_if(write_mode mode, const list<int>& data) const {
    if (mode != write_mode::add) refuse();
    return linear(data);
  }

  /// A term for each choice of one part of each operand. Two imaginary parts change its sign.
  [[nodiscard]] decoded_value multilinear() const {
    pair total;
    for (unsigned choice = 0; choice < 1U << x_.size(); ++choice) {
      moving_values x;
      for (const decoded_value& each : x_) {
        const pair z = converted(each, of_part_.type);
        x.push_back((choice >> x.size() & 1U) == 0 ? z.re : z.im);
      }
      if (std::ranges::any_of(x, [](const part& each) { return !each.all; })) continue;
      pair term{decoded_real(nodes_, of_part_, x)};
      for (int i = 0; i < std::popcount(choice); ++i) term = complex_math::times_i(term);
      total = total + term;
    }
    return made(total);
  }

  /// Both writes go into one array. The second's value is computed before the first changes it.
  [[nodiscard]] decoded_value written_parts() const {
    const pair z = converted(x_[2], of_part_.type).whole();
    part all{packed(x_[0])};
    node whole = of_part_;
    whole.shape = all.all.shape();
    all = decoded_real(nodes_, whole, {all, x_[1].re, z.re});
    return unpacked(decoded_real(nodes_, whole, {all, x_[1].im, stored_part(z.im)}).all);
  }

  static part stored_part(const part& x) {
    return x.all.data().is_source() ? x : part{x.all.owner->add(op::copy{}, {x.all}), x.lengths};
  }

  static pair each_part(const pair& z, const callback<value(value)>& change) {
    if (!z.re.lengths.empty()) refuse_moving_range();
    return {{change(z.re.all)}, {change(z.whole().im.all)}};
  }

  /// `length` elements from `first` along `axis`, with the real number `fill` beyond the ends.
  static pair shifted(const pair& z, int axis, std::int64_t first, std::int64_t length, int fill) {
    const auto each = [&](const part& x, int beyond) {
      builder& nodes = *x.all.owner;
      return part{nodes.add(op::range{axis, 1, border_kind::constant},
                            {x.all, integer_constant(nodes, element_type::index, first),
                             constant_like(x.all, beyond)},
                            {.shape = with_extent(x.all.shape(), axis, length)})};
    };
    return {each(z.re, fill), each(z.im, 0)};
  }

  /// No reducer multiplies pairs, so a product halves its axis until one element is left.
  [[nodiscard]] decoded_value reduction() const {
    const auto how = recorded_.as<op::reduce>();
    if (how.reducer == reducer_kind::sum) return linear({0});
    if (how.reducer != reducer_kind::product) refuse();
    pair z = x_[0];
    for (const std::int64_t each : how.axes) {
      const auto axis = static_cast<int>(each);
      while (z.re.all.extent(axis) != 1) {
        const std::int64_t half = std::max<std::int64_t>(divide_up(z.re.all.extent(axis), 2), 1);
        z = each_part(z, stored_if_large);
        z = shifted(z, axis, 0, half, 1) * shifted(z, axis, half, half, 1);
      }
    }
    return made(each_part(z, [&](value x) { return reshaped(x, recorded_.shape); }));
  }

  static value stored_if_large(value x) { return x.size() > max_short_reduction ? stored(x) : x; }

  /// Running products and recurrences double their reach in each pass.
  [[nodiscard]] decoded_value running() const {
    const auto how = recorded_.as<op::scan>();
    if (how.reducer == reducer_kind::sum) return linear({0});
    const bool adds = how.reducer == reducer_kind::recurrence;
    if (!adds && how.reducer != reducer_kind::product) refuse();
    const auto fit = [&](value x) { return stored(fitted(x, of_part_.type, recorded_.shape)); };
    pair factors = converted(x_[0], of_part_.type), sums = converted(x_.back(), of_part_.type);
    const std::int64_t length = recorded_.shape[how.axis];
    for (std::int64_t reach = 1;; reach *= 2) {
      factors = each_part(factors, fit);
      sums = each_part(sums, fit);
      if (reach >= length) return made(adds ? sums : factors);
      sums = sums + factors * shifted(sums, how.axis, -reach, length, 0);
      factors = factors * shifted(factors, how.axis, -reach, length, 1);
    }
  }

  builder& nodes_;
  const node& recorded_;
  node of_part_;  ///< The recorded node, with the type of a part.
  const list<decoded_value>& x_;
};

}  // namespace sinew::detail
