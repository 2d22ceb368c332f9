// The static element types of expressions. graph/types.hpp has the rules, which these call.
#pragma once

#include <array>
#include <limits>
#include <tuple>
#include <type_traits>

#include "sinew/expr/node.hpp"
#include "sinew/graph/types.hpp"

namespace sinew::detail {

/// The C++ type of `Type`. That is `Like` if it can be, since `long` and `long long` are one
/// element type.
template <element_type Type, class Like = bool>
using cpp_type = std::conditional_t<
    type_of<Like> == Type, Like,
    std::tuple_element_t<
        static_cast<std::size_t>(Type),
        std::tuple<bool, std::int8_t, std::uint8_t, std::int16_t, std::uint16_t, std::int32_t,
                   std::uint32_t, std::int64_t, std::uint64_t, float, double, float16, bfloat16,
                   std::complex<float>, std::complex<double>>>>;

/// A plain floating number counts as `float`, so it never widens an array.
template <class E>
using operand_t = std::conditional_t<
    std::is_floating_point_v<widened_t<std::remove_cvref_t<E>>>, float,
    std::conditional_t<is_complex_number<std::remove_cvref_t<E>>, std::complex<float>, value_t<E>>>;

template <class... T>
struct common_of : std::common_type<T...> {};
template <class... T>
requires(is_complex_number<T> || ...) struct common_of<T...> {
  using type = std::complex<
      std::conditional_t<((part_type(type_of<T>) == element_type::f64) || ...), double, float>>;
};

/// `std::common_type`, except that a complex number is as wide as the widest operand.
template <class... T>
using common_t = typename common_of<T...>::type;

/// The type of the real part of `T`.
template <class T>
using part_t = cpp_type<part_type(type_of<T>), T>;

template <class To, class From>
constexpr void require_conversion() {
  static_assert(!is_complex_number<From> || is_complex_number<To> || std::is_same_v<To, bool>,
                "a complex number does not convert to a real one: use real(e) or abs(e)");
}

template <class T>
using promoted_t = cpp_type<promoted_type(type_of<T>), T>;
template <class E>
using total_t = cpp_type<total_type(type_of<value_t<E>>)>;
template <class E>
using real_t = cpp_type<real_type(type_of<value_t<E>>)>;

/// Gives a value of the type that an operation under `Rule` works in. C++ promotes `char` beside
/// `int8_t` although they are one element type, so a common type is its own.
template <type_rule Rule, class First, class... Rest>
constexpr auto working_value() {
  if constexpr (Rule == type_rule::selection) {
    return common_t<Rest...>{};
  } else if constexpr (Rule == type_rule::common) {
    return common_t<First, Rest...>{};
  } else {
    using all = common_t<First, Rest...>;
    static_assert(
        std::is_integral_v<all> || (Rule != type_rule::bitwise && Rule != type_rule::shift),
        "bit operations take integers: use cast<int>(e) first");
    constexpr element_type type = working_type(Rule, std::array{type_of<First>, type_of<Rest>...});
    return cpp_type<type, std::conditional_t<Rule == type_rule::shift, First, all>>{};
  }
}

/// A number as `T`, by the rules of a conversion on the device.
template <class T, class From>
constexpr T converted(From value) {
  require_conversion<T, From>();
  if constexpr (is_complex_number<T> && !is_complex_number<From>) {
    return converted<part_t<T>>(value);
  } else if constexpr (is_complex_number<From> && !is_complex_number<T>) {
    return value != From();
  } else if constexpr (is_half_float<From> && !std::is_same_v<T, From>) {
    return converted<T>(static_cast<float>(value));
  } else if constexpr (std::is_floating_point_v<From> && std::is_integral_v<T> &&
                       !std::is_same_v<T, bool>) {
    using limits = std::numeric_limits<T>;
    if (value >= static_cast<From>(limits::max())) return limits::max();
    if (value > static_cast<From>(limits::min())) return static_cast<T>(value);
    return value <= static_cast<From>(limits::min()) ? limits::min() : T{};
  } else {
    return static_cast<T>(value);
  }
}

/// `e` as a node. A plain number becomes a `T`.
template <class T, class E>
auto operand_as(E&& e) {
  if constexpr (plain_number<E> && !std::is_same_v<T, float> && !is_complex_number<T>) {
    return number_node<T>(converted<T>(e));
  } else {
    return as_node<T>(std::forward<E>(e));
  }
}

/// `e` as elements of `T`, for the sake of a type rule. A weak float stays weak.
template <class T, class E>
auto promoted_to(E&& e) {
  if constexpr (std::is_same_v<T, value_t<E>>) {
    return as_node(std::forward<E>(e));
  } else {
    const extents shape = open_shape_of(e);
    return make_node<T, static_shape_v<E>>(op::cast{.implicit = true}, shape,
                                           as_node(std::forward<E>(e)));
  }
}

/// `e` as an operand of an operation whose rule gives the type `Ruled`, but which C++ has work in
/// `T`.
template <class T, element_type Ruled, class E>
auto operand_for(E&& e) {
  if constexpr (type_of<T> == Ruled) {
    return operand_as<T>(std::forward<E>(e));
  } else {
    return promoted_to<T>(operand_as<T>(std::forward<E>(e)));
  }
}

}  // namespace sinew::detail
