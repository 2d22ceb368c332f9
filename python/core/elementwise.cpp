// The standard's elementwise functions, and the operators that spell them.
#include <fmt/core.h>

#include "arithmetic.hpp"
#include "binding.hpp"
#include "sinew/exec/messages.hpp"
#include "sinew/expr/intervals.hpp"
#include "views.hpp"

namespace sinew::detail::lazy {
namespace {

/// What a function takes. Those of floats convert integers to `float32` first.
enum class domain : std::uint8_t { any, reals, integers, floats, real_floats };

struct elementwise {
  const char* name;
  int operands;
  domain takes;
  operation function;
  node_ref (*formula)(const nodes&) = nullptr;  ///< It takes the place of `function`.
  const char* method = nullptr;                 ///< The operator's name, without underscores.
};

node_ref unchanged(const nodes& x) { return x[0]; }

template <operation Function>
node_ref rounded(const nodes& x) {
  return is_floating(x[0]->type) ? map_of(Function, x) : x[0];
}

node_ref logical_xor(const nodes& x) {
  return not_equal(converted(x[0], element_type::boolean), converted(x[1], element_type::boolean));
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define SINEW_SAME(name, operands, takes) \
  { #name, operands, domain::takes, operation::name }
#define SINEW_NAMED(name, operands, takes, function, method) \
  { #name, operands, domain::takes, operation::function, nullptr, method }
#define SINEW_FORMULA(name, operands, takes, formula, method) \
  { #name, operands, domain::takes, operation::select, formula, method }
// NOLINTEND(bugprone-macro-parentheses)

// clang-format off
constexpr auto functions = std::to_array<elementwise>({
    SINEW_NAMED(add, 2, any, add, "add"),
    SINEW_NAMED(subtract, 2, any, subtract, "sub"),
    SINEW_NAMED(multiply, 2, any, multiply, "mul"),
    SINEW_NAMED(divide, 2, floats, divide, "truediv"),
    SINEW_NAMED(pow, 2, any, pow, "pow"),
    SINEW_NAMED(negative, 1, any, negate, "neg"),
    SINEW_NAMED(abs, 1, any, abs, "abs"),
    SINEW_NAMED(equal, 2, any, equal, "eq"),
    SINEW_NAMED(not_equal, 2, any, not_equal, "ne"),
    SINEW_NAMED(less, 2, reals, less, "lt"),
    SINEW_NAMED(less_equal, 2, reals, less_equal, "le"),
    SINEW_NAMED(greater, 2, reals, greater, "gt"),
    SINEW_NAMED(greater_equal, 2, reals, greater_equal, "ge"),
    SINEW_NAMED(bitwise_and, 2, integers, bit_and, "and"),
    SINEW_NAMED(bitwise_or, 2, integers, bit_or, "or"),
    SINEW_NAMED(bitwise_xor, 2, integers, bit_xor, "xor"),
    SINEW_FORMULA(bitwise_invert, 1, integers, invert, "invert"),
    SINEW_FORMULA(bitwise_left_shift, 2, integers, shift_left, "lshift"),
    SINEW_FORMULA(bitwise_right_shift, 2, integers, shift_right, "rshift"),
    SINEW_FORMULA(floor_divide, 2, reals, floor_divide, "floordiv"),
    SINEW_FORMULA(remainder, 2, reals, remainder, "mod"),
    SINEW_FORMULA(positive, 1, any, unchanged, "pos"),
    SINEW_FORMULA(logaddexp, 2, real_floats, logaddexp, nullptr),
    SINEW_FORMULA(logical_xor, 2, reals, logical_xor, nullptr),
    SINEW_FORMULA(sign, 1, any, sign, nullptr),
    SINEW_FORMULA(round, 1, any, round, nullptr),
    SINEW_FORMULA(floor, 1, reals, rounded<operation::floor>, nullptr),
    SINEW_FORMULA(ceil, 1, reals, rounded<operation::ceil>, nullptr),
    SINEW_FORMULA(trunc, 1, reals, rounded<operation::trunc>, nullptr),
    SINEW_FORMULA(real, 1, any, real, nullptr),
    SINEW_FORMULA(imag, 1, any, imag, nullptr),
    SINEW_FORMULA(conj, 1, any, conj, nullptr),
    SINEW_SAME(logical_and, 2, reals), SINEW_SAME(logical_or, 2, reals),
    SINEW_SAME(logical_not, 1, reals), SINEW_SAME(square, 1, any),
    SINEW_SAME(minimum, 2, reals),     SINEW_SAME(maximum, 2, reals),
    SINEW_SAME(exp, 1, floats),   SINEW_SAME(expm1, 1, floats), SINEW_SAME(sqrt, 1, floats),
    SINEW_SAME(log, 1, floats),   SINEW_SAME(log1p, 1, floats), SINEW_SAME(log2, 1, floats),
    SINEW_SAME(log10, 1, floats), SINEW_SAME(reciprocal, 1, floats),
    SINEW_SAME(sin, 1, floats),   SINEW_SAME(cos, 1, floats),   SINEW_SAME(tan, 1, floats),
    SINEW_SAME(asin, 1, floats),  SINEW_SAME(acos, 1, floats),  SINEW_SAME(atan, 1, floats),
    SINEW_SAME(sinh, 1, floats),  SINEW_SAME(cosh, 1, floats),  SINEW_SAME(tanh, 1, floats),
    SINEW_SAME(asinh, 1, floats), SINEW_SAME(acosh, 1, floats), SINEW_SAME(atanh, 1, floats),
    SINEW_SAME(isnan, 1, floats), SINEW_SAME(isinf, 1, floats), SINEW_SAME(isfinite, 1, floats),
    SINEW_SAME(signbit, 1, real_floats),  SINEW_SAME(erf, 1, real_floats),
    SINEW_SAME(atan2, 2, real_floats),    SINEW_SAME(hypot, 2, real_floats),
    SINEW_SAME(copysign, 2, real_floats), SINEW_SAME(nextafter, 2, real_floats),
});
// clang-format on
#undef SINEW_SAME
#undef SINEW_NAMED
#undef SINEW_FORMULA

/// An argument: a number, which takes the type of the array that it meets, or else a node.
struct argument {
  nb::object scalar;
  node_ref value;

  explicit argument(nb::handle given) : scalar(as_scalar(given)) {
    if (!is_scalar()) value = node_of(given);
  }
  [[nodiscard]] bool is_scalar() const { return scalar.is_valid(); }
  [[nodiscard]] element_type type() const {
    return is_scalar() ? scalar_type(scalar) : value->type;
  }
  [[nodiscard]] node_ref as(element_type type) const {
    return is_scalar() ? scalar_as(scalar, type) : converted(value, type);
  }
};

element_type type_of_both(const argument& a, const argument& b) {
  if (a.is_scalar() == b.is_scalar()) return promoted(a.type(), b.type());
  return a.is_scalar() ? promoted_with_scalar(b.type(), a.type())
                       : promoted_with_scalar(a.type(), b.type());
}

/// The type in which `row` takes operands of `type`.
element_type admitted(const elementwise& row, element_type type) {
  const bool is_refused =
      row.takes == domain::integers
          ? is_floating(part_type(type))
          : is_complex(type) && row.takes != domain::any && row.takes != domain::floats;
  if (is_refused)
    throw nb::type_error(fmt::format("{} does not take {}.", row.name, dtype_name(type)).c_str());
  return row.takes == domain::floats || row.takes == domain::real_floats ? real_type(type) : type;
}

node_ref applied(const elementwise& row, nodes x) {
  return row.formula != nullptr ? row.formula(x) : map_of(row.function, std::move(x));
}

/// Whether comparing `a` with `b` would round the integers `a`, or overflow their type.
bool needs_interval(const argument& a, const argument& b) {
  if (a.is_scalar() || !b.is_scalar() || !is_integer(a.type())) return false;
  return is_integer(b.type()) ? !fits(b.scalar, a.type()) : is_floating(b.type());
}

template <class T>
node_ref compared_exactly(operation comparison, const node_ref& x, double with) {
  const auto [low, high] = integers_where<T>(comparison, with);
  const node_ref inside =
      map_of(operation::between, {converted(x, type_of<T>), number_of(low), number_of(high)});
  return comparison == operation::not_equal ? invert({inside}) : inside;
}

/// `x` to a power from 2 to 4, which products give faster than `pow` does.
node_ref small_power(const node_ref& x, int exponent) {
  const node_ref squared = map_of(operation::square, {x});
  return exponent == 2 ? squared : squared * (exponent == 3 ? x : squared);
}

node_ref binary(const elementwise& row, const argument& a, const argument& b) {
  if (gives_bool(row.function) && (needs_interval(a, b) || needs_interval(b, a))) {
    const argument &integers = a.is_scalar() ? b : a, &number = a.is_scalar() ? a : b;
    return (integers.type() == element_type::u64
                ? compared_exactly<std::uint64_t>
                : compared_exactly<std::int64_t>)(a.is_scalar() ? mirrored(row.function)
                                                                : row.function,
                                                  integers.value, nb::cast<double>(number.scalar));
  }
  const element_type type = admitted(row, type_of_both(a, b));
  int exponent = 0;
  if (row.function == operation::pow && b.is_scalar() && nb::try_cast(b.scalar, exponent, false) &&
      exponent >= 2 && exponent <= 4)
    return small_power(a.as(type), exponent);
  return applied(row, {a.as(type), b.as(type)});
}

node_ref unary(const elementwise& row, const node_ref& x) {
  return applied(row, {converted(x, admitted(row, x->type))});
}

/// As in NumPy, the result may be narrowed within its kind.
void update(const elementwise& row, array& target, const node_ref& result) {
  const node& old = *target.value();
  const auto kind = [](element_type type) {
    return is_complex(type) ? 3 : is_floating(type) ? 2 : is_integer(type) ? 1 : 0;
  };
  if (kind(result->type) > kind(old.type)) {
    throw nb::type_error(fmt::format("{} in place: an array of {} cannot hold {}.", row.name,
                                     dtype_name(old.type), dtype_name(result->type))
                             .c_str());
  }
  if (result->shape != old.shape)
    refuse_shapes(row.name, "an array of shape {} cannot hold {}.", old.shape, result->shape);
  target.write(converted(result, old.type));
}

void bind_operator(array_class& arrays, const elementwise& row) {
  const auto define = [&](const char* prefix, auto body) {
    const auto method = [body](nb::handle self, nb::handle other) -> nb::object {
      return is_operand(other) ? body(self, argument(other)) : nb::borrow(Py_NotImplemented);
    };
    arrays.def(fmt::format("__{}{}__", prefix, row.method).c_str(), method, nb::arg().none(),
               recorded());
  };
  define("", [&row](nb::handle self, const argument& other) {
    return nb::cast(binary(row, argument(self), other));
  });
  if (gives_bool(row.function)) return;
  define("r", [&row](nb::handle self, const argument& other) {
    return nb::cast(binary(row, other, argument(self)));
  });
  define("i", [&row](nb::handle self, const argument& other) {
    update(row, nb::cast<array&>(self), binary(row, argument(self), other));
    return nb::borrow(self);
  });
}

}  // namespace

void bind_elementwise(nb::module_& module, array_class& arrays) {
  nb::list names;
  module.attr("__all__") = names;
  for (const elementwise& row : functions) {
    names.append(row.name);
    if (row.operands == 1) {
      const auto function = [&row](const node_ref& x) { return unary(row, x); };
      module.def(row.name, function, recorded());
      if (row.method != nullptr)
        arrays.def(fmt::format("__{}__", row.method).c_str(), function, recorded());
    } else {
      const auto function = [&row](nb::handle a, nb::handle b) {
        return binary(row, argument(a), argument(b));
      };
      module.def(row.name, function, recorded());
      if (row.method != nullptr) bind_operator(arrays, row);
    }
  }
  const auto where = [](const node_ref& condition, nb::handle x1, nb::handle x2) {
    const argument a(x1), b(x2);
    const element_type type = type_of_both(a, b);
    return selected(converted(condition, element_type::boolean), a.as(type), b.as(type));
  };
  const auto promote = [](nb::handle a, nb::handle b) {
    const nb::object scalar = as_scalar(b);
    return dtype_of(scalar.is_valid()
                        ? promoted_with_scalar(element_type_of(a), scalar_type(scalar))
                        : promoted(element_type_of(a), element_type_of(b)));
  };
  module.def("where", where, recorded()).def("promote", promote);
}

}  // namespace sinew::detail::lazy
