#include "arithmetic.hpp"

#include "binding.hpp"
#include "views.hpp"

namespace sinew::detail::lazy {
namespace {

node_ref constant_like(const node_ref& x, int number) {
  const std::int64_t word = is_floating(x->type) ? to_word(static_cast<double>(number)) : number;
  return make(op::constant{word}, {x->type});
}

node_ref of(operation function, const node_ref& x) { return map_of(function, {x}); }

/// Whether the truncated division that left `rest` must round down instead.
node_ref rounds_down(const node_ref& rest, const node_ref& divisor) {
  const node_ref zero = zero_like(rest);
  return not_equal(rest, zero) & not_equal(rest < zero, divisor < zero);
}

node_ref bits_of(const node_ref& x) { return constant_like(x, 8 * bytes_of(x->type)); }

node_ref part(const node_ref& z, bool imaginary) {
  return make(op::complex_part{imaginary}, {part_type(z->type), z->shape}, {z});
}

node_ref joined(const node_ref& re, const node_ref& im) {
  return make(op::make_complex{}, {complex_type(re->type), re->shape}, {re, im});
}

}  // namespace

element_type promoted(element_type a, element_type b) {
  if (a == b || b == element_type::boolean) return a;
  if (a == element_type::boolean) return b;
  if (!is_integer(a) || !is_integer(b)) return common_type(a, b);
  if (is_signed_integer(a) == is_signed_integer(b)) return bytes_of(a) > bytes_of(b) ? a : b;
  if (!is_signed_integer(a)) std::swap(a, b);
  if (b == element_type::u64) {
    throw nb::type_error(
        "no type holds both uint64 and a signed integer. Convert one with sinew.astype.");
  }
  return integer_type(static_cast<std::size_t>(std::max(bytes_of(a), 2 * bytes_of(b))), true);
}

element_type promoted_with_scalar(element_type type, element_type scalar) {
  return is_integer(type) && is_integer(scalar) ? type : promoted(type, scalar);
}

node_ref map_of(operation function, nodes x) {
  const operation_row& row = row_of(function);
  std::array<element_type, 3> types{};
  dims shape = x[0]->shape;
  for (int i = 0; i < x.count(); ++i) {
    types.at(static_cast<std::size_t>(i)) = x[i]->type;
    if (x[i]->rank() > 0 && x[i]->shape != shape)
      shape = common_shape(row.name, shape, x[i]->shape);
  }
  const element_type given = x.back()->type;
  const element_type result =
      result_type(function, working_type(row.rule, std::span(types).first(x.size())));
  const node_ref made = make(op::map{function}, {result, std::move(shape)}, std::move(x));
  return is_integer(result) ? converted(made, given) : made;
}

node_ref zero_like(const node_ref& x) { return constant_like(x, 0); }

node_ref floor_divide(const nodes& x) {
  const node_ref &a = x[0], &b = x[1];
  node_ref quotient = a / b;
  if (!is_floating(a->type) && !is_signed_integer(a->type)) return quotient;
  const node_ref rest = map_of(operation::modulo, x);
  const node_ref excess = converted(rounds_down(rest, b), a->type);
  if (!is_floating(a->type)) return quotient - excess;
  // The rounded quotient may be a whole number that the true one is below.
  const node_ref whole = of(operation::rint, (a - rest) / b) - excess;
  return selected(of(operation::isfinite, quotient) & of(operation::isfinite, b),
                  map_of(operation::copysign, {whole, quotient}), quotient);
}

node_ref remainder(const nodes& x) {
  node_ref rest = map_of(operation::modulo, x);
  if (!is_floating(rest->type) && !is_signed_integer(rest->type)) return rest;
  node_ref floored = selected(rounds_down(rest, x[1]), rest + x[1], rest);
  if (!is_floating(rest->type)) return floored;
  // A zero takes the divisor's sign. `copysign` would lose the slope there.
  const node_ref zero = zero_like(rest);
  return selected(x[1] < zero, of(operation::negate, zero - floored), floored + zero);
}

node_ref shift_left(const nodes& x) {
  return selected(x[1] < bits_of(x[1]), map_of(operation::shift_left, x), zero_like(x[0]));
}

node_ref shift_right(const nodes& x) {
  if (!is_signed_integer(x[0]->type))
    return selected(x[1] < bits_of(x[1]), map_of(operation::shift_right, x), zero_like(x[0]));
  const node_ref last = constant_like(x[1], 8 * bytes_of(x[1]->type) - 1);
  return map_of(operation::shift_right, {x[0], map_of(operation::minimum, {x[1], last})});
}

node_ref invert(const nodes& x) {
  return map_of(is_integer(x[0]->type) ? operation::bit_not : operation::logical_not, x);
}

node_ref logaddexp(const nodes& x) {
  // Equal infinities have no difference. At a tie, `high` and `low` follow different operands.
  const node_ref high = map_of(operation::maximum, x);
  const node_ref low = map_of(operation::minimum, {x[1], x[0]});
  const node_ref gap =
      selected(equal(high, low) & of(operation::isinf, high), zero_like(high), low - high);
  return high + of(operation::log1p, of(operation::exp, gap));
}

node_ref sign(const nodes& x) {
  const node_ref& a = x[0];
  if (is_complex(a->type)) {
    const node_ref size = of(operation::abs, a);
    return selected(equal(size, zero_like(size)), converted(size, a->type),
                    joined(real(x) / size, imag(x) / size));
  }
  const node_ref zero = zero_like(a);
  node_ref whole = converted(zero < a, a->type) - converted(a < zero, a->type);
  if (!is_floating(a->type)) return whole;
  return selected(of(operation::isnan, a), a, whole);
}

node_ref round(const nodes& x) {  // NOLINT(misc-no-recursion)
  if (is_complex(x[0]->type)) return joined(round({real(x)}), round({imag(x)}));
  return is_floating(x[0]->type) ? map_of(operation::rint, x) : x[0];
}

node_ref real(const nodes& x) { return is_complex(x[0]->type) ? part(x[0], false) : x[0]; }

node_ref imag(const nodes& x) {
  return is_complex(x[0]->type) ? part(x[0], true) : broadcast_to(zero_like(x[0]), x[0]->shape);
}

node_ref conj(const nodes& x) {
  return is_complex(x[0]->type) ? joined(real(x), of(operation::negate, imag(x))) : x[0];
}

}  // namespace sinew::detail::lazy
