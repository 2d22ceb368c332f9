// Means and variances. Those of integers lose no digits to the integers' size.
#pragma once

#include <bit>

#include "sinew/graph/ops/indexing.hpp"
#include "sinew/graph/ops/reductions.hpp"

namespace sinew::detail {

/// The result of a statistic of `x`. That of integers has the given floating type.
inline signature statistic_of(value x, axis_list axes, const signature& given) {
  return {is_floating(x.type()) ? x.type() : real_type(given.type), without_axes(x.shape(), axes)};
}

/// The mean of the integers `x`, as a `type`. Unless their sum fits its digits, the division is
/// done in integers, and only the quotient and the fraction are rounded. Each sum has `count`
/// terms.
inline value integer_mean(value x, const dims& axes, element_type type, value count,
                          value real_count) {
  const std::int64_t length = reduced_length(x.shape(), axes);
  const int length_bits = static_cast<int>(std::bit_width(static_cast<std::uint64_t>(length)));
  const int bits = x.type() == element_type::boolean ? 1 : 8 * bytes_of(x.type());
  if (length == 0 || bits + length_bits <= (type == element_type::f32 ? 24 : 53))
    return cast_to(summed(x, axes), type) / real_count;

  // Long division, in limbs whose sums cannot overflow. A few widths serve all lengths.
  const int width = static_cast<int>(std::bit_floor(static_cast<unsigned>(62 - length_bits)));
  const std::int64_t base = std::int64_t{1} << width;
  const bool is_unsigned = x.type() == element_type::u64;
  if (bits > width && !is_unsigned) x = cast_to(x, element_type::i64);
  value quotient;
  value remainder;
  for (int low = (bits - 1) / width * width; low >= 0; low -= width) {
    const value limb = low > 0 ? x >> low : x;
    const value part =
        quotient ? remainder * base + summed(limb & (base - 1), axes) : summed(limb, axes);
    const value digit = part / count;
    remainder = part - digit * count;
    quotient = quotient ? quotient * base + digit : digit;
  }
  if (is_unsigned) {
    quotient = cast_to(quotient, element_type::u64);
  } else if (bits > width) {
    // The two parts must have one sign, or they would cancel.
    const value zero = constant_like(count, 0);
    const value carry = cast_to(both(quotient < zero, zero < remainder), element_type::i64) -
                        both(zero < quotient, remainder < zero);
    quotient = quotient + carry;
    remainder = remainder - carry * count;
  }
  return cast_to(quotient, type) + cast_to(remainder, type) / real_count;
}

/// The integers `x` less the first along `axes`, each rounded once to `type`.
inline value offsets_from_first(value x, const dims& axes, element_type type) {
  if (x.size() == 0 || bytes_of(x.type()) < 4) return cast_to(x, type);
  value first = x;
  for (const std::int64_t axis : axes) first = part_of(first, static_cast<int>(axis), 0, 1);
  const element_type wrapping = integer_type(static_cast<std::size_t>(bytes_of(x.type())), false);
  const value below = x < first;
  const value gap = cast_to(cast_to(selected(below, first - x, x - first), wrapping), type);
  return selected(below, mapped(operation::negate, {gap}), gap);
}

namespace op {

/// (source, count): the sums over `count`, which is the number of terms if it is left out.
struct mean {
  SINEW_OP(mean, composite, guarded, axes)
  axis_list axes{};

  [[nodiscard]] signature infer(const values& x, const signature& given) const {
    return statistic_of(x[0], axes, given);
  }
  [[nodiscard]] value expand(const values& x, const signature& result) const {
    const dims along(axes.begin(), axes.end());
    builder& nodes = *x[0].owner;
    const std::int64_t length = reduced_length(x[0].shape(), axes);
    const value real_count =
        x.count() > 1
            ? cast_to(x[1], result.type)
            : known_real_like(integer_constant(nodes, result.type, 0), static_cast<double>(length));
    if (is_floating(x[0].type())) return reduced(reducer_kind::mean, {x[0], real_count}, along);
    return integer_mean(x[0], along, result.type,
                        x.count() > 1 ? x[1] : known_integer(nodes, length), real_count);
  }
};

/// The mean squared distance from the mean.
struct variance {
  SINEW_OP(variance, composite, guarded, axes)
  axis_list axes{};

  [[nodiscard]] signature infer(const values& x, const signature& given) const {
    return statistic_of(x[0], axes, given);
  }
  [[nodiscard]] value expand(const values& x, const signature& result) const {
    const dims along(axes.begin(), axes.end());
    const value real =
        is_floating(x[0].type()) ? x[0] : offsets_from_first(x[0], along, result.type);
    return reduced(reducer_kind::variance, {real}, along);
  }
};

}  // namespace op
}  // namespace sinew::detail
